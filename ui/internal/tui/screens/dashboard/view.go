package dashboard

import (
	"slices"
	"strings"
	"unicode"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets"
)

const (
	wide        = 150 // from this width, the details are beside the table
	wideDetails = 64  // details this wide leave any more room to the table, up to two thirds
	minRows     = 4   // of the table, with its heading, when the details are below it
)

// View returns height lines.
func (m *Model) View(width, height int) []string {
	const name = "Tasks"
	footer := m.footer(width)
	footer = footer[max(0, len(footer)-(height-3)):]
	room := height - 2 - len(footer)
	title := label.Spread(widgets.Title(m.theme, name), cells.Cut(m.table.tally(), width-len(name)-2), width)
	return slices.Concat([]string{title, ""}, widgets.Fit(m.body(width, room), room), footer)
}

func (m *Model) body(width, height int) []string {
	details := func(width, height int) []string {
		return m.details.view(m.Selected(), m.answerer.view(width, height, m.mode == browsing), width, height)
	}
	switch {
	case m.table.rows.Len() == 0:
		return []string{m.theme.Muted.Render(m.table.whyEmpty())}
	case m.zoomed:
		return details(width, height)
	case width >= wide:
		room := width - widgets.DividerWidth
		right := min(room*2/5, max(wideDetails, room/3))
		return widgets.Split(m.theme, m.table.view(room-right, height), room-right, details(right, height))
	}
	rows := min(m.table.rows.Len()+1, max(minRows, (height-1)/2), height)
	if needed := m.answerer.height(width, height); needed > 0 { // an approval may need more than its half
		const heading = 2
		rows = min(rows, max(minRows, height-1-heading-needed))
	}
	rule := m.theme.Faint.Render(strings.Repeat("─", width))
	below := details(width, max(0, height-rows-1))
	if rows+1 >= height {
		return m.table.view(width, rows)
	}
	return slices.Concat(m.table.view(width, rows), []string{rule}, below)
}

func (m *Model) footer(width int) []string {
	lines := []string{""}
	if text := []rune(cells.Line(m.status.Text)); len(text) > 0 {
		text[0] = unicode.ToUpper(text[0])
		sentence := widgets.Status{Text: string(text), Failed: m.status.Failed}
		lines = append(lines, sentence.View(m.theme, width)...)
	}
	switch {
	case m.mode == filtering:
		m.table.filter.SetWidth(width)
		return slices.Concat(lines, m.table.filter.View(true), []string{label.Hints(m.theme, openKey.Hint("done"), backKey.Hint("clear"))})
	case m.mode == composing:
		return append(lines, m.composer.view(width)...)
	case m.mode == replying:
		return append(lines, m.reply.view(width)...)
	case m.cancelling != "":
		return append(lines, label.Hints(m.theme, cancelKey.Hint("again to cancel this task for good")))
	}
	hints := append(taskHints(m.host, m.Selected()), startKey.Hint("start"), worktreeKey.Hint("worktree"))
	if len(m.table.all) > 0 {
		hints = append(hints, filterKey.Hint("filter"), zoomKey.Hint("details"), moves.Hint("select"))
	}
	leave := backKey.Hint("back")
	if m.host.Alone && !m.zoomed && m.table.filter.Empty() {
		leave = quitKey.Hint("quit")
	}
	right := label.Hints(m.theme, helpKey.Hint("keys"), leave)
	return append(lines, label.Spread(widgets.Hints(m.theme, width-2-cells.Width(right), hints...), right, width))
}

func taskHints(host Host, task journal.Summary) (hints []string) {
	switch {
	case task.Task == "":
		return nil
	case task.State.Active():
		return []string{openKey.Hint("open"), messageKey.Hint("message"), pauseKey.Hint("pause"), cancelKey.Hint("cancel")}
	case task.State == journal.Paused:
		hints = []string{pauseKey.Hint("resume"), cancelKey.Hint("cancel")}
	}
	if host.Worktrees.Holds(task.Workspace) {
		hints = append(hints, applyKey.Hint("review, apply"), discardKey.Hint("discard"))
	}
	return append([]string{openKey.Hint("open"), messageKey.Hint("message")}, hints...)
}
