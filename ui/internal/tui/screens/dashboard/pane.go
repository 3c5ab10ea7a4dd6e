package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

const (
	gutter    = 10 // for the sections' names
	chartRows = 3
	// reasonRows is for why a task has paused. A server's error gives its cause last.
	reasonRows = 3
	// roomy is the height from which the pane has gaps, and a taller chart.
	roomy = 18
)

// section is one part of the details. It draws as much of itself as it has lines for.
type section struct {
	name  string
	lines int
	draw  func(width, lines int) []string
}

// pane returns at most height lines about the selected task. A question has the first claim on them.
func (m *Model) pane(width, height int) []string {
	task := m.Selected()
	if task.Task == "" || m.story == nil {
		return nil
	}
	lines := m.heading(task, width)
	if m.question != nil {
		question := m.questionLines(width, height)
		lines = lines[:min(len(lines), height-len(question))]
		if len(lines)+len(question)+1 < height && height >= roomy {
			lines = append(lines, "")
		}
		lines = append(lines, question...)
	}
	lines = append(lines, m.sections(width, height-len(lines), height >= roomy)...)
	return lines[:min(len(lines), height)]
}

func (m *Model) heading(task journal.Summary, width int) []string {
	facts := []string{label.End(m.place(task), width/2), cells.Line(cmp.Or(task.Model, "no model"))}
	if task.Window > 0 {
		facts = append(facts, fmt.Sprintf("context %d%%", 100*task.Context/task.Window))
	}
	if task.Spent.Cost > 0 {
		facts = append(facts, "cost "+label.Cost(task.Spent.Cost))
	}
	lines := []string{
		label.Spread(m.theme.Accent.Render(goal(task)), m.state(task), width),
		m.theme.Muted.Render(strings.Join(append(facts, "began "+label.Age(task.Started)), " · ")),
	}
	if m.elsewhere(task) {
		lines = append(lines, m.theme.Muted.Render("Runs in another terminal; read-only here"))
	}
	for _, worry := range worries(task) {
		lines = append(lines, m.theme.Warning.Render("! "+cells.Line(worry)))
	}
	if task.State == journal.Paused && m.story.ending != "" {
		why := cells.Wrap(m.theme.Warning.Render("Paused: ")+cells.Line(m.story.ending[:min(len(m.story.ending), longestText)]), width)
		if len(why) > reasonRows {
			why = append(why[:reasonRows-1], cells.Cut(why[reasonRows-1]+" "+why[reasonRows], width))
		}
		lines = append(lines, why...)
	}
	if task.LastError != "" {
		lines = append(lines, m.theme.Danger.Render("Last error: ")+cells.Line(task.LastError))
	}
	return lines
}

// sections deals the lines out one at a time, so that each section has some.
func (m *Model) sections(width, room int, spaced bool) (lines []string) {
	s, chart, gap := m.story, 1, 0
	if spaced {
		chart, gap = chartRows, 1
	}
	all := slices.DeleteFunc([]section{
		{"plan", len(s.plan), m.plan},
		{"tokens", min(len(s.tokens), 1) * chart, m.chart},
		{"guards", len(s.guards), func(width, lines int) []string { return m.moments(s.guards, width, lines) }},
		{"timeline", len(s.timeline), func(width, lines int) []string { return m.moments(s.timeline, width, lines) }},
	}, func(s section) bool { return s.lines == 0 })

	dealt := make([]int, len(all))
	left := room - gap*len(all)
	for range max(0, left) {
		for i := range slices.Backward(all) {
			if left > 0 && dealt[i] < all[i].lines {
				dealt[i], left = dealt[i]+1, left-1
			}
		}
	}
	for i, section := range all {
		if dealt[i] == 0 {
			continue
		}
		lines = append(lines, make([]string, gap)...)
		for _, line := range section.draw(width-gutter, dealt[i]) {
			lines = append(lines, m.theme.Muted.Render(cells.Pad(section.name, gutter))+line)
			section.name = ""
		}
	}
	return lines
}

// plan starts at the step under way, if it cannot show all.
func (m *Model) plan(width, lines int) (rows []string) {
	items, done := m.story.plan, 0
	for _, item := range items {
		if item.Done {
			done++
		}
	}
	next := slices.IndexFunc(items, func(item journal.PlanItem) bool { return !item.Done })
	first := min(max(0, next), len(items)-lines)
	for _, item := range items[first : first+lines] {
		if text := cells.Line(item.Text); item.Done {
			rows = append(rows, m.theme.Success.Render("✓ ")+m.theme.Muted.Render(text))
		} else {
			rows = append(rows, "○ "+text)
		}
	}
	rows[0] = label.Spread(rows[0], m.theme.Muted.Render(fmt.Sprintf("%d of %d done", done, len(items))), width)
	return rows
}

// chart has a bar for each of the latest rounds.
func (m *Model) chart(width, lines int) []string {
	const legendWidth, steps = 22, 8
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	rounds := m.story.tokens[max(0, len(m.story.tokens)-max(steps, width-legendWidth)):]
	most := max(1, slices.Max(rounds))
	rows := make([]string, lines)
	for row := range rows {
		bars := make([]rune, len(rounds))
		for i, tokens := range rounds {
			height := (tokens*lines*steps + most - 1) / most
			bars[i] = blocks[max(0, min(height-(lines-1-row)*steps, steps))]
		}
		rows[row] = m.theme.Accent.Render(string(bars))
	}
	rows[0] += m.theme.Muted.Render("  by round, peak " + label.Count(most))
	return rows
}

// moments shows the latest ones, each with its time since the task began.
func (m *Model) moments(all []moment, width, lines int) (rows []string) {
	for _, at := range all[len(all)-lines:] {
		style := m.theme.Muted
		switch at.mark {
		case answered:
			at.text = strings.Join(strings.Fields(cells.Clean(strings.Join(markdown.New(m.theme).Render(at.text, longestText), " "))), " ")
		case worked:
			style = m.theme.Success
		case wentBad:
			style = m.theme.Danger
		case guarded:
			style = m.theme.Warning
		}
		text, note := at.words()
		note = cells.Cut(cells.Line(note), width/2)
		when := m.theme.Muted.Render(strings.TrimSpace(fmt.Sprintf("%s %5s", note, elapsed(at.at.Sub(m.Selected().Started)))))
		rows = append(rows, label.Spread(style.Render(string(at.mark))+" "+cells.Line(text), when, width))
	}
	return rows
}

func elapsed(d time.Duration) string {
	if d >= 100*time.Minute {
		return short(d)
	}
	return fmt.Sprintf("%d:%02d", int(max(0, d.Minutes())), int(max(0, d.Seconds()))%60)
}
