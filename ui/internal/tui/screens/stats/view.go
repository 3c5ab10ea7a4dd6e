package stats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets"
)

const (
	leastCard   = 14
	everyColumn = 90  // the width that a table needs
	twoColumns  = 170 // the width from which the days stand beside the models and tools
)

// View returns height lines, of which there must be 5 or more.
func (m *Model) View(width, height int) []string {
	if now := (layout{width, height, m.theme.Name}); now != m.laidOut {
		m.laidOut = now
		m.pager.SetLines(m.body(width, height), width, max(1, height-4))
	}
	return slices.Concat([]string{cells.Cut(m.header(width), width), ""}, m.pager.View(), []string{"", m.footer(width)})
}

func (m *Model) header(width int) string {
	period := fmt.Sprintf("last %d days", periods[m.shown.period])
	switch periods[m.shown.period] {
	case 1:
		period = "today"
	case allTime:
		period = "all time"
	}
	scope := "all folders"
	if m.shown.here {
		scope = label.End(label.Folder(m.host.Workspace), width/3)
	}
	title := widgets.Title(m.theme, "Stats") + "  " + label.Join(m.theme, period, scope, cmp.Or(cells.Line(m.shown.model), "all models"))
	scale := "a bar is a day"
	if days := m.bars(width).days; days > 1 {
		scale = fmt.Sprintf("a bar is %d days", days)
	}
	if len(m.report.Days) == 0 || cells.Width(title)+gap+len(scale) > width {
		return title
	}
	return label.Spread(title, m.theme.Muted.Render(scale), width)
}

// footer gives up the position first, and then hints, but never the way back.
func (m *Model) footer(width int) string {
	hints, position := []string{periodKey.Hint("period"), scopeKey.Hint("folder"), modelKey.Hint("model"), refreshKey.Hint("refresh")}, m.pager.Position()
	if position != "" {
		hints = slices.Insert(hints, 0, moves.Hint("scroll"))
	}
	back := "   " + label.Hints(m.theme, backKey.Hint("back"))
	line := strings.TrimLeft(widgets.Hints(m.theme, width-cells.Width(back), hints...)+back, " ")
	if cells.Width(line)+gap+cells.Width(position) > width {
		return line
	}
	return label.Spread(line, m.theme.Muted.Render(position), width)
}

func (m *Model) body(width, height int) []string {
	switch {
	case m.err != nil:
		return cells.Wrap(widgets.Error(m.theme, m.err.Error()), width)
	case m.counted.IsZero():
		return nil
	case len(m.report.Days) == 0:
		return cells.Wrap(m.theme.Muted.Render("Nothing to count here. Figures come once a task has asked a model."), width)
	}
	return append(m.cards(width, min(max(1, height/8-1), 5)), m.tables(width)...)
}

func cardsAcross(width int) (across, cardWidth int) {
	for _, across = range []int{5, 4, 3, 2, 1} {
		if cardWidth = (width+gap)/across - gap; cardWidth >= leastCard {
			break
		}
	}
	return across, max(1, cardWidth)
}

func (m *Model) bars(width int) bars {
	span := periods[m.shown.period]
	if span == allTime && len(m.report.Days) > 0 {
		span = daysBefore(m.report.Days[0].Name, m.counted) + 1
	}
	_, cardWidth := cardsAcross(width)
	return barsOf(m.report.Days, max(1, span), cardWidth, m.counted)
}

func (m *Model) cards(width, chartHeight int) (lines []string) {
	across, cardWidth := cardsAcross(width)
	bars := m.bars(width)
	for row := range slices.Chunk(cards, across) {
		var drawn []string
		for i, card := range row {
			drawn = widgets.Beside(drawn, i*(cardWidth+gap), m.card(card, bars, cardWidth, chartHeight))
		}
		lines = append(append(lines, drawn...), "")
	}
	return lines
}

func (m *Model) card(card measure, bars bars, width, chartHeight int) []string {
	value := m.theme.Accent.UnsetForeground().Bold(true).Render(card.text(m.report.Total))
	lines := []string{m.theme.Muted.Render(card.title), value}
	if len(bars.figures) == 1 {
		return lines
	}
	if peak := bars.peak(card); peak > 0 && width >= 2*leastCard {
		lines[1] += m.theme.Muted.Render("   tallest " + card.format(peak))
	}
	return append(lines, bars.draw(m.theme, card, width, chartHeight)...)
}

func (m *Model) tables(width int) []string {
	latestFirst := slices.Clone(m.report.Days)
	slices.Reverse(latestFirst)
	room := width
	if width >= twoColumns {
		room = width/2 - gap
	}
	columns := m.report.columns()
	if room < everyColumn {
		columns = columns[1:] // the tasks begun, which have no card either
	}
	lines := m.table("MODEL", m.report.Models, columns, room)
	if len(m.report.Tools) > 0 {
		lines = slices.Concat(lines, []string{""}, m.shares(m.table("TOOL", m.report.Tools, toolColumns, room), room))
	}
	days := m.table("DAY", latestFirst, columns, room)
	if room < width {
		return widgets.Beside(lines, width-cells.Width(days[0]), days)
	}
	return slices.Concat(lines, []string{""}, days)
}

func (m *Model) table(heading string, rows []Row, measures []measure, width int) []string {
	lines := table(heading, rows, measures, width)
	lines[0] = m.theme.Muted.Render(lines[0])
	return lines
}

// shares gives each line of the tools' table a bar for its calls, where there is room.
func (m *Model) shares(lines []string, width int) []string {
	const least, greatest = 8, 30
	room, most := min(width-cells.Width(lines[0])-2*gap, greatest), m.report.Tools[0].Calls
	for i, tool := range m.report.Tools {
		if room >= least && tool.Calls > 0 {
			length := max(1, int(tool.Calls*int64(room)/most))
			lines[i+1] += strings.Repeat(" ", 2*gap) + m.theme.Accent.Render(strings.Repeat("━", length))
		}
	}
	return lines
}
