package window

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
)

const (
	mostOpenErrors = 3
	mostOfAnItem   = 30  // tokens of one path or command
	mostOfAnError  = 120 // tokens
	mostOfAList    = 400 // tokens
)

// record says what the journal shows of the task, whatever a summary may claim. What the model needs most comes last.
func record(session journal.Session, open []journal.Step, window int) string {
	var read, changed, ran []string
	for _, step := range session.Steps {
		switch {
		case step.Intent == nil || step.Result == nil:
		case step.Intent.Command:
			ran = append(ran, fmt.Sprintf("`%s` (%s)", item(step.Subject), step.Result.Note))
		case step.Source != "":
			ran = append(ran, fmt.Sprintf("`%s` (%s)", item(step.Name+" "+step.Subject), cmp.Or(step.Result.Note, string(step.Result.Outcome))))
		case step.Intent.Change == nil && len(step.Result.Seen) > 0:
			read = append(read, item(step.Subject))
		}
	}
	for _, name := range session.Evidence().Files {
		changed = append(changed, item(name))
	}
	room := min(window/40, mostOfAList)
	lines := slices.Concat(list("Files read", read, room), list("Files changed", changed, room), list("Commands run", ran, room))
	for _, step := range open {
		lines = append(lines, fmt.Sprintf("Failed, and not yet put right: %s %s: %s", step.Name, item(step.Subject), fault(step.Result.Output, window)))
	}
	for _, check := range session.Checks {
		if !check.Passed {
			lines = append(lines, fmt.Sprintf("Check that last failed: %s %s: %s", check.Kind, item(check.Subject), fault(check.Detail, window)))
		}
	}
	if len(session.Plan) > 0 {
		lines = append(lines, "Your plan:")
	}
	for _, planned := range session.Plan {
		lines = append(lines, map[bool]string{false: "[ ] ", true: "[x] "}[planned.Done]+planned.Text)
	}
	return strings.Join(lines, "\n")
}

// list names the latest distinct items that fit, oldest first, and counts the others.
func list(label string, items []string, room int) []string {
	var shown []string
	seen := map[string]bool{}
	for _, text := range slices.Backward(items) {
		if seen[text] {
			continue
		}
		seen[text] = true
		if room -= tokens.Count(text, ", "); room >= 0 || shown == nil {
			shown = append(shown, text)
		}
	}
	if others := len(seen) - len(shown); others > 0 {
		shown = append(shown, fmt.Sprintf("%d others", others))
	}
	if slices.Reverse(shown); shown == nil {
		return nil
	}
	return []string{label + ": " + strings.Join(shown, ", ")}
}

func item(text string) string {
	return oneLine(tokens.Fit(text, mostOfAnItem))
}

func fault(output string, window int) string {
	return oneLine(tokens.Fit(output, min(window/80, mostOfAnError)))
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

// openErrors returns the latest failed calls that have not since succeeded, oldest first.
func openErrors(session journal.Session) (open []journal.Step) {
	settled := map[string]bool{}
	for _, step := range slices.Backward(session.Steps) {
		switch about := cmp.Or(step.Subject, step.Name); {
		case step.Result == nil:
		case step.Result.Outcome == journal.OK:
			settled[about], settled[step.Name] = true, true
		case step.Result.Outcome == journal.Errored && !settled[about] && !foundNothing(step):
			settled[about] = true
			open = append(open, step)
		}
		if len(open) == mostOpenErrors {
			break
		}
	}
	slices.Reverse(open)
	return open
}

// foundNothing is true of a read that exits with 1 and prints nothing, as grep does with no match.
func foundNothing(step journal.Step) bool {
	result := step.Result
	return step.Intent != nil && step.Intent.Effect == "read" && result.Silent && result.ExitCode != nil && *result.ExitCode == 1
}
