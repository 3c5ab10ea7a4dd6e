// Package trace reads a transcript as timed steps, and writes those to the log and to an OpenTelemetry collector.
//
// Start at Step, whose JSON is what `reins trace --json` prints. Reader makes steps from events,
// Log writes them to reins.log, and Exporter sends them as spans.
package trace

import (
	"time"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
)

// Step is one thing that a task did or waited for. Scripts rely on its JSON: types and fields may be added,
// and none may change. The first six fields are always there.
type Step struct {
	Type    Type      `json:"type"`
	Session string    `json:"session"`
	Task    string    `json:"task"`
	Round   int       `json:"round"`
	Start   time.Time `json:"start"`
	Seconds float64   `json:"seconds"`

	Name    string `json:"name,omitempty"`
	Mode    string `json:"mode,omitempty"`
	Call    string `json:"call,omitempty"`
	Subject string `json:"subject,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	Note    string `json:"note,omitempty"`
	Why     string `json:"why,omitempty"` // the model's reason, under --explain
	Repairs string `json:"repairs,omitempty"`
	Staged  bool   `json:"staged,omitempty"`

	Usage  *Usage  `json:"usage,omitempty"`
	Checks []Check `json:"checks,omitempty"`
	Before int     `json:"before,omitempty"`
	After  int     `json:"after,omitempty"`

	run      run
	invented bool    // the model made up the tool's Name, so that counts as content
	content  content // for a collector that takes content
}

// Type says what a Step is, and so which fields it has.
type Type string

// The types of step.
const (
	Message     Type = "message"    // the user's, in Note
	State       Type = "state"      // the move to Name; if the task stops short, Outcome is the reason and Note the detail
	Model       Type = "model"      // a round's request to Name in Mode, with its retries: Outcome, Usage, Why it stops
	Tool        Type = "tool"       // a Call of Name on Subject: Outcome, Note, Why, Repairs, Staged
	Approval    Type = "approval"   // the wait for the user to decide on a Call
	Pause       Type = "pause"      // the time from a pause until the task next moved
	Checks      Type = "checks"     // the completion Checks ran
	Guard       Type = "guard"      // the guard Name gave the model a hint
	SideRequest Type = "aside"      // a side request to Name, for the purpose Subject
	Compaction  Type = "compaction" // the conversation went from Before tokens to After
	Escalation  Type = "escalation" // the large model Name took over
	Notice      Type = "notice"     // in Note
)

// Usage is what one request cost.
type Usage struct {
	Prompt     int     `json:"prompt"`
	Cached     int     `json:"cached"`
	Completion int     `json:"completion"`
	FirstToken float64 `json:"first_token"` // seconds
	Writing    float64 `json:"writing"`     // seconds
	Cost       float64 `json:"cost,omitempty"`
}

// Check is one completion check.
type Check struct {
	Kind    string `json:"kind"`
	Subject string `json:"subject,omitempty"`
	Passed  bool   `json:"passed"`
}

// run is one stretch of work on a task, from its start or a resume until it next stops.
type run struct {
	number int // from 1
	start  time.Time
	model  string
}

// content is the texts of a step, which are exported only if the user asks.
type content struct {
	system    string
	input     []*transcript.Entry // what joined the conversation since the last reply; for a run's end, the user's messages
	reply     *journal.Reply
	arguments string
	output    string
}

// Took is how long the step lasted.
func (s Step) Took() time.Duration {
	return time.Duration(s.Seconds * float64(time.Second))
}

func (s Step) until(end time.Time) Step {
	s.Seconds = seconds(end.Sub(s.Start))
	return s
}

// endsRun is true of the move with which a task stops.
func (s Step) endsRun() bool {
	return s.Type == State && !journal.State(s.Name).Active()
}

// publicName is the name to use where no content may go.
func (s Step) publicName() string {
	if s.invented {
		return "unknown"
	}
	return s.Name
}

// seconds is never negative, though a clock may be set back.
func seconds(d time.Duration) float64 {
	return float64(max(0, d.Microseconds())) / 1e6
}

func usageOf(usage journal.Usage) *Usage {
	return &Usage{Prompt: usage.Prompt, Cached: usage.Cached, Completion: usage.Completion, FirstToken: seconds(usage.FirstToken), Writing: seconds(usage.Writing), Cost: usage.Cost}
}

// fault names what went wrong with a step, or is "".
func (s Step) fault() string {
	switch s.Outcome {
	case "error", "invalid", "refused", "garbled", "babbled", "failed":
		return s.Outcome
	case string(journal.Interrupted):
		return ""
	}
	if s.endsRun() {
		return s.Outcome
	}
	return ""
}
