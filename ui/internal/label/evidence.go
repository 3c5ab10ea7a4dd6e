package label

import (
	"fmt"
	"strconv"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
)

const (
	namedFiles     = 5
	namedOthers    = 3
	subjectWidth   = 50
	uncoveredWidth = 160
)

// Evidence is what the journal shows of a task, on one plain line: the files changed, the last command and the checks.
func Evidence(e journal.Evidence) string {
	command, checks := "no commands run", "not checked"
	if e.Command != "" {
		command = fmt.Sprintf("last command: %s (%s)", cells.Cut(cells.Line(e.Command), subjectWidth), e.Status)
	}
	if len(e.Checks) > 0 {
		checks = "checks: " + summarise(e.Checks)
	}
	return cells.Line(strings.Join(append(changedFiles(e), command, checks), " · "))
}

func changedFiles(e journal.Evidence) (parts []string) {
	switch {
	case len(e.Files) > 0 && e.Git:
		parts = append(parts, "changed "+FirstPaths(e.Files, namedFiles)+", and git's own files")
	case len(e.Files) > 0:
		parts = append(parts, "changed "+FirstPaths(e.Files, namedFiles))
	case e.Git:
		parts = append(parts, "changed git's own files")
	case len(e.Unsure) > 0:
	case len(e.Uncovered) > 0:
		parts = append(parts, "no changes seen")
	default:
		parts = append(parts, "no files changed")
	}
	if len(e.Unsure) > 0 {
		parts = append(parts, "unsure who changed "+FirstPaths(e.Unsure, namedOthers))
	}
	if len(e.Uncovered) > 0 {
		parts = append(parts, Uncovered("not covered by undo: ", e.Uncovered, uncoveredWidth))
	}
	return parts
}

// Uncovered lists as many gaps as fit on a line. It does not count the rest, since the last gap may itself be a count.
func Uncovered(lead string, gaps []string, width int) (line string) {
	for shown := 1; shown <= len(gaps); shown++ {
		longer := lead + Path(strings.Join(gaps[:shown], ", "))
		if shown < len(gaps) {
			longer += " and more"
		}
		if shown > 1 && cells.Width(longer) > width {
			break
		}
		line = longer
	}
	return cells.Cut(line, width)
}

// summarise names the first few checks, but counts the files whose syntax is sound.
func summarise(checks []journal.Check) string {
	var failed, passed []string
	sound := 0
	for _, check := range checks {
		switch {
		case check.Passed && check.Kind == "syntax":
			sound++
		case check.Passed:
			passed = append(passed, "✓ "+Check(check))
		default:
			failed = append(failed, "✗ "+Check(check))
		}
	}
	if len(failed) > namedOthers+1 {
		failed = append(failed[:namedOthers], fmt.Sprintf("✗ %d more", len(failed)-namedOthers))
	}
	if len(passed) > namedFiles+1 {
		passed = append(passed[:namedFiles], fmt.Sprintf("✓ %d more", len(passed)-namedFiles))
	}
	if sound == 1 {
		passed = append(passed, "✓ syntax")
	} else if sound > 1 {
		passed = append(passed, fmt.Sprintf("✓ syntax of %d files", sound))
	}
	return strings.Join(append(failed, passed...), ", ")
}

// Check names a check.
func Check(check journal.Check) string {
	subject := cells.Cut(cells.Line(check.Subject), subjectWidth)
	switch {
	case subject == "":
		return cells.Line(check.Kind)
	case check.Kind == "test":
		return subject + " kept as it was"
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
