// Package engine is all that a front end may know of reins: the Client and Session interfaces, and the plain data
// that passes through them. Start with Client, below.
//
// A front end opens a Session, calls its methods and follows it through a Cursor. Package transcript turns what the
// cursor gives into entries to show. Package host is the Client that runs tasks in this process, and the loop itself
// is in internal/agent/loop.go.
package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/memory"
	"agent/reins/store"
	"agent/reins/store/facts"
	"agent/reins/store/journal"
	"agent/reins/store/stats"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/plugin"
)

// Client is a front end's way to sessions. It is safe for concurrent use, as is all that it returns but a Cursor
// and an Overview.
type Client interface {
	// NewSession starts a conversation in a folder. Nothing is stored until its first message.
	NewSession(workspace string) (Session, error)

	// Open returns a stored session, given its ID or a start of it that no other shares.
	Open(id string) (Session, error)

	History() History

	// These take a workspace's absolute path with links resolved, as a task's summary gives it.
	Memory(workspace string) Memory
	Plugins(workspace string) Plugins

	// Tools lists what a session in the workspace could call. A plugin's tools are there once it has started.
	Tools(workspace string) []Tool

	// Prune deletes the sessions last active before a time, and the copies of files that nothing needs now.
	Prune(ctx context.Context, before time.Time) (Pruned, error)

	// Close pauses the running tasks and waits for them. It fails if any events could not be stored.
	Close() error
}

// History is the stored sessions of every workspace, whichever process runs them.
type History interface {
	// Recent returns the latest task of up to limit sessions, newest first. An empty workspace means all.
	Recent(workspace string, limit int) ([]journal.Summary, error)

	// Overview follows every unfinished session, and up to a number of the latest finished ones.
	Overview(finished int) *Overview

	// Session returns the latest task of the one session whose ID starts so.
	Session(id string) (journal.Summary, error)

	// Events returns a session's events after the first skip, and whether a process is running it.
	Events(session string, skip int) (events []journal.Event, running bool, err error)

	// Search looks through the full text of the sessions, in their order, and yields the hits in batches.
	Search(ctx context.Context, sessions []string, query string) iter.Seq2[[]SearchHit, error]

	// Stats returns the totals for a period, oldest first. A zero time sets no bound.
	Stats(from, until time.Time) ([]StatsRow, error)

	// Remove deletes a session. Its audit stays.
	Remove(session string) error
}

type (
	// Overview is a list of sessions that is cheap to read again.
	Overview = store.Overview
	// SearchHit is a session that a search has found.
	SearchHit = store.Hit
	// StatsRow is what one model did with one tool, in one session and quarter of an hour.
	StatsRow = stats.Row
	// Figures counts what happened.
	Figures = stats.Figures
	// Pruned says what Prune has deleted.
	Pruned = store.Pruned
)

// Errors of History and of Client.Open, to test for with errors.Is.
var (
	ErrNoSession      = store.ErrNoSession
	ErrRunning        = store.ErrOwned   // another process has the session
	ErrDamagedJournal = store.ErrBadTail // the events up to the damage come with it
)

// Memory is the user's facts and one workspace's. It works even if tasks have memory turned off.
type Memory interface {
	// List returns the pinned facts, and then the newest first.
	List() ([]Fact, error)

	// Export is List for every workspace at once.
	Export() ([]Fact, error)

	// Search returns the 50 facts that fit a query best. If meaning could not be searched, the warning says why.
	Search(ctx context.Context, query string) (found []Fact, warning string, err error)

	// Add keeps a fact's Text, Key, Tags and Pinned: for this workspace, or for the user everywhere.
	// One that holds everywhere and has no key is a preference.
	Add(fact Fact, everywhere bool) (Kept, error)

	// Pin sets whether a fact goes with every task and is never forgotten.
	Pin(id int, pinned bool) (Fact, error)

	// Remove forgets a fact, and returns it.
	Remove(id int) (Fact, error)
}

// Fact is one thing that is remembered.
type Fact = facts.Fact

// Kept is what came of adding a fact.
type Kept = memory.Kept

// Errors of Memory, to test for with errors.Is.
var (
	ErrUnfitFact = memory.ErrUnfit // it is empty, too long, or holds a secret
	ErrNoFact    = memory.ErrNoFact
)

// Plugins is the MCP servers of one workspace.
type Plugins interface {
	// Start starts them in the background, unless they have been. A task does so itself.
	Start()

	// Starting reports whether Await would wait.
	Starting() bool

	// Await starts them if need be, and says how they stand once none is starting, or ctx has ended.
	Await(ctx context.Context) []PluginStatus

	// Restart ends one, and starts it again in the background.
	Restart(name string) error
}

// PluginStatus is how one plugin stands.
type PluginStatus = plugin.Status

// PluginTrouble says what is wrong with a plugin, with the end of its stderr, or returns "".
func PluginTrouble(status PluginStatus) string {
	const mostLines = 8
	switch {
	case status.State == plugin.Starting && len(status.Tools) == 0:
		return fmt.Sprintf("The plugin %s is still starting. Its tools will be offered once it has.", status.Name)
	case status.State != plugin.Failed:
		return ""
	}
	text := fmt.Sprintf("The plugin %s %s. %s", status.Name, status.Cause, status.Fix)
	if lines := slices.Collect(strings.Lines(strings.TrimSpace(status.Stderr))); len(lines) > 0 {
		text += "\nIts stderr:\n" + strings.Join(lines[max(len(lines)-mostLines, 0):], "")
	}
	return text
}

// Tool is a tool as a front end lists it.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// TaskTool is the name of the tool that hands a job to a sub-task.
const TaskTool = "task"

// IsPluginTool reports whether a name has the form of a plugin's tool.
func IsPluginTool(name string) bool { return strings.Contains(name, "__") }

// ExpandHome puts the user's home folder in place of the leading ~ of a path that they have typed.
func ExpandHome(path string) string { return tools.ExpandHome(path) }

// ListFiles returns up to limit of a workspace's files that are not ignored, for completing a name.
func ListFiles(ctx context.Context, workspace string, limit int) []string {
	names, _ := builtin.Files(ctx, workspace, limit)
	return names
}
