package plain

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/ui/internal/cells"
)

const briefWidth = 120

// Text prints the answer, or the report of an unfinished task, on stdout, and everything else on stderr.
func Text(stdout, stderr io.Writer) Printer {
	var aside string // a reply is progress, not the answer, only if a call follows it
	return func(e Event) error {
		switch e.Type {
		case typeReply:
			aside = e.Text
		case typeCall:
			text := aside
			aside = ""
			return write(stderr, text)
		case typeStart:
			if e.Effect == string(tools.Risky) { // it may take minutes
				return write(stderr, "… "+describe(e))
			}
		case typeOutcome:
			return write(stderr, outcome(e))
		case typeNotice:
			return write(stderr, "reins: "+e.Text)
		case typeRetry:
			return write(stderr, "reins: trying again: "+cells.Line(e.Text))
		case typeResult:
			return cmp.Or(write(stderr, whyStopped(e)), write(stdout, cmp.Or(e.Answer, e.Report)))
		}
		return nil
	}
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
	return brief(e.Tool + " " + cmp.Or(e.Subject, e.Arguments))
}

func outcome(e Event) string {
	if e.Outcome == journal.OK {
		return fmt.Sprintf("✓ %s (%s)", describe(e), brief(cmp.Or(e.Note, string(e.Outcome))))
	}
	return fmt.Sprintf("✗ %s (%s)", describe(e), brief(cmp.Or(e.Note, e.Output)))
}

func brief(text string) string {
	return cells.Cut(cells.Line(text), briefWidth)
}

func whyStopped(e Event) string {
	if e.State == journal.Completed {
		return ""
	}
	return fmt.Sprintf("reins: %s: %s", e.State, e.Detail)
}
