package plain

import "agent/reins/store/journal"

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
	told := make([]Check, len(checks))
	for i, c := range checks {
		told[i] = Check{Kind: c.Kind, Subject: c.Subject, Passed: c.Passed, Detail: c.Detail}
	}
	return told
}
