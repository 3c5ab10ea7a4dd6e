package dashboard

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
)

const (
	wide      = 150 // from this width, the pane is beside the table
	easyPane  = 64  // a pane this wide leaves any more room to the table, up to two thirds
	leastRows = 4   // of the table, with its heading, when the pane is below it
)

// View returns height lines.
func (m *Model) View(width, height int) []string {
	footer := m.footer(width)
	footer = footer[max(0, len(footer)-(height-3)):]
	room := height - 2 - len(footer)
	body := m.body(width, room)
	const name = "Tasks"
	title := label.Spread(m.theme.Accent.Bold(true).Render(name), cells.Cut(m.tally(), width-len(name)-2), width)
	return slices.Concat([]string{title, ""}, body, make([]string, room-len(body)), footer)
}

func (m *Model) body(width, height int) []string {
	switch {
	case len(m.table.rows) == 0:
		return []string{m.theme.Muted.Render(m.whenEmpty())}
	case m.zoomed:
		return m.pane(width, height)
	case width >= wide:
		return m.sideBySide(width, height)
	}
	rows := min(len(m.table.rows)+1, max(leastRows, (height-1)/2), height)
	if m.question != nil { // it may need more than its half
		const heading = 2
		needed := len(m.question.prompt.View(width, height, "")) + heading
		rows = min(rows, max(leastRows, height-1-needed))
	}
	lines := m.table.view(width, rows)
	if room := height - rows - 1; room > 0 {
		return slices.Concat(lines, []string{m.theme.Faint.Render(strings.Repeat("─", width))}, m.pane(width, room))
	}
	if m.question != nil {
		m.question.whole = false
	}
	return lines
}

func (m *Model) sideBySide(width, height int) []string {
	rule := m.theme.Faint.Render("  │  ")
	room := width - cells.Width(rule)
	left := room - min(room*2/5, max(easyPane, room/3))
	lines, pane := m.table.view(left, height), m.pane(width-left-cells.Width(rule), height)
	pane = append(pane, make([]string, height-len(pane))...)
	for i := range lines {
		lines[i] = cells.Pad(lines[i], left) + rule + pane[i]
	}
	return lines
}

func (m *Model) whenEmpty() string {
	switch {
	case !m.loaded:
		return ""
	case len(m.tasks) == 0:
		return "No tasks yet."
	default:
		return "No task matches."
	}
}

func (m *Model) tally() string {
	count := label.Plural(len(m.tasks), "task")
	switch {
	case len(m.tasks) == 0:
		return ""
	case !m.filter.Empty():
		count = fmt.Sprintf("%d of %d match “%s”", len(m.table.rows), len(m.tasks), cells.Cut(cells.Line(m.filter.Value()), 20))
	case len(m.tasks) == mostTasks:
		count = "the latest " + count
	}
	parts := []string{label.Tally(m.theme, m.tasks), m.theme.Muted.Render(count)}
	return label.Join(m.theme, slices.DeleteFunc(parts, func(part string) bool { return part == "" })...)
}

func (m *Model) footer(width int) []string {
	lines := []string{""}
	if status := []rune(cells.Line(m.status)); len(status) > 0 {
		if status[0] = unicode.ToUpper(status[0]); m.failed {
			lines = append(lines, cells.Wrap(m.theme.Danger.Render("✗ "+string(status)), width)...)
		} else {
			lines = append(lines, cells.Wrap(string(status), width)...)
		}
	}
	switch m.mode {
	case filtering:
		m.filter.SetWidth(width)
		return slices.Concat(lines, m.filter.View(true), []string{label.Hints(m.theme, openKey.Hint("done"), backKey.Hint("clear"))})
	case composing:
		return append(lines, m.composer(width)...)
	}
	if m.cancelling != "" {
		return append(lines, label.Hints(m.theme, cancelKey.Hint("again to cancel this task for good")))
	}
	return append(lines, m.hints(width))
}

func (m *Model) composer(width int) []string {
	where, other := "New task in ", "use a worktree"
	if m.isolated {
		where, other = "New task in a worktree of ", "no worktree"
	}
	m.draft.SetWidth(width)
	lines := []string{m.theme.Accent.Render(where) + label.End(label.Folder(m.host.Workspace), width-len(where))}
	if refused := m.draft.Refused(); refused != "" {
		lines = append(lines, cells.Wrap(m.theme.Danger.Render("✗ "+refused), width)...)
	}
	return slices.Concat(lines, m.draft.View(true), []string{label.Hints(m.theme, openKey.Hint("start"), zoomKey.Hint(other), backKey.Hint("back"))})
}

// hints drops its last ones first as the window narrows.
func (m *Model) hints(width int) string {
	task := m.Selected()
	hints := slices.Concat(m.actions(task), []string{startKey.Hint("start"), worktreeKey.Hint("worktree")})
	if len(m.tasks) > 0 {
		hints = append(hints, filterKey.Hint("filter"), zoomKey.Hint("details"), keys.Both(upKey, downKey, "select"))
	}
	leave := backKey.Hint("back")
	if m.host.Alone && !m.zoomed && m.filter.Empty() {
		leave = quitKey.Hint("quit")
	}
	right := label.Hints(m.theme, helpKey.Hint("keys"), leave)
	for len(hints) > 0 && cells.Width(label.Hints(m.theme, hints...)+"  "+right) > width {
		hints = hints[:len(hints)-1]
	}
	return label.Spread(label.Hints(m.theme, hints...), right, width)
}

func (m *Model) actions(task journal.Summary) (hints []string) {
	switch {
	case task.Task == "":
		return nil
	case m.elsewhere(task):
		return []string{openKey.Hint("watch")}
	case task.State.Active():
		return []string{openKey.Hint("open"), pauseKey.Hint("pause"), cancelKey.Hint("cancel")}
	case task.State == journal.Paused:
		hints = []string{pauseKey.Hint("resume"), cancelKey.Hint("cancel")}
	}
	if m.host.Worktrees.Holds(task.Workspace) {
		hints = append(hints, applyKey.Hint("review, apply"), discardKey.Hint("discard"))
	}
	return append([]string{openKey.Hint("open")}, hints...)
}
