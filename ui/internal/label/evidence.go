package label

import (
	"fmt"
	"strconv"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
)

const (
	namedFiles   = 5
	subjectWidth = 50
)

// Evidence is what the journal shows of a task, on one plain line: the files changed, the last command and the checks.
func Evidence(e journal.Evidence) string {
	files, command, checks := "no files changed", "no commands run", "not checked"
	if e.Command != "" {
		files = "no files edited" // a command may have changed some that the task never saw
	}
	if len(e.Files) > 0 {
		files = "changed " + strings.Join(e.Files[:min(len(e.Files), namedFiles)], ", ")
		if more := len(e.Files) - namedFiles; more > 0 {
			files += fmt.Sprintf(" and %d more", more)
		}
	}
	if e.Command != "" {
		command = fmt.Sprintf("last command: %s (%s)", cells.Cut(cells.Line(e.Command), subjectWidth), e.Status)
	}
	if len(e.Checks) > 0 {
		checks = "checks: " + summarise(e.Checks)
	}
	return cells.Line(files + " · " + command + " · " + checks)
}

// summarise names each check, but counts the files whose syntax is sound.
func summarise(checks []journal.Check) string {
	var names []string
	sound := 0
	for _, check := range checks {
		switch {
		case check.Passed && check.Kind == "syntax":
			sound++
		case check.Passed:
			names = append(names, "✓ "+Check(check))
		default:
			names = append(names, "✗ "+Check(check))
		}
	}
	if sound == 1 {
		names = append(names, "✓ syntax")
	} else if sound > 1 {
		names = append(names, fmt.Sprintf("✓ syntax of %d files", sound))
	}
	return strings.Join(names, ", ")
}

// Check names a check.
func Check(check journal.Check) string {
	subject := cells.Cut(cells.Line(check.Subject), subjectWidth)
	switch {
	case subject == "":
		return cells.Line(check.Kind)
	case check.Kind == "syntax" || check.Kind == "output":
		return check.Kind + " of " + subject
	default:
		return subject
	}
}

// Cost is an amount in the currency of the config's prices, to a useful precision.
func Cost(amount float64) string {
	if amount < 1 {
		return strconv.FormatFloat(amount, 'f', 4, 64)
	}
	return strconv.FormatFloat(amount, 'f', 2, 64)
}
