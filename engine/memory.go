package engine

import (
	"context"

	"agent/reins/tools"
)

// MemoryConfig says what is remembered between sessions. Its zero value is nothing.
type MemoryConfig struct {
	Enabled bool
	Extract bool   // keep what a completed task has shown, unasked
	Limit   int    // facts, for the user and for each workspace
	Embed   string // the model that lets meaning be searched too; "" is none
}

func (t *task) recall(ctx context.Context, message string) {}

func (t *task) remember(ctx context.Context) {}

func (t *task) memoryForTools() tools.Memory { return nil }
