package toolset

import (
	"context"
	"encoding/json"
	"slices"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

// TaskTool hands a job to a fresh window. The running task supplies its Prepare.
var TaskTool = tools.Tool{
	Name:        engine.TaskTool,
	Description: "Hand a long job to a helper who knows only your prompt.",
	Schema:      json.RawMessage(`{"type":"object","properties":{"prompt":{"type":"string"}},"required":["prompt"]}`),
}

// A sub-task pays for its tokens only where there is much to read, and room for two conversations' worth of it.
const (
	leastFilesForTask  = 200
	leastWindowForTask = 16_384
)

// AllowsSubtasks reports whether the session can start a sub-task. A skill's script of the same name comes first.
func (s *Set) AllowsSubtasks() bool {
	return s.log.Task().Parent == "" && s.catalog.enables(TaskTool.Name) &&
		!slices.ContainsFunc(s.loadedScripts(), func(script tools.Tool) bool { return script.Name == TaskTool.Name })
}

func (s *Set) offersTask(prefix journal.Prefix) bool {
	pays := func() bool { return prefix.Mode != Guided && windowOf(prefix) >= leastWindowForTask && s.isLarge() }
	return s.AllowsSubtasks() && (slices.Contains(s.config.Tools, TaskTool.Name) || pays())
}

func hasManyFiles(workspace string) bool {
	_, all := builtin.Files(context.Background(), workspace, leastFilesForTask)
	return !all
}
