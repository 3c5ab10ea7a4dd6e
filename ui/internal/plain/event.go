package plain

import (
	"time"

	"agent/reins/engine/transcript"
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

	Text      string  `json:"text,omitempty"`
	Reasoning string  `json:"reasoning,omitempty"`
	Usage     *Usage  `json:"usage,omitempty"`
	Wait      float64 `json:"wait,omitempty"`    // seconds until a retry
	Garbled   string  `json:"garbled,omitempty"` // what is wrong with a call that could not be read
	Babbled   bool    `json:"babbled,omitempty"` // the reply was ended for repeating itself

	Model   string        `json:"model,omitempty"`
	Mode    string        `json:"mode,omitempty"`  // the calling mode: native, prompt or guided
	Guard   string        `json:"guard,omitempty"` // by its config key
	Purpose string        `json:"purpose,omitempty"`
	Form    *journal.Form `json:"form,omitempty"` // what the model said that the request wants
	Checks  []Check       `json:"checks,omitempty"`
	Attempt int           `json:"attempt,omitempty"`
	Before  int           `json:"before,omitempty"`
	After   int           `json:"after,omitempty"`

	Call      string          `json:"call,omitempty"` // the same in a call, its start and its outcome
	Tool      string          `json:"tool,omitempty"`
	Arguments string          `json:"arguments,omitempty"` // as the model meant them, but not always valid JSON
	Repairs   string          `json:"repairs,omitempty"`   // what was mended to read the call
	Why       string          `json:"why,omitempty"`       // under --explain: the model's reason for a call, or in a reply, for stopping
	Staged    bool            `json:"staged,omitempty"`    // reins made the call, not the model
	Subject   string          `json:"subject,omitempty"`   // the path, the pattern or the command
	Effect    string          `json:"effect,omitempty"`
	Outcome   journal.Outcome `json:"outcome,omitempty"`
	Note      string          `json:"note,omitempty"`
	Output    string          `json:"output,omitempty"` // what the model is told
	Plan      []PlanItem      `json:"plan,omitempty"`   // all of it, if the call set it

	Changed *Counts `json:"changed,omitempty"` // by a call that is not a file tool's, a job or the checks

	Reason journal.Reason `json:"reason,omitempty"`
	Detail string         `json:"detail,omitempty"`
	*Ending

	line string // for Text: the entry's own words; in an outcome what Changed, and in the result the Evidence
}

// Type says what an Event is about, and so which fields it has.
type Type string

const (
	typeMessage     Type = "message"   // the user's Text
	typeState       Type = "state"     // a new State; with Reason and Detail if the task stops short
	typeReply       Type = "reply"     // the model's Text and Reasoning, and Usage; Garbled or Babbled if it was
	typeCall        Type = "call"      // Call, Tool, Arguments; Repairs and Staged, here and in its start and outcome
	typeStart       Type = "start"     // the call runs: Call, Tool, Subject, Effect
	typeOutcome     Type = "outcome"   // Call, Tool, Outcome, Note, Output, Changed; Subject and Effect, or Arguments if it never got that far
	typeNotice      Type = "notice"    // Text
	typeRetry       Type = "retry"     // a request will be made again after Wait; Text says why
	typeModel       Type = "model"     // the Model and its Mode, when a session starts and when its prompt changes
	typeHint        Type = "hint"      // reins tells the model Text; with Guard and Note if a guard acted
	typeChecked     Type = "checked"   // the completion Checks ran
	typeChanged     Type = "changed"   // before the result: what the checks Changed, or a Call's job in the background; Text says so
	typeEscalated   Type = "escalated" // the task moves to the large Model; Detail says why
	typeAttempt     Type = "attempt"   // the files are put back, and this Attempt begins; Detail says why
	typeSideRequest Type = "aside"     // a side request: its Purpose, Model, Text and Usage; and Form, if it asked for that
	typeCompacted   Type = "compacted" // the conversation went from Before tokens to After; Text stands for what left it
	typeMemory      Type = "memory"    // the fact Text was remembered or forgotten; Note says which
	typeResult      Type = "result"    // always the last: the Ending, Model and Mode; with Reason and Detail if the task stopped short
)

// Usage is the tokens of one request.
type Usage struct {
	Prompt     int     `json:"prompt"`
	Cached     int     `json:"cached"`
	Completion int     `json:"completion"`
	Cost       float64 `json:"cost,omitempty"` // at the config's prices
}

func usageOf(usage journal.Usage) *Usage {
	return &Usage{Prompt: usage.Prompt, Cached: usage.Cached, Completion: usage.Completion, Cost: usage.Cost}
}

// Counts is the size of some changes to files.
type Counts struct {
	Files     int  `json:"files"`
	Added     int  `json:"added"` // lines
	Removed   int  `json:"removed"`
	Unsure    int  `json:"unsure"`              // of the files, those that something else may have changed
	Git       bool `json:"git"`                 // git's own files changed
	Uncounted bool `json:"uncounted,omitempty"` // there was too much text to count every line
}

// CountsOf returns nil if there is nothing to show.
func CountsOf(changes *transcript.Changes) *Counts {
	if changes.Empty() {
		return nil
	}
	t := changes.Tally
	return &Counts{Files: t.Files, Added: t.Added, Removed: t.Removed, Unsure: t.Unsure, Git: t.Git, Uncounted: changes.Uncounted}
}

// PlanItem is one step of the model's own plan.
type PlanItem struct {
	Text string `json:"text"`
	Done bool   `json:"done"`
}

// Ending is what came of the task.
type Ending struct {
	Answer string `json:"answer"`           // empty unless it completed
	Reply  string `json:"reply,omitempty"`  // the answer that the task did not complete with, if there was one
	Report string `json:"report,omitempty"` // Markdown, if it did not
	Spent  Spent  `json:"spent"`

	Checked  bool     `json:"checked"` // some check ran; whether it passed is in the Evidence
	Evidence Evidence `json:"evidence"`

	hasSchema bool // the answer is held to a schema
}

// Spent is the totals of the whole task, its earlier runs included.
type Spent struct {
	Rounds  int     `json:"rounds"`
	Tokens  int     `json:"tokens"`
	Calls   int     `json:"calls"`
	Seconds float64 `json:"seconds"`
	Cost    float64 `json:"cost,omitempty"`
}

// Evidence is what the journal shows of the task, whatever the model says. Every field is always there.
type Evidence struct {
	Files     []string `json:"files"`     // those that changed
	Unsure    []string `json:"unsure"`    // those that something else may have changed
	Uncovered []string `json:"uncovered"` // what its calls could change that has no copy, each as "path (why)"
	Git       bool     `json:"git"`       // git's own files changed
	Command   string   `json:"command"`   // the model's last
	Status    string   `json:"status"`    // how that ended: "exit 0", "timed out"
	Checks    []Check  `json:"checks"`    // as they last ran
}

// Check is one test of whether the task is complete.
type Check struct {
	Kind    string `json:"kind"`              // command, output, file, schema, syntax, plan or judge
	Subject string `json:"subject,omitempty"` // the command or the path
	Passed  bool   `json:"passed"`
	Detail  string `json:"detail,omitempty"` // what was wrong
}

func evidenceOf(e journal.Evidence) Evidence {
	return Evidence{
		Files: append([]string{}, e.Files...), Unsure: append([]string{}, e.Unsure...), Uncovered: append([]string{}, e.Uncovered...), Git: e.Git,
		Command: e.Command, Status: e.Status, Checks: checksOf(e.Checks),
	}
}

func checksOf(checks []journal.Check) []Check {
	converted := make([]Check, len(checks))
	for i, c := range checks {
		converted[i] = Check(c)
	}
	return converted
}
