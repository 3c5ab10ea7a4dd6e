package chat

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets/diffview"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

// How many lines show under a call until it is opened.
const (
	foldedOutput = 4
	foldedDiff   = 10
	liveOutput   = 6
	typedOutput  = 40 // of the user's own command
)

// slowCall is how long a call must take for its line to say how long.
const slowCall = 2 * time.Second

// callBlock draws a tool call, which changes as it goes through the gate.
type callBlock struct {
	*transcript.Call
	block *block
	index int // of the block

	executing    bool
	liveOutput   string      // the end of what it has printed so far
	planOutdated bool        // a later call has set another plan
	diff         *inlineDiff // nil until its Changes show something
}

func newCallBlock(call *transcript.Call) *callBlock {
	c := &callBlock{Call: call}
	c.block = &block{kind: foldable, draw: c.draw, tight: true}
	return c
}

// failedCheckBlock draws a check as a call that failed.
func failedCheckBlock(check journal.Check) *block {
	c := newCallBlock(&transcript.Call{
		Action: &journal.Action{Tool: "check", Subject: label.Check(check), Command: check.Kind == "command"},
		Result: &journal.Result{Outcome: journal.Errored, Note: "failed", Output: check.Detail},
	})
	c.refresh()
	return c.block
}

// refresh brings the block up to date with the call.
func (c *callBlock) refresh() {
	text := ""
	if c.edited() {
		text = c.Diff
	} else if c.Result != nil {
		text = c.Result.Output
	}
	c.block.setText(c.Subject(), text)
}

func (c *callBlock) isCommand() bool {
	return c.Action != nil && c.Action.Command
}

func (c *callBlock) edited() bool {
	return c.Diff != "" && c.Result != nil && c.Result.Outcome == journal.OK
}

func (c *callBlock) draw(p painter) []string {
	width, tool := p.width-len(indent), c.Name
	if c.Typed {
		tool = "you ran"
	} else if c.Action != nil {
		tool = c.Action.Tool
	}
	title, note := c.mark(p)+" "+p.theme.Muted.Render(cells.Line(tool))+"  ", cells.Cut(c.note(), width/3)
	if c.diff != nil {
		note = cells.Cut(label.Beside(label.ChangesSize(c.Changes), note), width*2/3)
	}
	note = p.theme.Muted.Render(note)
	line := label.Spread(title+cells.Line(c.Subject()), note, width)
	p = p.narrower()
	var whole []string
	if p.expanded && (strings.Contains(c.Subject(), "\n") || !strings.Contains(line, cells.Line(c.Subject()))) {
		line, whole = label.Spread(title, note, width), c.wholeSubject(p)
	}
	return marked(indent, slices.Concat([]string{line}, marked(indent, slices.Concat(whole, c.remarks(p), c.output(p), c.diff.rows(p)))))
}

func (c *callBlock) wholeSubject(p painter) []string {
	subject := cells.Clean(c.Subject())
	if c.isCommand() {
		subject = markdown.Highlight(p.theme, subject, "bash")
	}
	return cells.Break(subject, p.width-len(indent))
}

func (c *callBlock) mark(p painter) string {
	switch {
	case c.Result == nil && c.executing:
		return p.spinner(c.Started)
	case c.Result == nil:
		return p.theme.Accent.Render("○")
	case c.Result.Outcome == journal.OK:
		return p.theme.Success.Render("✓")
	case c.Result.Outcome == journal.Errored, c.Result.Outcome == journal.Invalid:
		return p.theme.Danger.Render("✗")
	default:
		return p.theme.Warning.Render("⊘")
	}
}

func (c *callBlock) note() string {
	switch {
	case c.Result == nil && c.executing:
		return "running · " + label.Clock(time.Since(c.Started))
	case c.Result == nil:
		return ""
	case c.Result.Outcome == journal.Refused:
		return "refused"
	case c.Result.Outcome != journal.Unknown && !c.Started.IsZero() && c.Ended.Sub(c.Started) >= slowCall:
		return strings.TrimPrefix(cells.Line(c.Result.Note)+" · "+label.Clock(c.Ended.Sub(c.Started)), " · ")
	default:
		return cells.Line(c.Result.Note)
	}
}

// remarks is why the model made the call, and what reins and the user did about it.
func (c *callBlock) remarks(p painter) (lines []string) {
	if c.Reason != "" {
		lines = p.prose("why: "+c.Reason, p.theme.Muted)
	}
	if c.Repairs != "" {
		lines = append(lines, p.prose("mended: "+c.Repairs, p.theme.Muted)...)
	}
	if c.Result != nil && c.Result.Outcome == journal.Refused {
		lines = append(lines, p.prose(c.Result.Note, p.theme.Warning)...)
	}
	if c.Decision != nil && c.Decision.Reason != "" {
		lines = append(lines, p.prose("you said: "+c.Decision.Reason, p.theme.Muted)...)
	}
	return lines
}

// output is what shows under the call: a diff, a plan, or what it printed.
func (c *callBlock) output(p painter) []string {
	switch {
	case c.edited():
		page := diffview.NewPage(p.theme, p.width-len(indent))
		page.AddDiff(c.Subject(), strings.ReplaceAll(c.Diff, "\r\n", "\n"))
		hidden := p.hidden(page.Len(), foldedDiff)
		return append(page.Rows(0, page.Len()-hidden), p.more(hidden)...)
	case c.Result != nil && len(c.Result.Plan) > 0 && (p.expanded || !c.planOutdated):
		return checklist(p, c.Result.Plan)
	}
	lines := c.printed(p.narrower())
	for i, line := range lines {
		lines[i] = p.theme.Faint.Render("│ ") + line
	}
	return lines
}

// printed is folded to the end of a command's output, where failures are, to the start of an error, or else to nothing.
func (c *callBlock) printed(p painter) []string {
	rows := func(text string, layOut func(string, int) []string) []string {
		return layOut(cells.Clean(strings.TrimRight(text, "\n")), p.width-len(indent))
	}
	if c.Result == nil {
		if strings.TrimSpace(c.liveOutput) == "" || !c.executing {
			return nil
		}
		lines := rows(c.liveOutput, cells.Break)
		return painted(lines[p.hidden(len(lines), liveOutput):], p.theme.Muted)
	}
	switch outcome, output := c.Result.Outcome, c.Result.Output; {
	case c.Typed:
		return p.tail(rows(output, cells.Break), typedOutput, lipgloss.NewStyle())
	case !p.expanded && outcome != journal.Errored && outcome != journal.Invalid && (outcome != journal.OK || !c.isCommand()):
		return nil
	case c.isCommand(), outcome == journal.OK:
		return p.tail(rows(output, cells.Break), foldedOutput, p.theme.Muted)
	default:
		return p.head(rows(output, cells.Wrap), foldedOutput, p.theme.Muted)
	}
}
