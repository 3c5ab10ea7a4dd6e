package journal

import "time"

// Budget is an amount of work: a limit, or what has been spent.
type Budget struct {
	Rounds int           `json:"rounds"`
	Tokens int           `json:"tokens"` // completions, plus prompt tokens not sent before
	Calls  int           `json:"calls"`
	Time   time.Duration `json:"time"`           // waiting for approval is not counted
	Cost   float64       `json:"cost,omitempty"` // as a limit, 0 is none
}

// Summary is a task's row in a list. It is stored beside the events, so that a list need not fold them.
type Summary struct {
	Session   string    `json:"session"`
	Title     string    `json:"title"` // the user's, or else the goal of the session's first task
	Workspace string    `json:"workspace"`
	Parent    string    `json:"parent,omitempty"` // the session whose sub-task it is
	Task      string    `json:"task"`
	Goal      string    `json:"goal"`
	Model     string    `json:"model"`
	Mode      string    `json:"mode,omitempty"` // the calling mode
	State     State     `json:"state"`
	Reason    Reason    `json:"reason,omitempty"`
	Spent     Budget    `json:"spent"`
	Limit     Budget    `json:"limit"`
	Earlier   Budget    `json:"earlier,omitzero"`   // what had been spent when that limit was granted
	Stalled   string    `json:"stalled,omitempty"`  // a guard's note on a stall, until the task makes progress
	Attempt   int       `json:"attempt,omitempty"`  // 0 until the task has started afresh
	Attempts  int       `json:"attempts,omitempty"` // the most that it may make
	Context   int       `json:"context"`            // tokens in the window after the last reply
	Window    int       `json:"window"`
	LastTool  string    `json:"last_tool,omitempty"` // its name and subject
	Errors    int       `json:"errors"`
	LastError string    `json:"last_error,omitempty"`
	CallsOnly bool      `json:"calls_only,omitempty"` // the session holds nothing but the user's own calls
	Started   time.Time `json:"started"`
	Updated   time.Time `json:"updated"`
}

// Unowned returns the summary as it reads when no process owns the session: an active task was interrupted.
func (s Summary) Unowned() Summary {
	if s.State.Active() {
		s.State, s.Reason = Paused, Interrupted
	}
	return s
}

// State is where a task stands.
type State string

// The states of a task.
const (
	Idle       State = "idle"
	Parsing    State = "parsing"    // the user's message is read
	Planning   State = "planning"   // the model is asked
	Waiting    State = "waiting"    // for approval
	Executing  State = "executing"  // a tool runs
	Observing  State = "observing"  // its result is recorded
	Reflecting State = "reflecting" // the answer is checked
	Completed  State = "completed"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
	Paused     State = "paused"
)

// Active reports whether a process should be working on a task in this state.
func (s State) Active() bool {
	switch s {
	case Parsing, Planning, Waiting, Executing, Observing, Reflecting:
		return true
	default:
		return false
	}
}

// Unfinished reports whether a message would join a task in this state, and not start another.
func (s State) Unfinished() bool {
	return s.Active() || s == Paused
}

// Reason is why a task stopped without completing.
type Reason string

// The reasons for which a task stops without completing.
const (
	Interrupted Reason = "interrupted" // by the user, a signal or a crash
	OverBudget  Reason = "budget"
	Guarded     Reason = "guard"
	Unchanged   Reason = "unchanged" // a change was wanted, and the model has answered without one
	Unproven    Reason = "checks"    // the completion checks kept failing, or with none, the last command failed
	Crowded     Reason = "window"    // what must stay in the window does not fit it
	ServerFault Reason = "server"
	StoreFault  Reason = "store"
	OwnFault    Reason = "bug"
)
