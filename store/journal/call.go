package journal

import (
	"cmp"
	"encoding/json"
	"strings"
)

// Call is a tool call, after any repair.
type Call struct {
	ID        string `json:"id"` // ours, not the server's: unique in the session
	Name      string `json:"name"`
	Arguments string `json:"arguments"`         // meant to be a JSON object, but may be anything
	Repairs   string `json:"repairs,omitempty"` // what was repaired, in a few words
	Reason    string `json:"reason,omitempty"`  // the model's, if it was asked for one

	ServerID string `json:"server_id,omitempty"` // the ID that the server gave it
	Opaque   string `json:"opaque,omitempty"`    // a JSON object: the fields that came with it and that only the server reads
}

// SentID is the ID under which the call goes back to the server.
func (c Call) SentID() string { return cmp.Or(c.ServerID, c.ID) }

// Target guesses the call's subject from its arguments, to show a call that no tool has prepared.
// The audit keeps it, so it must never be a file's content.
func (c Call) Target() string {
	var named struct{ Command, URL, Pattern, Path string }
	_ = json.Unmarshal([]byte(c.Arguments), &named) // invalid arguments give no target
	return cmp.Or(named.Command, named.URL, named.Pattern, named.Path)
}

// Action is what a call would do, in terms that a person can judge.
type Action struct {
	Tool      string `json:"tool"`
	Subject   string `json:"subject"` // the path, the pattern or the whole command
	Effect    string `json:"effect"`  // read, write or risky
	Why       string `json:"why,omitempty"`
	Command   bool   `json:"command,omitempty"` // Subject is a shell command
	Sandboxed bool   `json:"sandboxed,omitempty"`
	Escapes   bool   `json:"escapes,omitempty"`   // it repeats a command outside the sandbox
	Objection string `json:"objection,omitempty"` // why a guard refuses it, unless the user lets it through

	Uncovered []string `json:"uncovered,omitempty"` // what it could change that undo has no copy of, each as "path (why)"

	Source  string `json:"source,omitempty"`  // "skill NAME" or "plugin NAME", unless the tool is built in
	Version string `json:"version,omitempty"` // of that skill
	Hash    string `json:"hash,omitempty"`    // of all of its files
}

// The values of Action.Effect.
const (
	Read  = "read"
	Write = "write"
	Risky = "risky"
)

// PlanTool is the Tool of a question about a plan, whose Subject is the plan. Such a question belongs to no call,
// and nor does one that a sub-task asks through its parent.
const PlanTool = "proposal"

// IsPlan reports whether the action is a plan, and not a call of a tool that has the same name.
func (a Action) IsPlan() bool { return a.Tool == PlanTool && a.Effect == "" }

// Asked is a request for the user's approval of an action.
type Asked struct {
	Action
	Diff   string   `json:"diff,omitempty"`   // unified, if the action changes a file
	Always []string `json:"always,omitempty"` // the rules that "always" would save; none if it is not on offer

	Earlier *Result `json:"earlier,omitempty"` // for a later step of a call: the call's result if this step does not run

	Later []LaterCall `json:"later,omitempty"` // those of the same reply that would ask too, and can be approved with it
}

// LaterCall is a call that has yet to come to the gate, as it would be now.
type LaterCall struct {
	Call string `json:"call"`
	Action
	Diff string `json:"diff,omitempty"`
}

// Decided is the user's answer to an Asked, or a denial that no one was asked about.
type Decided struct {
	Action
	Authority
	Approved bool   `json:"approved"`
	Reason   string `json:"reason,omitempty"` // the user's, for a denial
}

// Authority is who or what decided on a call.
type Authority struct {
	By   string `json:"by"`             // "user", "mode", "rule" or "unattended"
	Rule string `json:"rule,omitempty"` // the rule, the mode, or the user's choice
	From string `json:"from,omitempty"` // where the user answered, such as "console" or "reins tasks"
}

// Allowed is a rule that the user has saved for the rest of the session.
type Allowed struct {
	Rule string `json:"rule"`
}

// Forbidden is a deny rule that the user has set for the rest of the session.
type Forbidden struct {
	Rule string `json:"rule"`
}

// Revoked takes back an Allowed or a Forbidden.
type Revoked struct {
	Rule string `json:"rule"`
}

// Intent says that a call is about to run. Unless it only reads, this is on disk before it does.
type Intent struct {
	Action
	Authority
	Change *Change `json:"write,omitempty"` // what a file tool plans; a Changed records what it did
	Diff   string  `json:"diff,omitempty"`  // unified: the start of that change, for the user to see

	Watched bool     `json:"watched,omitempty"` // snapshots are taken around it; false in store format 1
	Assumed []Change `json:"assumed,omitempty"` // store format 1 had no Changed for a write, so these count as made if the call succeeds
}

// Result ends a call. Every call gets exactly one.
type Result struct {
	Outcome  Outcome           `json:"outcome"`
	Output   string            `json:"output"`              // what the model is told
	Note     string            `json:"note,omitempty"`      // a few words for the user: "84 lines", "exit 1"
	ExitCode *int              `json:"exit_code,omitempty"` // a command's, if it ran to its end
	Silent   bool              `json:"silent,omitempty"`    // a command printed nothing
	Seen     map[string]string `json:"seen,omitempty"`      // the SHA-256 of each file read or written, by path
	Shown    *Shown            `json:"shown,omitempty"`     // how much of a file the model has now seen
	Kept     string            `json:"kept,omitempty"`      // the path at which read_file finds all of an output that was cut
	Plan     []PlanItem        `json:"plan,omitzero"`       // the task's whole plan, if the call set it
	Image    *Image            `json:"image,omitempty"`     // one that the user named; the model gets it as part of their message
	Pictures []*Image          `json:"pictures,omitempty"`  // those that the tool returned

	Needs  []string `json:"needs,omitempty"`  // the optional arguments that Output tells the model to give, such as offset
	Quotes bool     `json:"quotes,omitempty"` // Output, after its first line, is the file's text to use as old_string

	Subtask *Subtask `json:"subtask,omitempty"`
}

// Subtask is the session to which a call has handed a job.
type Subtask struct {
	Session string `json:"session"`
	Spent   Budget `json:"spent"` // all but its rounds and time count against the caller's budget too

	// These are as in its Evidence.
	Command   string   `json:"command,omitempty"`
	Status    string   `json:"status,omitempty"`
	Uncovered []string `json:"uncovered,omitempty"`
}

// Images returns all that the result shows to the model.
func (r Result) Images() []*Image {
	if r.Image != nil {
		return []*Image{r.Image}
	}
	return r.Pictures
}

// Quoted returns the file's text that a refused edit quotes, or "".
func (r Result) Quoted() string {
	if _, quoted, _ := strings.Cut(r.Output, "\n"); r.Quotes {
		return quoted
	}
	return ""
}

// Shown is the part of a file that one call showed to the model: lines that it read, a change that it made, or all of it.
type Shown struct {
	Path  string `json:"path"`
	Hash  string `json:"hash"`            // the content's SHA-256
	From  string `json:"from,omitempty"`  // for a change to a part, the hash before it
	First int    `json:"first,omitempty"` // for a read, the first and the last line that were not cut
	Last  int    `json:"last,omitempty"`
	Lines int    `json:"lines,omitempty"` // for a read, the number of lines in the file
}

// Image is the content of an image file.
type Image struct {
	Type string `json:"type"` // such as image/png
	Data []byte `json:"data"`
}

// Outcome is how a call ended.
type Outcome string

// The outcomes of a call.
const (
	OK      Outcome = "ok"
	Errored Outcome = "error"   // it could not be done, or it ran and failed
	Invalid Outcome = "invalid" // it named no tool, did not fit the schema, or was cut off
	Refused Outcome = "refused" // by a guard
	Denied  Outcome = "denied"  // by the user or the approval mode
	Skipped Outcome = "skipped" // the task stopped before it ran
	Unknown Outcome = "unknown" // the task stopped while it ran
)
