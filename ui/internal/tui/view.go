package tui

import (
	"slices"
	"strings"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
)

// The smallest window in which an approval can still be read and answered.
const (
	leastWidth  = 24
	leastHeight = 8
)

const margin = " "

// tooSmall is false until the size is known, so that keys typed ahead are kept.
func (m *model) tooSmall() bool {
	return m.width > 0 && (m.width < leastWidth || m.room() < leastHeight)
}

// room is the height that the banner leaves.
func (m *model) room() int {
	if m.options.Banner != nil {
		return m.height - 1
	}
	return m.height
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
	trouble = trouble[:min(len(trouble), m.room()-leastHeight)]
	lines := append(m.screenLines(width, m.room()-len(trouble)), trouble...)
	lines = lines[max(0, len(lines)-m.room()):]
	if banner := m.options.Banner; banner != nil {
		lines = slices.Concat([]string{m.options.Theme.Warning.Render(banner(m.chat.Task()))}, lines)
	}
	for i, line := range lines {
		lines[i] = margin + cells.Cut(line, width)
	}
	return strings.Join(lines, "\n")
}

func (m *model) screenLines(width, height int) []string {
	if top := m.top(); top != nil {
		return top.View(width, height)
	}
	return slices.Concat([]string{m.header(width), ""}, m.chat.View(width, height-2))
}

// header says where the chat works, and how the others stand. The status line has the model.
func (m *model) header(width int) string {
	theme := m.options.Theme
	counts := m.stoppedUnseen()
	if underWay := label.Tally(theme, m.others()); underWay != "" {
		counts = slices.Insert(counts, 0, underWay)
	}
	name, tally := theme.Accent.Bold(true).Render("reins"), label.Join(theme, counts...)
	if tally != "" {
		tally += theme.Muted.Render(" (" + keys.Spell(tasksKey.Keys()[0]) + ")")
	}
	folder := label.Folder(m.chat.Task().Workspace)
	if m.options.Worktrees.Holds(m.chat.Task().Workspace) {
		folder = cells.Line(m.options.Worktrees.Name(m.chat.Task().Workspace))
	}
	folder = label.End(folder, width-cells.Width(name+tally)-4)
	return label.Spread(name+"  "+folder, tally, width)
}
