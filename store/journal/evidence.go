package journal

import (
	"encoding/json"
	"slices"
)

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

// GapsLeftBy names the first few folders that changes have made too large to cover, or unreadable.
func GapsLeftBy(changes []Change) (gaps []string) {
	const most = 5
	for _, change := range changes {
		if change.After.Kind == Folder && change.After.Uncopied != "" && len(gaps) < most {
			gaps = WithGaps(gaps, []string{change.Name() + " (" + change.After.Uncopied + ")"})
		}
	}
	return gaps
}

// WithGaps adds to a list of what is not covered.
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
