package chat

import (
	"slices"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// foldedOutput is how many lines of a command's output, or of an error, show until details are on.
const foldedOutput = 4

// call is a tool call's line, which changes as the call goes through the gate.
type call struct {
	entry   *entry
	action  journal.Action
	repairs string
	result  *journal.Result
}

func (c *call) draw(l look) []string {
	width, note := l.width-len(indent), ""
	if c.result != nil && c.result.Outcome == journal.Refused {
		note = l.theme.Muted.Render("refused")
	} else if c.result != nil {
		note = l.theme.Muted.Render(cells.Cut(cells.Line(c.result.Note), width/3))
	}
	title := c.mark(l) + " " + l.theme.Muted.Render(cells.Line(c.action.Tool)) + "  " + cells.Line(c.action.Subject)
	below := slices.Concat(c.remarks(l.narrower()), c.output(l, width-len(indent)))
	return marked(indent, slices.Concat([]string{label.Spread(title, note, width)}, marked(indent, below)))
}

// remarks is what reins did about the call, and the plan that it set.
func (c *call) remarks(l look) (lines []string) {
	if c.repairs != "" {
		lines = l.prose("mended: "+c.repairs, l.theme.Muted)
	}
	if c.result == nil {
		return lines
	}
	if c.result.Outcome == journal.Refused {
		lines = append(lines, l.prose(c.result.Note, l.theme.Warning)...)
	}
	for _, item := range c.result.Plan {
		box := map[bool]string{false: "[ ] ", true: "[x] "}[item.Done]
		lines = append(lines, l.prose(box+item.Text, l.theme.Muted)...)
	}
	return lines
}

func (c *call) mark(l look) string {
	if c.result == nil {
		return l.theme.Accent.Render("○")
	}
	switch c.result.Outcome {
	case journal.OK:
		return l.theme.Success.Render("✓")
	case journal.Errored, journal.Invalid:
		return l.theme.Danger.Render("✗")
	default:
		return l.theme.Warning.Render("⊘")
	}
}

// output is what shows under the call: the end of a command's output, where failures are, or the start of an error.
func (c *call) output(l look, width int) []string {
	if c.result == nil {
		return nil
	}
	outcome := c.result.Outcome
	if telling := outcome == journal.Errored || outcome == journal.Invalid || outcome == journal.OK && c.action.Command; !telling && !l.detail {
		return nil
	}
	layOut := cells.Wrap
	if c.action.Command {
		layOut = cells.Break
	}
	lines := layOut(cells.Clean(strings.TrimRight(c.result.Output, "\n")), width)
	for i, line := range lines {
		lines[i] = l.theme.Muted.Render(line)
	}
	switch hidden := len(lines) - foldedOutput; {
	case l.detail || hidden <= 1:
		return lines
	case c.action.Command:
		return slices.Concat([]string{l.more(hidden)}, lines[hidden:])
	default:
		return append(lines[:foldedOutput], l.more(hidden))
	}
}
