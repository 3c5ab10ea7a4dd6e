package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// The most that a report lists of one kind, and quotes of one command.
const (
	mostListed = 20
	mostQuoted = 100
)

// report says, in Markdown and from the journal alone, why a task stopped, what it did, what remains and how to go on.
func report(session journal.Session, end journal.Moved) string {
	task := session.Task
	var ran, undone, planned, failing []string
	for _, step := range session.Steps {
		switch outcome := step.Result.Outcome; {
		case outcome == journal.Skipped, outcome == journal.Denied, outcome == journal.Refused, outcome == journal.Unknown:
			call := quote(step.Name + " " + cmp.Or(step.Subject, step.Target()))
			undone = slices.DeleteFunc(undone, func(earlier string) bool { return strings.HasPrefix(earlier, call+" (") })
			undone = append(undone, fmt.Sprintf("%s (%s)", call, step.Result.Note))
		case step.Intent != nil && step.Intent.Command:
			ran = append(ran, fmt.Sprintf("%s (%s)", quote(step.Subject), cmp.Or(step.Result.Note, string(outcome))))
		}
	}
	for _, item := range session.Plan {
		if !item.Done {
			planned = append(planned, quote(item.Text))
		}
	}
	for _, c := range session.Checks {
		if !c.Passed {
			failing = append(failing, fmt.Sprintf("%s: %s", quote(c.Kind+" "+c.Subject), quote(c.Detail)))
		}
	}

	var text strings.Builder
	state := string(end.To)
	fmt.Fprintf(&text, "%s%s: %s\n\n", strings.ToUpper(state[:1]), state[1:], end.Detail)
	fmt.Fprintf(&text, "- Unfinished: %s\n", quote(task.Goal))
	fmt.Fprintf(&text, "- Spent: %s, %s, %s\n", plural(task.Spent.Rounds, "round"), plural(task.Spent.Calls, "tool call"), plural(task.Spent.Tokens, "token"))
	list(&text, "Files changed", quoteEach(end.Evidence.Files))
	list(&text, "Changed, perhaps by something else", quoteEach(end.Evidence.Unsure))
	list(&text, "Not covered by undo", quoteEach(end.Evidence.Uncovered))
	list(&text, "Commands run", ran)
	list(&text, "Calls left undone", undone)
	list(&text, "Still in the plan", planned)
	list(&text, "Checks that fail", failing)
	if end.To != journal.Cancelled {
		fmt.Fprintf(&text, "- To go on: press Enter in the console (`reins resume %[1]s`), or run `reins run --session %[1]s`\n", task.Session)
	}
	return strings.TrimSpace(text.String())
}

// list writes the latest items on one line, if there are any.
func list(text *strings.Builder, label string, items []string) {
	if earlier := len(items) - mostListed; earlier > 0 {
		items = append([]string{fmt.Sprintf("%d earlier", earlier)}, items[earlier:]...)
	}
	if len(items) > 0 {
		fmt.Fprintf(text, "- %s: %s\n", label, strings.Join(items, ", "))
	}
}

func quoteEach(texts []string) (quoted []string) {
	for _, text := range texts {
		quoted = append(quoted, quote(text))
	}
	return quoted
}

// quote makes a code span that nothing in the text can end early.
func quote(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if runes := []rune(text); len(runes) > mostQuoted {
		text = string(runes[:mostQuoted]) + "…"
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
