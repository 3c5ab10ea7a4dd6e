// Package transcript folds a session's events into entries to show. Every front end reads a session through it,
// so a live session and a reopened one look the same.
//
// Start at Entry, below, and then Reader. Of reads a whole journal. To follow a session, keep a Reader:
//
//	for _, event := range update.Events {
//		added, changed := reader.Read(event)
//		// Draw added after the entries so far. If changed is not nil, draw it again.
//	}
//
// Entries are plain data. Their texts may come from a model or a command, so clean them before they reach a terminal.
package transcript

import (
	"time"

	"agent/reins/store/journal"
)

// Entry is one thing to show. Only a ToolCall or a FilesChanged is altered by later events.
type Entry struct {
	Kind  Kind
	Index int // its place in the transcript, from 0

	// These are of the event that added it.
	Seq   int
	Time  time.Time
	Task  string
	Round int

	// Text is the user's words, the model's, or reins' own line about what happened. It is empty if there are none.
	Text string
	// Detail is more text, for a reader who asks for it.
	Detail string

	// Kind says which of these is set.
	Reply       *journal.Reply
	Call        *Call
	Changes     *Changes
	Checks      []journal.Check
	Move        *Move
	Hint        *journal.Hint
	Prefix      *journal.Prefix
	SideRequest *journal.SideRequest
	Compacted   *journal.Compacted
	Escalated   *journal.Escalated
	Restarted   *journal.Restarted
	Remembered  *journal.Remembered
	Undone      *journal.Undone
	Forked      *journal.Forked
}

// Kind says what an Entry is, and so which fields it has.
type Kind string

// The conversation.
const (
	Message  Kind = "message"   // the user's Text
	Queued   Kind = "queued"    // the user's Text, which is a Message too once the task takes it
	Reply    Kind = "reply"     // the model's Text, its reasoning in Detail, and the whole Reply; its calls follow it
	ToolCall Kind = "tool call" // a Call, from the model's asking for it to its result
)

// The course of a task.
const (
	TaskStart   Kind = "task start"
	StateChange Kind = "state change" // a Move within a running task
	TaskStop    Kind = "task stop"    // the Move with which it completes or stops short; Text says why, and Detail is the report
	Checks      Kind = "checks"       // one run of the completion Checks
)

// What reins and the user did meanwhile.
const (
	Notice       Kind = "notice"        // Text
	Guard        Kind = "guard"         // a guard gave the model a Hint: Text, and what the model was told in Detail
	Context      Kind = "context"       // a Hint that is no guard's, such as facts from memory; Text and Detail likewise
	ModelChange  Kind = "model change"  // the Prefix of the requests from here on, which names the model
	SideRequest  Kind = "side request"  // a SideRequest; Text gives the form, under --explain
	Compaction   Kind = "compaction"    // Compacted and Text; Detail stands for what left the window
	Attempt      Kind = "attempt"       // Restarted and Text
	Escalation   Kind = "escalation"    // Escalated and Text
	Memory       Kind = "memory"        // Remembered and Text; Detail names the fact that it replaced
	RuleChange   Kind = "rule change"   // Text
	FilesChanged Kind = "files changed" // the Changes of a job in the background, or of a task's checks
	Undo         Kind = "undo"          // files were put back: Undone
	Fork         Kind = "fork"          // the end of the history that came from another session: Forked
)

// Call is a tool call, as far as it has come.
type Call struct {
	journal.Call
	Status CallStatus
	Staged bool // the model did not make it: reins or the user did
	Typed  bool // the user did

	Action   *journal.Action  // what it would do; nil until its arguments have been understood
	Settled  *journal.Action  // the latest Action that has run or been decided on
	Diff     string           // unified, if it is a file tool's change
	Asked    *journal.Asked   // the latest question to the user
	Decision *journal.Decided // the latest answer, or a denial that no one was asked about

	Started time.Time // zero unless it has run
	Ended   time.Time
	Result  *journal.Result // nil until it is Done
	Changes *Changes        // nil unless it has changed files; a file tool has its Diff instead
}

// CallStatus is how far a call has come. A call that runs in several parts may be Waiting again after Running.
type CallStatus string

// The statuses. A call may skip any but the first and the last.
const (
	Pending CallStatus = "pending"
	Waiting CallStatus = "waiting" // for approval
	Decided CallStatus = "decided"
	Running CallStatus = "running"
	Done    CallStatus = "done"
)

// Subject is the path, the pattern or the command, even of a call whose arguments were not understood.
func (c *Call) Subject() string {
	if c.Action == nil {
		return c.Target()
	}
	return c.Action.Subject
}

// Move is a change of a task's state. One that stops the task has its evidence.
type Move struct {
	journal.Moved
	Typed  bool     // the latest call was the user's own, so the evidence says nothing about the model
	Unsent []string // the queued messages that were dropped because the task was cancelled
}

// Changes is what was done to files by one call, by one task's checks, or by one job in the background during one task.
type Changes struct {
	Call    string // empty for the checks
	Command string // of a job, if it is known

	Files     []journal.Change // in the order in which they were made
	Tally     journal.Tally
	Uncounted bool // the tally lacks some lines
}

// Empty reports whether the changes come to nothing, as they do if they are all by-products. A nil Changes is empty.
func (c *Changes) Empty() bool {
	return c == nil || c.Tally.Files == 0 && !c.Tally.Git
}

// Question is a call that waits for the user's approval.
type Question struct {
	journal.Asked
	Call string
	Seq  int // of its event, since one call can ask twice
}
