// Package approval shows a call that waits for the user, and tells an answer from typing.
package approval

import (
	"cmp"
	"fmt"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/widgets/diffview"
	"agent/reins/ui/internal/tui/widgets/input"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

// Prompt is one question: the whole command or diff, scrolled if it is long.
type Prompt struct {
	Seq     int          // of the question's event
	Brief   bool         // a plan stands just above it, and is not shown again
	Focused bool         // by Tab: it takes keys whatever the input holds
	Box     *input.Model // open while the user writes a command or a reason

	theme   *themes.Theme
	asked   journal.Asked
	body    *diffview.Page // laid out for width
	drawnIn string         // the theme's name
	width   int
	top     int
	page    int

	offered bool   // the last view had room to say what "always" would allow
	writing Option // what Box is for
	edited  string // the command that the user would run instead
}

// New returns the prompt for a question.
func New(theme *themes.Theme, seq int, asked journal.Asked) *Prompt {
	return &Prompt{Seq: seq, theme: theme, asked: asked, body: diffview.NewPage(theme, 0)}
}

// Scroll moves by lines, and by pages.
func (p *Prompt) Scroll(lines, pages int) {
	p.top = max(0, min(p.top+lines+pages*p.page, p.body.Len()-p.page))
}

// View returns at most height lines, and three at the least. hints says which keys are in force.
func (p *Prompt) View(width, height int, hints string) []string {
	bar := p.theme.Warning.Render("┃ ")
	if p.Focused {
		bar = p.theme.Accent.Render("█ ")
	}
	width -= cells.Width(bar)
	if width != p.width || p.drawnIn != p.theme.Name {
		p.width, p.drawnIn, p.body = width, p.theme.Name, p.layOut(width)
	}
	offer := p.offer(width)
	if p.offered = offer != nil && len(offer) < height-2; !p.offered {
		offer = nil
	}
	p.page = max(1, height-2-len(offer))
	p.Scroll(0, 0)
	end := min(p.top+p.page, p.body.Len())

	lines := []string{label.Spread(p.theme.Warning.Bold(true).Render(p.question()), p.theme.Muted.Render(p.facts(width)), width)}
	lines = append(lines, p.body.Rows(p.top, p.page)...)
	lines = append(lines, label.Spread(hints, p.position(end), width))
	lines = append(lines, offer...)
	for i := range lines {
		lines[i] = bar + lines[i]
	}
	return lines
}

func (p *Prompt) question() string {
	switch {
	case p.IsPlan() && p.edited != "":
		return "Follow your plan?"
	case p.IsPlan():
		return "Follow this plan?"
	case p.edited != "":
		return "Run this instead?"
	case p.asked.Objection != "":
		return "Refused. Let it through?"
	case p.asked.Command:
		return "Run this command?"
	case p.asked.Diff != "":
		return "Make this change?"
	default:
		return fmt.Sprintf("Allow %s?", cells.Line(p.asked.Tool))
	}
}

// IsPlan reports whether it asks about a plan, and not a call.
func (p *Prompt) IsPlan() bool { return p.asked.IsPlan() }

func (p *Prompt) isWrite() bool { return p.asked.Effect == journal.Write }

func (p *Prompt) why() string {
	switch {
	case p.edited != "":
		return "edited by you"
	case p.asked.Why == "" && p.asked.Objection != "":
		return "a guard objects"
	case p.asked.Why == "" && p.isWrite():
		return "changes a file"
	}
	return strings.Join(strings.Fields(cells.Reveal(p.asked.Why)), " ")
}

func (p *Prompt) risk() string {
	switch {
	case !p.asked.Command:
		return cells.Line(p.asked.Effect)
	case p.asked.Sandboxed:
		return cells.Line(p.asked.Effect) + " · sandboxed"
	default:
		return cells.Line(p.asked.Effect) + " · not sandboxed"
	}
}

// whyFits reports whether the first line has room for it. If not, it opens the body.
func (p *Prompt) whyFits(width int) bool {
	return p.why() == "" || cells.Width(p.question()+"  "+p.why()+" · "+p.risk()) <= width
}

func (p *Prompt) facts(width int) string {
	if p.why() != "" && p.whyFits(width) {
		return strings.TrimSuffix(p.why()+" · "+p.risk(), " · ")
	}
	return p.risk()
}

func (p *Prompt) position(end int) string {
	if p.body.Len() <= p.page || p.Box != nil {
		return ""
	}
	how := FocusKey.Hint("to scroll")
	if p.Focused {
		how = keys.PairHint(UpKey, DownKey, "scroll")
	}
	return p.theme.Warning.Render(fmt.Sprintf("lines %d–%d of %d", p.top+1, end, p.body.Len())) + p.theme.Muted.Render(" · "+how)
}

func (p *Prompt) layOut(width int) *diffview.Page {
	page := diffview.NewPage(p.theme, width)
	switch {
	case !p.IsPlan():
		p.addCall(page, width)
	case !p.Brief || p.edited != "":
		page.Add(cells.Wrap(cells.Clean(p.subject()), width)...)
	}
	for i, later := range p.asked.Later {
		next := Prompt{theme: p.theme, asked: journal.Asked{Action: later.Action, Diff: later.Diff}}
		heading := fmt.Sprintf("Then, %d of %d: %s", i+2, len(p.asked.Later)+1, cells.Line(later.Tool))
		page.Add("", label.Spread(p.theme.Warning.Render(heading), p.theme.Muted.Render(next.facts(width)), width))
		next.addCall(page, width)
	}
	return page
}

func (p *Prompt) addCall(page *diffview.Page, width int) {
	var reasons []string
	if p.asked.Objection != "" && p.edited == "" {
		reasons = cells.Wrap(p.theme.Warning.Render(cells.Line(p.asked.Objection)), width)
	}
	if !p.whyFits(width) {
		reasons = append(reasons, cells.Wrap(p.theme.Muted.Render("Asks because: "+p.why()), width)...)
	}
	if gaps := p.asked.Uncovered; len(gaps) > 0 {
		reasons = append(reasons, p.theme.Muted.Render(label.Uncovered("Undo does not cover ", gaps, width)))
	}
	subject := cells.Reveal(cmp.Or(p.subject(), "."))
	if p.asked.Command { // a long one would push the reasons out of sight
		page.Add(reasons...)
		subject, reasons = markdown.Highlight(p.theme, subject, "bash"), nil
	}
	page.Add(append(p.withoutGaps(cells.Break(subject, width)), reasons...)...)
	page.AddDiff(p.asked.Subject, p.asked.Diff)
}

// withoutGaps counts each long run of blank rows, which could make a command seem to have ended.
func (p *Prompt) withoutGaps(rows []string) (kept []string) {
	const shortGap = 2
	for len(rows) > 0 {
		blank := 0
		for blank < len(rows) && strings.TrimSpace(cells.Clean(rows[blank])) == "" {
			blank++
		}
		if blank > shortGap {
			kept, rows = append(kept, p.theme.Warning.Render(fmt.Sprintf("⋮ %d blank lines", blank))), rows[blank:]
		} else {
			kept, rows = append(kept, rows[0]), rows[1:]
		}
	}
	return kept
}
