package journal

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Form is what the model says that the user's request wants. The zero Form is one that could not be read.
type Form struct {
	Wants       Wants  `json:"wants,omitempty"`
	Kind        Kind   `json:"kind,omitempty"`         // the kind of request that the model chose, from which Wants follows
	Check       string `json:"check,omitempty"`        // a command from the request that shows whether a change has worked
	ChangeTests bool   `json:"change_tests,omitempty"` // the user asked for existing tests to be changed
	Steps       int    `json:"steps,omitempty"`        // how many separate jobs it holds

	Odds   float64 `json:"odds,omitempty"`   // the model's own probability of Wants; 0 if the server does not say
	Unsure bool    `json:"unsure,omitempty"` // Odds is too low for the form to stop a task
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

// Kind is the form's everyday verb for a request.
type Kind string

// The kinds that matter beyond what they want.
const (
	KindChat   Kind = "chat"
	KindRun    Kind = "run"
	KindModify Kind = "modify"
	KindAdd    Kind = "add"
	KindCreate Kind = "create"
	KindFix    Kind = "fix"
	KindMove   Kind = "move"
	KindCopy   Kind = "copy"
	KindDelete Kind = "delete"
)

// Surely reports whether the form says that the request wants this, and can be relied on.
func (f Form) Surely(wants Wants) bool { return f.Wants == wants && !f.Unsure }

// OnlyAdds reports whether the request is one job, which is to add something.
func (f Form) OnlyAdds() bool { return (f.Kind == KindAdd || f.Kind == KindCreate) && f.Steps < 2 }

// ArrangesFiles reports whether the request is about where files are, and not what they hold.
func (f Form) ArrangesFiles() bool {
	return f.Kind == KindMove || f.Kind == KindCopy || f.Kind == KindDelete
}

// String says what the form says, in a few words.
func (f Form) String() string {
	text, known := map[Wants]string{ChangeFiles: "a change to files", ReplyOnly: "only a reply", Remember: "something remembered", Forget: "something forgotten"}[f.Wants]
	if !known {
		return "what is wanted is unknown"
	}
	if text = "wants " + text; f.Unsure {
		text = "perhaps " + text
	}
	if f.ChangeTests {
		text += ", with tests changed"
	}
	if f.Check != "" {
		text += ", checked by " + f.Check
	}
	return text
}

// Request combines the forms of a task's messages.
type Request struct {
	Form         // of the messages since the task last stopped; a change that one of them wants stays wanted
	Latest  Form // of the last alone
	Formed  int  // how many of the task's messages have had their form
	stopped bool // the task has paused, so the next message's form replaces the earlier ones
}

// KeepsTests reports whether the form is known, and says that existing tests are to stay as they are.
func (r Request) KeepsTests() bool { return r.Wants != "" && !r.ChangeTests }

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

// Required is what the user says must hold before a task is complete.
type Required struct {
	Commands []string        `json:"commands,omitempty"` // each exits 0
	Outputs  []string        `json:"outputs,omitempty"`  // each is a command that exits 0 and prints something
	Files    []string        `json:"files,omitempty"`    // each exists and is not empty
	Schema   json.RawMessage `json:"schema,omitempty"`   // the answer is JSON that fits it
}

// IsEmpty reports whether nothing is required.
func (r Required) IsEmpty() bool {
	return len(r.Commands)+len(r.Outputs)+len(r.Files)+len(r.Schema) == 0
}

// Settles reports whether passing shows that the work was done. A schema says only how the answer looks.
func (r Required) Settles() bool {
	return len(r.Commands)+len(r.Outputs)+len(r.Files) > 0
}

// Baseline makes the project's own test command the task's check. It has run before the first change.
type Baseline struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"` // then
}

// FoundCheck is the command that judges a change for which the user has set no check: the request's, or else the project's.
func (w Work) FoundCheck() string {
	if !w.Request.Surely(ChangeFiles) {
		return ""
	}
	return cmp.Or(w.Request.Check, w.Baseline.Command)
}

// Checked is one run of the completion checks.
type Checked struct {
	Checks []Check `json:"checks"`
}

// Check is one test of whether the task is complete.
type Check struct {
	Kind    string `json:"kind"`              // command, output, file, schema, syntax, test, plan or judge
	Subject string `json:"subject,omitempty"` // the command or the path
	Passed  bool   `json:"passed"`
	Detail  string `json:"detail,omitempty"` // what was wrong
}

// Evidence is what the journal shows of a task, whatever the model says of it.
type Evidence struct {
	Files     []string `json:"files,omitempty"`     // those that it left different; a folder's name ends in a slash
	Unsure    []string `json:"unsure,omitempty"`    // those that someone else may have changed
	Git       bool     `json:"git,omitempty"`       // it changed git's own files: the index, refs, stashes, config or hooks
	Uncovered []string `json:"uncovered,omitempty"` // what its commands could change with no copy kept, each as "path (why)"
	Command   string   `json:"command,omitempty"`   // the last one that ran
	Status    string   `json:"status,omitempty"`    // how that ended: "exit 0", "timed out"
	Checks    []Check  `json:"checks,omitempty"`    // none means not checked
}

// Evidence gathers the evidence that the steps, changes and checks hold.
func (w Work) Evidence() Evidence {
	evidence := Evidence{Checks: w.Checks}
	for _, step := range w.Steps {
		if step.Intent == nil || step.Result == nil || step.Result.Outcome == Skipped {
			continue
		}
		if step.Intent.Command {
			evidence.Command, evidence.Status = step.Subject, step.Result.Note
		}
		evidence.Uncovered = WithGaps(evidence.Uncovered, step.Intent.Uncovered)
		if sub := step.Result.Subtask; sub != nil {
			if evidence.Uncovered = WithGaps(evidence.Uncovered, sub.Uncovered); sub.Command != "" {
				evidence.Command, evidence.Status = sub.Command, sub.Status
			}
		}
	}
	evidence.Uncovered = WithGaps(evidence.Uncovered, GapsLeftBy(w.Changes))
	nets := Net(w.Changes)
	evidence.Git = slices.ContainsFunc(nets, func(net NetChange) bool { return net.Git })
	for _, net := range Visible(nets) {
		if net.Doubt == "" {
			evidence.Files = append(evidence.Files, net.Name())
		} else {
			evidence.Unsure = append(evidence.Unsure, net.Name())
		}
	}
	return evidence
}

// MoreGaps ends a list of gaps that is too long to give whole.
const MoreGaps = "… (more, not listed)"

// GapsLeftBy names the first few folders that snapshots no longer cover, because the changes made them too large or unreadable.
func GapsLeftBy(changes []Change) (gaps []string) {
	const most = 5
	for _, change := range changes {
		if change.After.Kind == Folder && change.After.Uncopied != "" && len(gaps) < most {
			gaps = WithGaps(gaps, []string{change.Name() + " (" + change.After.Uncopied + ")"})
		}
	}
	return gaps
}

// WithGaps adds to a list of what snapshots do not cover. It skips duplicates, and keeps MoreGaps last.
func WithGaps(gaps, more []string) []string {
	for _, gap := range more {
		if !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
	}
	if i := slices.Index(gaps, MoreGaps); i >= 0 {
		gaps = append(slices.Delete(gaps, i, i+1), MoreGaps)
	}
	return gaps
}

// Changed reports whether the step changed anything but by-products.
func (s Step) Changed() bool {
	return slices.ContainsFunc(s.Changes, func(change Change) bool { return !change.ByProduct })
}

// alteredTests returns the changes to the tests that the latest checks object to.
func (w Work) alteredTests() (altered []Change) {
	for _, check := range w.Checks {
		if check.Kind == "test" && !check.Passed {
			changes := slices.DeleteFunc(slices.Concat(w.AlteredTests, w.Changes), func(change Change) bool { return change.Path != check.Subject })
			for _, net := range Net(changes) {
				altered = append(altered, net.Change)
			}
		}
	}
	return altered
}
