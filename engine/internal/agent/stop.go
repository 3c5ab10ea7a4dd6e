package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/changes"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/lists"
	"agent/reins/engine/internal/toolset"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// The reasons for a stop that come from outside a task.
var (
	Interrupted = eventlog.Pause(journal.Interrupted, "the task was interrupted")
	Cancelled   = eventlog.Cancel(journal.Interrupted, "the task was cancelled")
	HandedOver  = eventlog.Pause(journal.Interrupted, "the task was handed over") // it is never recorded
)

// What the model is told of a call that was open when the task stopped.
var (
	NotRun = journal.Result{
		Outcome: journal.Skipped, Note: "not run",
		Output: "This call was not run: the task stopped first. Make it again if it is still needed.",
	}
	OutcomeUnknown = journal.Result{
		Outcome: journal.Unknown, Note: "interrupted",
		Output: "This call was interrupted while it ran, so it may have done all, part or none of its work. Check before you repeat it.",
	}
)

// cutShort is the result of a call that was interrupted after it had made some changes.
func cutShort(made []journal.Change) journal.Result {
	result := OutcomeUnknown
	if done := changes.Done(made); done != "" {
		result.Output += " It had " + done + "."
	}
	return result
}

// RecordStop gives each open call its result, and moves the task to its ending with a report.
func RecordStop(log *eventlog.Log, at time.Time, end *eventlog.Stop) {
	for _, step := range log.State().Steps {
		switch {
		case step.Result != nil:
		case step.Intent != nil && (step.Intent.Effect != string(tools.Read) || step.Name == toolset.TaskTool.Name):
			log.Add(journal.Event{Time: at, Call: step.ID, Body: cutShort(step.Changes)})
		default:
			log.Add(journal.Event{Time: at, Call: step.ID, Body: NotRun})
		}
	}
	moved := journal.Moved{To: end.State, Reason: end.Reason, Detail: end.Detail, Evidence: new(log.State().Evidence())}
	moved.Report = report(log.State(), moved)
	log.Add(journal.Event{Time: at, Body: moved})
}

// maxQuoted is the most that a report quotes of one command, in characters.
const maxQuoted = 100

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
	fmt.Fprintf(&text, "- Spent: %s, %s, %s\n", lists.Plural(task.Spent.Rounds, "round"), lists.Plural(task.Spent.Calls, "tool call"), lists.Plural(task.Spent.Tokens, "token"))
	if note := attemptNote(task); note != "" {
		fmt.Fprintf(&text, "- Attempt: %s\n", note)
	}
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
	if earlier := len(items) - lists.MostNamed; earlier > 0 {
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
	if runes := []rune(text); len(runes) > maxQuoted {
		text = string(runes[:maxQuoted]) + "…"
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
