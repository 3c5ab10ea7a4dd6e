package journal

// State is where a task stands.
type State string

// The states of a task.
const (
	Idle       State = "idle"
	Parsing    State = "parsing"    // taking the message in
	Planning   State = "planning"   // the model is asked
	Waiting    State = "waiting"    // for approval
	Executing  State = "executing"  // a tool runs
	Observing  State = "observing"  // its result is taken in
	Reflecting State = "reflecting" // is the work really done?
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

// Reason is why a task stopped short.
type Reason string

// The reasons for which a task stops short.
const (
	Interrupted Reason = "interrupted" // by the user, a signal or a crash
	OverBudget  Reason = "budget"
	Guarded     Reason = "guard"
	Unchanged   Reason = "unchanged" // a change was wanted, and the model has answered without one
	Unproven    Reason = "checks"    // the completion checks kept failing
	Crowded     Reason = "window"    // what must stay in the window does not fit it
	ServerFault Reason = "server"
	StoreFault  Reason = "store"
	OwnFault    Reason = "bug"
)
