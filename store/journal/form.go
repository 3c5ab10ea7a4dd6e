package journal

// Form is what the model says that the user's request wants. The zero Form is one that could not be read.
type Form struct {
	Wants       Wants  `json:"wants,omitempty"`
	Kind        string `json:"kind,omitempty"`         // the finer word that the model chose
	Check       string `json:"check,omitempty"`        // a command from the request that shows whether a change has worked
	ChangeTests bool   `json:"change_tests,omitempty"` // the user asked for existing tests to be changed

	Odds   float64 `json:"odds,omitempty"`   // the model's own probability of Wants; 0 if the server does not say
	Unsure bool    `json:"unsure,omitempty"` // that is too low for the form to stop anything
}

// Wants is what a request is for.
type Wants string

// What a request can want.
const (
	ChangeFiles Wants = "change_files"
	ReplyOnly   Wants = "reply_only"
	Remember    Wants = "remember" // a lasting preference or fact
	Forget      Wants = "forget"   // one that was remembered
)

// Surely reports whether the form says that the request wants this, and can be relied on.
func (f Form) Surely(wants Wants) bool { return f.Wants == wants && !f.Unsure }

// Request is the forms of a task's messages, as one.
type Request struct {
	Form         // of the messages since the task last stopped; a change that one of them wants stays wanted
	Latest  Form // of the last alone
	Formed  int  // how many of the task's messages have had their form
	stopped bool // so the next message takes the place of the earlier ones
}

func (r *Request) takeMessage() {
	if r.stopped {
		r.Form, r.stopped = Form{ChangeTests: r.ChangeTests}, false
	}
}

func (r *Request) takeForm(form Form, messages int) {
	earlier := r.Form
	r.Form, r.Latest, r.Formed = form, form, messages
	if earlier.Surely(ChangeFiles) && !form.Surely(ChangeFiles) {
		r.Form = earlier
	}
	if r.ChangeTests = earlier.ChangeTests || form.ChangeTests; r.Check == "" {
		r.Check = earlier.Check
	}
}
