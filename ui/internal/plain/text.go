package plain

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

const maxWidth = 120

// Text prints the answer, or the report of an unfinished task, on stdout, and everything else on stderr.
func Text(stdout, stderr io.Writer) Printer {
	var held string  // a reply is progress, not the answer, only if a call follows it
	var model string // with its mode: a new prompt for the same is no news
	return func(e Event) error {
		switch e.Type {
		case typeModel:
			if model == e.Model+e.Mode {
				return nil
			}
			model = e.Model + e.Mode
		case typeReply:
			held = e.Text
			if e.Garbled != "" {
				return write(stderr, "✗ a call could not be read ("+short(e.Garbled)+")")
			}
		case typeCall:
			if e.Staged { // what came before it may yet be the answer
				return nil
			}
			text := held
			held = ""
			return write(stderr, text)
		case typeResult:
			return finish(stdout, stderr, e)
		}
		return write(stderr, progress(e))
	}
}

// progress is "" for an event that a person need not see.
func progress(e Event) string {
	switch {
	case e.Type == typeStart && e.Effect == journal.Risky: // it may take minutes
		return "… " + describe(e)
	case e.Type == typeOutcome && e.Why != "":
		return outcome(e) + "\n  why: " + cells.Line(e.Why)
	case e.Type == typeReply && e.Why != "":
		return "reins: the model stops: " + cells.Line(e.Why)
	case e.Type == typeSideRequest && e.Why != "", e.Type == typeCompacted, e.Type == typeMemory, e.Type == typeEscalated, e.Type == typeAttempt:
		return "reins: " + cells.Line(e.line)
	case e.Type == typeOutcome:
		return outcome(e)
	case e.Type == typeChecked:
		return failures(e.Checks)
	case e.Type == typeNotice, e.Type == typeChanged:
		return "reins: " + e.Text
	case e.Type == typeRetry:
		return fmt.Sprintf("reins: trying again in %gs: %s", e.Wait, cells.Line(e.Text))
	case e.Type == typeHint && e.Note != "":
		return "reins: hint: " + cells.Line(e.Note)
	case e.Type == typeModel && e.Mode != "native":
		return cells.Line(fmt.Sprintf("reins: %s is in %s mode", e.Model, e.Mode))
	}
	return ""
}

func finish(stdout, stderr io.Writer, e Event) error {
	if e.State != journal.Completed {
		if e.hasSchema { // a program is reading stdout, and expects JSON or nothing
			stdout = stderr
		}
		return cmp.Or(write(stderr, "reins: "+cmp.Or(transcript.StopText(e.State, e.Detail), string(e.State))), write(stdout, strings.TrimSpace(e.Reply+"\n\n"+e.Report)))
	}
	answer, evidence := e.Answer, "reins: "+e.line
	if e.hasSchema {
		answer = escapeControls(answer) // dropping them would change the data
	}
	if e.Spent.Cost > 0 {
		evidence += " · cost " + label.Cost(e.Spent.Cost)
	}
	return cmp.Or(write(stdout, answer), write(stderr, evidence))
}

func write(out io.Writer, text string) error {
	text = cells.Clean(text)
	if strings.TrimSpace(text) == "" {
		return nil
	}
	_, err := fmt.Fprintln(out, strings.Trim(text, "\n"))
	return err
}

func describe(e Event) string {
	return short(e.Tool + " " + cmp.Or(e.Subject, e.Arguments))
}

func outcome(e Event) string {
	mark, note := "✗", short(cmp.Or(e.Note, e.Output))
	if e.Outcome == journal.OK {
		mark, note = "✓", short(cmp.Or(e.Note, string(e.Outcome)))
	}
	note = label.Beside(note, e.line)
	if e.Repairs != "" {
		note += "; repaired: " + short(e.Repairs)
	}
	return fmt.Sprintf("%s %s (%s)", mark, describe(e), note)
}

func failures(checks []Check) string {
	var lines []string
	for _, check := range checks {
		if !check.Passed {
			lines = append(lines, fmt.Sprintf("✗ %s (%s)", short(check.Kind+" check "+check.Subject), short(check.Detail)))
		}
	}
	return strings.Join(lines, "\n")
}

func short(text string) string {
	return cells.Cut(cells.Line(text), maxWidth)
}
