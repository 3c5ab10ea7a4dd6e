package plain

import (
	"time"

	"agent/reins/store/journal"
)

// Event is one line of `run --json`. Scripts rely on it, so it is not the journal's own type: types and
// fields may be added, and none may change. The first six fields are always there.
type Event struct {
	Type    Type          `json:"type"`
	Session string        `json:"session"`
	Task    string        `json:"task"`
	Round   int           `json:"round"`
	State   journal.State `json:"state"`
	Time    time.Time     `json:"time"`

	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Usage     *Usage `json:"usage,omitempty"`

	Call      string          `json:"call,omitempty"` // the same in a call, its start and its outcome
	Tool      string          `json:"tool,omitempty"`
	Arguments string          `json:"arguments,omitempty"` // as the model wrote them, so not always valid JSON
	Subject   string          `json:"subject,omitempty"`   // the path, the pattern or the command
	Effect    string          `json:"effect,omitempty"`
	Outcome   journal.Outcome `json:"outcome,omitempty"`
	Note      string          `json:"note,omitempty"`
	Output    string          `json:"output,omitempty"` // what the model is told

	Reason journal.Reason `json:"reason,omitempty"`
	Detail string         `json:"detail,omitempty"`
	*Ending
}

// Type says what an Event is about, and so which fields it has.
type Type string

const (
	typeMessage Type = "message" // the user's Text
	typeState   Type = "state"   // a new State; with Reason and Detail if the task stops short
	typeReply   Type = "reply"   // the model's Text and Reasoning, and Usage
	typeCall    Type = "call"    // Call, Tool, Arguments
	typeStart   Type = "start"   // the call runs: Call, Tool, Subject, Effect
	typeOutcome Type = "outcome" // Call, Tool, Outcome, Note, Output; Subject and Effect, or Arguments if it never got that far
	typeNotice  Type = "notice"  // Text
	typeRetry   Type = "retry"   // a request will be made again; Text says why
	typeResult  Type = "result"  // always the last: the Ending; with Reason and Detail if the task stopped short
)

// Usage is the tokens of one request.
type Usage struct {
	Prompt     int `json:"prompt"`
	Cached     int `json:"cached"`
	Completion int `json:"completion"`
}

// Ending is what came of the task.
type Ending struct {
	Answer string `json:"answer"`           // empty unless it completed
	Report string `json:"report,omitempty"` // Markdown, if it did not
	Spent  Spent  `json:"spent"`
}

// Spent is the totals of the whole task, its earlier runs included.
type Spent struct {
	Rounds  int     `json:"rounds"`
	Tokens  int     `json:"tokens"`
	Calls   int     `json:"calls"`
	Seconds float64 `json:"seconds"`
}
