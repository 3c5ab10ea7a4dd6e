package console

import (
	"cmp"
	"slices"
	"strings"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// The smallest window in which an approval can still be read and answered.
const (
	leastWidth  = 24
	leastHeight = 8
)

const margin = " "

// tooSmall is false until the size is known, so that keys typed ahead are kept.
func (m *model) tooSmall() bool {
	return m.width > 0 && (m.width < leastWidth || m.height < leastHeight)
}

func (m *model) View() string {
	if m.width == 0 {
		return ""
	}
	if m.tooSmall() {
		return strings.Join(cells.Wrap("The window is too small.", m.width), "\n")
	}
	width := m.width - 2*len(margin)
	var trouble []string
	if m.trouble != "" {
		trouble = cells.Wrap(m.options.Theme.Danger.Render("✗ "+cells.Line(m.trouble)), width)
	}
	lines := append(m.screenLines(width, max(leastHeight, m.height-len(trouble))), trouble...)
	lines = lines[max(0, len(lines)-m.height):]
	for i, line := range lines {
		lines[i] = margin + cells.Cut(line, width)
	}
	return strings.Join(lines, "\n")
}

func (m *model) screenLines(width, height int) []string {
	switch m.screen {
	case dashboardScreen:
		return m.dashboard.View(width, height)
	case sessionsScreen:
		return m.sessions.View(width, height)
	case guestScreen:
		return m.guest.View(width, height)
	case helpScreen:
		return help(m.options.Theme, height)
	default:
		return slices.Concat([]string{m.header(width), ""}, m.chat.View(width, height-2))
	}
}

// header shortens the folder first: the model and the approval mode matter more.
func (m *model) header(width int) string {
	theme := m.options.Theme
	name, tally := theme.Accent.Bold(true).Render("reins"), label.Tally(theme, m.others())
	if tally != "" {
		tally += theme.Muted.Render(" (ctrl+t)")
	}
	model := cmp.Or(m.options.Model, "no model")
	if task := m.chat.Task(); task.State.Active() { // the large one may have taken over
		model = cmp.Or(task.Model, model)
	}
	setting := label.Join(theme, theme.Muted.Render(cells.Cut(cells.Line(model), width/3)), m.chat.Mode())
	folder := label.End(label.Folder(m.chat.Task().Workspace), width-cells.Width(name+setting+tally)-6)
	return label.Spread(name+"  "+folder+"  "+setting, tally, width)
}
