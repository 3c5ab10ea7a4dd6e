package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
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

// details is the pane about the selected task: its heading, plan, tokens, guards and timeline.
type details struct {
	theme    *themes.Theme
	host     Host
	markdown *markdown.Renderer
	log      *taskLog // of the selected task
	reading  bool     // events are being read
}

// follow reads the task's new events, one read at a time, and then calls done. It returns nil if there is nothing to do now.
func (d *details) follow(task journal.Summary, done func(error) tea.Cmd) tea.Cmd {
	if d.log.task != task.Task {
		d.log = &taskLog{task: task.Task}
	}
	s := d.log
	if task.Task == "" || d.reading || s.upTo.Equal(task.Updated) {
		return nil
	}
	d.reading = true
	skip := s.read
	return screen.After(func() ([]journal.Event, error) {
		events, _, err := d.host.History.Events(task.Session, skip)
		return events, err
	}, func(events []journal.Event, err error) tea.Cmd {
		d.reading, s.upTo = false, task.Updated
		s.apply(events)
		return done(err)
	})
}

// section is one part of the details. It draws as much of itself as it has lines for.
type section struct {
	name  string
	lines int
	draw  func(width, lines int) []string
}

// view returns at most height lines. The lines of an open approval have the first claim on them.
func (d *details) view(task journal.Summary, question []string, width, height int) []string {
	lines := d.heading(task, width)
	if question != nil {
		lines = lines[:min(len(lines), height-len(question))]
		if len(lines)+len(question)+1 < height && height >= roomy {
			lines = append(lines, "")
		}
		lines = append(lines, question...)
	}
	lines = append(lines, d.sections(task.Started, width, height-len(lines), height >= roomy)...)
	return lines[:min(len(lines), height)]
}

func (d *details) heading(task journal.Summary, width int) []string {
	facts := []string{label.End(widgets.Place(d.host.Worktrees, task.Workspace), width/2), cells.Line(cmp.Or(task.Model, "no model"))}
	if task.Window > 0 {
		facts = append(facts, fmt.Sprintf("context %d%%", 100*task.Context/task.Window))
	}
	if task.Spent.Cost > 0 {
		facts = append(facts, "cost "+label.Cost(task.Spent.Cost))
	}
	lines := []string{
		label.Spread(d.theme.Accent.Render(goal(task)), state(d.theme, task), width),
		d.theme.Muted.Render(strings.Join(append(facts, "began "+label.Age(task.Started)), " · ")),
	}
	for _, warning := range warnings(task) {
		lines = append(lines, d.theme.Warning.Render("! "+cells.Line(warning)))
	}
	if task.State == journal.Paused && d.log.ending != "" {
		why := cells.Wrap(d.theme.Warning.Render("Paused: ")+cells.Line(clip(d.log.ending)), width)
		if len(why) > reasonRows {
			why = append(why[:reasonRows-1], cells.Cut(why[reasonRows-1]+" "+why[reasonRows], width))
		}
		lines = append(lines, why...)
	}
	if task.LastError != "" {
		lines = append(lines, d.theme.Danger.Render("Last error: ")+cells.Line(task.LastError))
	}
	return lines
}

// sections shares the room out a line at a time, so that each section gets some.
func (d *details) sections(began time.Time, width, room int, spaced bool) (lines []string) {
	s, chart, gap := d.log, 1, 0
	if spaced {
		chart, gap = chartRows, 1
	}
	all := slices.DeleteFunc([]section{
		{"plan", len(s.plan), d.plan},
		{"tokens", min(len(s.tokens), 1) * chart, d.chart},
		{"guards", len(s.guards), func(width, lines int) []string { return d.logLines(s.guards, began, width, lines) }},
		{"timeline", len(s.timeline), func(width, lines int) []string { return d.logLines(s.timeline, began, width, lines) }},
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
			lines = append(lines, d.theme.Muted.Render(cells.Pad(section.name, gutter))+line)
			section.name = ""
		}
	}
	return lines
}

// plan starts at the step under way, if it cannot show all.
func (d *details) plan(width, lines int) (rows []string) {
	items, done := d.log.plan, 0
	for _, item := range items {
		if item.Done {
			done++
		}
	}
	next := slices.IndexFunc(items, func(item journal.PlanItem) bool { return !item.Done })
	first := min(max(0, next), len(items)-lines)
	for _, item := range items[first : first+lines] {
		if text := cells.Line(item.Text); item.Done {
			rows = append(rows, d.theme.Success.Render("✓ ")+d.theme.Muted.Render(text))
		} else {
			rows = append(rows, "○ "+text)
		}
	}
	rows[0] = label.Spread(rows[0], d.theme.Muted.Render(fmt.Sprintf("%d of %d done", done, len(items))), width)
	return rows
}

// chart has a bar for each of the latest rounds.
func (d *details) chart(width, lines int) []string {
	const legendWidth, steps = 22, 8
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	rounds := d.log.tokens[max(0, len(d.log.tokens)-max(steps, width-legendWidth)):]
	most := max(1, slices.Max(rounds))
	rows := make([]string, lines)
	for row := range rows {
		bars := make([]rune, len(rounds))
		for i, tokens := range rounds {
			height := (tokens*lines*steps + most - 1) / most
			bars[i] = blocks[max(0, min(height-(lines-1-row)*steps, steps))]
		}
		rows[row] = d.theme.Accent.Render(string(bars))
	}
	rows[0] += d.theme.Muted.Render("  by round, peak " + label.Count(most))
	return rows
}

// logLines shows the latest ones, each with its time since the task began.
func (d *details) logLines(all []logLine, began time.Time, width, lines int) (rows []string) {
	for _, at := range all[len(all)-lines:] {
		style := d.theme.Muted
		switch at.mark {
		case markAnswer:
			at.text = strings.Join(strings.Fields(cells.Clean(strings.Join(d.markdown.Render(at.text, maxText), " "))), " ")
		case markOK:
			style = d.theme.Success
		case markFailed:
			style = d.theme.Danger
		case markGuard:
			style = d.theme.Warning
		}
		note := cells.Cut(cells.Line(at.note), width/2)
		when := d.theme.Muted.Render(strings.TrimSpace(fmt.Sprintf("%s %5s", note, elapsed(at.at.Sub(began)))))
		rows = append(rows, label.Spread(style.Render(string(at.mark))+" "+cells.Line(at.text), when, width))
	}
	return rows
}

func elapsed(d time.Duration) string {
	if d >= 100*time.Minute {
		return short(d)
	}
	return fmt.Sprintf("%d:%02d", int(max(0, d.Minutes())), int(max(0, d.Seconds()))%60)
}
