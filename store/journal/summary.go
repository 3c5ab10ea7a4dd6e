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

// Summary is one task at a glance. It is stored beside the events, so that a list need not fold them.
type Summary struct {
	Session   string    `json:"session"`
	Title     string    `json:"title"` // the user's, or else the goal of the session's first task
	Workspace string    `json:"workspace"`
	Task      string    `json:"task"`
	Goal      string    `json:"goal"`
	Model     string    `json:"model"`
	Mode      string    `json:"mode,omitempty"` // the calling mode
	State     State     `json:"state"`
	Reason    Reason    `json:"reason,omitempty"`
	Spent     Budget    `json:"spent"`
	Limit     Budget    `json:"limit"`
	Earlier   Budget    `json:"earlier,omitzero"`  // what had been spent when that limit was granted
	Stalled   string    `json:"stalled,omitempty"` // a guard's words for it, until the task gets somewhere
	Context   int       `json:"context"`           // tokens in the window after the last reply
	Window    int       `json:"window"`
	LastTool  string    `json:"last_tool,omitempty"` // its name and subject
	Errors    int       `json:"errors"`
	LastError string    `json:"last_error,omitempty"`
	CallsOnly bool      `json:"calls_only,omitempty"` // the session holds nothing but the user's own calls
	Started   time.Time `json:"started"`
	Updated   time.Time `json:"updated"`
}

// Unowned returns the summary as it stands when no process holds the session.
func (s Summary) Unowned() Summary {
	if s.State.Active() {
		s.State, s.Reason = Paused, Interrupted
	}
	return s
}
