package chat

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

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

// worthTiming is how long a call must take for its line to say how long.
const worthTiming = 2 * time.Second

// call is a tool call's line, which changes as the call goes through the gate.
type call struct {
	entry                 *entry
	index                 int // of the entry
	action                journal.Action
	repairs, diff, reason string
	why                   string // the model's reason for it, under --explain
	typed                 bool   // the user made it
	outdated              bool   // a later call has set another plan

	started time.Time
	running bool
	live    string // the end of what it has printed so far
	result  *journal.Result
	took    time.Duration
	changes *inlineDiff // nil unless it has changed files, and is no file tool
}

func newCall(action journal.Action) *call {
	c := &call{action: action}
	c.entry = &entry{kind: foldable, draw: c.draw, tight: true}
	return c
}

func (c *call) changed() {
	e := c.entry
	e.title, e.text, e.lines, e.haystack = c.action.Subject, "", nil, ""
	if c.edited() {
		e.text = c.diff
	} else if c.result != nil {
		e.text = c.result.Output
	}
}

func (c *call) edited() bool {
	return c.diff != "" && c.result != nil && c.result.Outcome == journal.OK
}

func (c *call) draw(l look) []string {
	width, tool := l.width-len(indent), cells.Line(c.action.Tool)
	if c.typed {
		tool = "you ran"
	}
	title, note := c.mark(l)+" "+l.theme.Muted.Render(tool)+"  ", cells.Cut(c.note(), width/3)
	if c.changes != nil {
		note = cells.Cut(label.Beside(c.changes.set.Summary(), note), width*2/3)
	}
	note = l.theme.Muted.Render(note)
	line := label.Spread(title+cells.Line(c.action.Subject), note, width)
	l = l.narrower()
	var whole []string
	if l.detail && (strings.Contains(c.action.Subject, "\n") || !strings.Contains(line, cells.Line(c.action.Subject))) {
		line, whole = label.Spread(title, note, width), c.wholeSubject(l)
	}
	return marked(indent, slices.Concat([]string{line}, marked(indent, slices.Concat(whole, c.remarks(l), c.output(l), c.changes.rows(l)))))
}

func (c *call) wholeSubject(l look) []string {
	subject := cells.Clean(c.action.Subject)
	if c.action.Command {
		subject = markdown.Highlight(l.theme, subject, "bash")
	}
	return cells.Break(subject, l.width-len(indent))
}

func (c *call) mark(l look) string {
	switch {
	case c.result == nil && c.running:
		return l.spinner(c.started)
	case c.result == nil:
		return l.theme.Accent.Render("○")
	case c.result.Outcome == journal.OK:
		return l.theme.Success.Render("✓")
	case c.result.Outcome == journal.Errored, c.result.Outcome == journal.Invalid:
		return l.theme.Danger.Render("✗")
	default:
		return l.theme.Warning.Render("⊘")
	}
}

func (c *call) note() string {
	switch {
	case c.result == nil && c.running:
		return "running · " + label.Clock(time.Since(c.started))
	case c.result == nil:
		return ""
	case c.result.Outcome == journal.Refused:
		return "refused"
	case c.result.Outcome != journal.Unknown && !c.started.IsZero() && c.took >= worthTiming:
		return strings.TrimPrefix(cells.Line(c.result.Note)+" · "+label.Clock(c.took), " · ")
	default:
		return cells.Line(c.result.Note)
	}
}

// remarks is why the model made the call, and what reins and the user did about it.
func (c *call) remarks(l look) (lines []string) {
	if c.why != "" {
		lines = l.prose("why: "+c.why, l.theme.Muted)
	}
	if c.repairs != "" {
		lines = append(lines, l.prose("mended: "+c.repairs, l.theme.Muted)...)
	}
	if c.result != nil && c.result.Outcome == journal.Refused {
		lines = append(lines, l.prose(c.result.Note, l.theme.Warning)...)
	}
	if c.reason != "" {
		lines = append(lines, l.prose("you said: "+c.reason, l.theme.Muted)...)
	}
	return lines
}

// output is what shows under the call: a diff, a plan, or what it printed.
func (c *call) output(l look) []string {
	switch {
	case c.edited():
		page := diffview.NewPage(l.theme, l.width-len(indent))
		page.AddDiff(c.action.Subject, strings.ReplaceAll(c.diff, "\r\n", "\n"))
		hidden := l.folds(page.Len(), foldedDiff)
		return append(page.Rows(0, page.Len()-hidden), l.more(hidden)...)
	case c.result != nil && len(c.result.Plan) > 0 && (l.detail || !c.outdated):
		return checklist(l, c.result.Plan)
	}
	lines := c.printed(l.narrower())
	for i, line := range lines {
		lines[i] = l.theme.Faint.Render("│ ") + line
	}
	return lines
}

// printed is folded to the end of a command's output, where failures are, to the start of an error, or else to nothing.
func (c *call) printed(l look) []string {
	rows := func(text string, layOut func(string, int) []string) []string {
		return layOut(cells.Clean(strings.TrimRight(text, "\n")), l.width-len(indent))
	}
	if c.result == nil {
		if strings.TrimSpace(c.live) == "" || !c.running {
			return nil
		}
		lines := rows(c.live, cells.Break)
		return painted(lines[l.folds(len(lines), liveOutput):], l.theme.Muted)
	}
	switch outcome, output := c.result.Outcome, c.result.Output; {
	case c.typed:
		return l.end(rows(output, cells.Break), typedOutput, lipgloss.NewStyle())
	case !l.detail && outcome != journal.Errored && outcome != journal.Invalid && (outcome != journal.OK || !c.action.Command):
		return nil
	case c.action.Command, outcome == journal.OK:
		return l.end(rows(output, cells.Break), foldedOutput, l.theme.Muted)
	default:
		return l.head(rows(output, cells.Wrap), foldedOutput, l.theme.Muted)
	}
}
