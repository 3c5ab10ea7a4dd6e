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

// Baseline is a file as it was before the task could change it, so that old damage is not held against the task.
type Baseline struct {
	Path   string `json:"path"`
	Hash   string `json:"hash,omitempty"`   // empty if there was no file
	Broken bool   `json:"broken,omitempty"` // its syntax
}

// Checked is one run of the completion checks.
type Checked struct {
	Checks []Check `json:"checks"`
}

// Check is one test of whether the task is complete.
type Check struct {
	Kind    string `json:"kind"`              // command, output, file, schema, syntax, plan or judge
	Subject string `json:"subject,omitempty"` // the command or the path
	Passed  bool   `json:"passed"`
	Detail  string `json:"detail,omitempty"` // what was wrong
}

// Evidence is what the journal shows of a task, whatever the model says of it.
type Evidence struct {
	Files   []string `json:"files,omitempty"`   // changed by file tools, or seen and then changed by a command
	Command string   `json:"command,omitempty"` // the last one that ran
	Status  string   `json:"status,omitempty"`  // how that ended: "exit 0", "timed out"
	Checks  []Check  `json:"checks,omitempty"`  // none means not checked
}

// Evidence gathers the evidence that the steps and checks hold.
func (w Work) Evidence() Evidence {
	evidence := Evidence{Checks: w.Checks}
	for _, step := range w.Steps {
		switch {
		case step.Intent == nil || step.Result == nil || step.Result.Outcome == Skipped:
		case step.Intent.Command:
			evidence.Command, evidence.Status = step.Subject, step.Result.Note
		case step.Changed() && !slices.Contains(evidence.Files, step.Intent.Change.Path):
			evidence.Files = append(evidence.Files, step.Intent.Change.Path)
		}
	}
	return evidence
}

// Changed reports whether the step was a file tool's, and gave its file other content.
func (s Step) Changed() bool {
	return s.Intent != nil && s.Intent.Change != nil && s.Intent.Change.Before != s.Intent.Change.After &&
		s.Result != nil && s.Result.Outcome == OK
}
