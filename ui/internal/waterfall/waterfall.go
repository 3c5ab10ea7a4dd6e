// Package waterfall draws a task's trace, and one of its rounds, as text.
//
// Time runs from left to right, and each step begins where the last ended. Every kind of time has a stroke
// of its own, so nothing depends on colour. Start at Draw; Round is apart from the rest.
package waterfall

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

const (
	minWidth, maxWidth = 40, 120
	timeWidth          = 6
	// waitShare is the most of the axis that one wait takes, as a part of the work: an approval may wait all night.
	waitShare = 4
)

// page is a waterfall as far as it is drawn.
type page struct {
	theme                      *themes.Theme
	width, gutter, words, axis int // in cells
	longestWait, span, at      time.Duration
	round                      int // the last that was numbered
	text                       strings.Builder
}

// Draw returns the whole waterfall. Unless all is set, it folds the middle of a long task and the moves within a round.
func Draw(theme *themes.Theme, width int, task journal.Summary, steps []engine.TraceStep, all bool) string {
	p := &page{theme: theme, width: min(max(width, minWidth), maxWidth), gutter: len(fmt.Sprint(task.Spent.Rounds)) + 1}
	p.axis = p.width * 3 / 10
	p.words = p.width - p.gutter - p.axis - timeWidth - 4
	total := tallyOf(steps)
	p.longestWait = (total.times[reading] + total.times[writing] + total.times[working]) / waitShare
	for _, step := range steps {
		p.span += p.drawn(timesOf(step)).sum()
	}
	p.heading(task)
	folded := false
	for _, band := range bands(steps, task.Spent.Rounds, all) {
		if band.folded {
			p.band(band.steps)
			folded = true
			continue
		}
		for _, step := range band.steps {
			p.step(step, all)
		}
	}
	p.totals(total)
	if folded {
		p.line("")
		p.prose("", slowest(steps), theme.Muted)
		p.prose("", "--all shows every round, and --round N what the model saw in one.", theme.Muted)
	}
	return p.text.String()
}

func (p *page) heading(task journal.Summary) {
	p.line(lipgloss.NewStyle().Bold(true).Render(cells.Cut(cells.Line(task.Goal), p.width)))
	facts := []string{label.State(p.theme, task.State)}
	for _, fact := range []string{task.Model, task.Mode, label.Plural(task.Spent.Rounds, "round"), task.Started.Local().Format("2 Jan 2006 15:04")} {
		if fact != "" {
			facts = append(facts, p.theme.Muted.Render(cells.Line(fact)))
		}
	}
	p.prose("", label.Join(p.theme, facts...), lipgloss.NewStyle())
	p.prose("", fmt.Sprintf("task %s · session %s", task.Task, task.Session), p.theme.Muted)
	p.line("")
}

func (p *page) line(text string) {
	p.text.WriteString(strings.TrimRight(text, " ") + "\n")
}

// prose wraps a text after a lead.
func (p *page) prose(lead, text string, style lipgloss.Style) {
	for _, line := range cells.Wrap(text, p.width-cells.Width(lead)) {
		p.line(lead + style.Render(line))
		lead = strings.Repeat(" ", cells.Width(lead))
	}
}

// number is the gutter, with a round's number the first time that it comes.
func (p *page) number(round int) string {
	if round == p.round {
		return strings.Repeat(" ", p.gutter+1)
	}
	p.round = round
	return p.theme.Muted.Render(fmt.Sprintf("%*d ", p.gutter, round))
}

// row draws something that took time.
func (p *page) row(round int, words string, took time.Duration, drawn times) {
	p.line(p.number(round) + cells.Pad(words, p.words) + "  " + p.bar(drawn) + " " + p.theme.Muted.Render(fmt.Sprintf("%*s", timeWidth, duration(took))))
}

// remark is a line under a row.
func (p *page) remark(text string, style lipgloss.Style) {
	p.prose(strings.Repeat(" ", p.gutter+3), cells.Line(text), style)
}
