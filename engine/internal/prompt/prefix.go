// Package prompt decides what each request holds. The Builder keeps the prefix, which is the system message and the
// tools. The Compactor keeps the conversation within the model's window. The Warmer has the server read a prompt early.
package prompt

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"agent/reins/engine"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/prompt/system"
	"agent/reins/engine/internal/prompt/window"
	"agent/reins/engine/internal/router"
	"agent/reins/engine/internal/toolset"
	"agent/reins/store/journal"
)

// Builder makes the prefix of one session's requests.
type Builder struct {
	Config *engine.Config
	Log    *eventlog.Log
	Tools  *toolset.Set
	Router *router.Router
	Warmer *Warmer
	Setup  func() journal.Setup // the session's, as it is now
}

// Place is where the session's model works.
func (b Builder) Place() system.Place {
	return system.Place{Workspace: b.Log.Task().Workspace, Added: b.Setup().Folders, UserFolder: b.Config.UserFolder}
}

func (b Builder) offered(bare journal.Prefix) []journal.Tool {
	return b.Tools.Offered(bare, b.Setup().Approval == string(engine.ApproveRead))
}

// Instructions lists the files of instructions that the model has, or would have.
func (b Builder) Instructions() []journal.Instruction {
	session := b.Log.State()
	if session.Prefix.Situation == "" {
		return system.Message("", b.Place(), session.Prefix.Window, b.Log.Mask).Instructions
	}
	return session.InstructionsBefore(len(session.Conversation))
}

// Update journals the prefix for a model. A session keeps the one that it has unless the model, the mode,
// the window, the tools or its folder have changed, since a new one loses the server's prompt cache.
func (b Builder) Update(ctx context.Context, m *model.Model) {
	if b.Tools.AwaitPlugins(ctx); ctx.Err() != nil && len(b.Config.Plugins) > 0 {
		return // its tools are not all known
	}
	defer b.Warmer.yieldTo(b.Log, m)
	if !b.isStale(m) {
		return
	}
	prefix, notice := b.build(m)
	if notice != "" {
		b.Log.Notice(notice)
	}
	b.Log.Record(prefix)
}

// isStale reports whether the session needs a new prefix for a model.
func (b Builder) isStale(m *model.Model) bool {
	old, bare := b.Log.State().Prefix, m.Prefix("", b.offered(m.Prefix("", nil)))
	return old.Model != bare.Model || old.Workspace != "" && old.Workspace != b.Log.Task().Workspace || old.Mode != bare.Mode || old.Window != bare.Window || !slices.EqualFunc(old.Tools, bare.Tools, sameTool)
}

// sameTool compares schemas as the store keeps them, which is without spaces.
func sameTool(a, b journal.Tool) bool {
	one, _ := json.Marshal(a) // a schema is valid JSON
	other, _ := json.Marshal(b)
	return bytes.Equal(one, other)
}

func (b Builder) build(m *model.Model) (prefix journal.Prefix, notice string) {
	bare := m.Prefix("", nil)
	base := b.Config.SystemPrompt
	if base == "" && bare.Mode == toolset.Guided {
		base = system.Brief()
	}
	message := system.Message(base, b.Place(), bare.Window, b.Log.Mask)
	prefix = m.Prefix(message.Text+b.Tools.PluginInstructions(bare), b.offered(bare))
	prefix.Workspace, prefix.Situation, prefix.Instructions = b.Log.Task().Workspace, message.Situation, message.Instructions
	return prefix, message.Notice
}

// alwaysFits is the size of a message, in tokens, that is sent without first asking the server for its window.
const alwaysFits = 500

// CheckFits refuses a message that no compaction could make room for. If the server cannot be asked, the task will say why.
func (b Builder) CheckFits(ctx context.Context, text string) error {
	session := b.Log.State()
	size := window.Text(session, text)
	if size <= alwaysFits {
		return nil
	}
	if !session.Task.State.Unfinished() {
		session.Messages, session.Conversation = nil, nil
	}
	found, err := b.Router.Main(ctx)
	if err != nil {
		return nil //nolint:nilerr // the task will report it
	}
	session.Prefix, _ = b.build(found)
	room := b.Router.Room(session.Prefix.Window)
	free := room.Most() - window.Pinned(session)
	for _, queued := range session.Queued {
		free -= window.Text(session, queued)
	}
	if room.Window == 0 || size <= free {
		return nil
	}
	return fmt.Errorf("%w: it is about %d tokens, and the window of %d has room for %d. Put the long part in a file and name the file, or raise model.context",
		engine.ErrTooLong, size, room.Window, max(free, 0))
}
