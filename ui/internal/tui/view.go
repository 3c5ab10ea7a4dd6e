package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/attention"
)

// The smallest window in which an approval can still be read and answered.
const (
	minWidth  = 24
	minHeight = 8
)

const margin = " "

// tooSmall is false until the size is known, so that keys typed ahead are kept.
func (m *model) tooSmall() bool {
	return m.width > 0 && (m.width < minWidth || m.room() < minHeight)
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
	var errorLines []string
	if m.errorText != "" {
		errorLines = cells.Wrap(widgets.Error(m.options.Theme, m.errorText), width)
	}
	errorLines = errorLines[:min(len(errorLines), m.room()-minHeight)]
	lines := append(m.screenLines(width, m.room()-len(errorLines)), errorLines...)
	lines = lines[max(0, len(lines)-m.room()):]
	if banner := m.options.Banner; banner != nil {
		lines = slices.Concat([]string{m.options.Theme.Warning.Render(banner(m.chats.current.Task()))}, lines)
	}
	for i, line := range lines {
		lines[i] = margin + cells.Cut(line, width)
	}
	return strings.Join(lines, "\n")
}

func (m *model) screenLines(width, height int) []string {
	if top := m.stack.top(); top != nil {
		return top.View(width, height)
	}
	return slices.Concat([]string{m.header(width), ""}, m.chats.current.View(width, height-2))
}

// header names the chat's folder, and counts the other chats' tasks.
func (m *model) header(width int) string {
	theme := m.options.Theme
	var counts []string
	if underWay := label.Tally(theme, m.chats.otherTasks()); underWay != "" {
		counts = append(counts, underWay)
	}
	paused, failed, done := m.chats.stoppedUnseen()
	count := func(n int, style lipgloss.Style, state string) {
		if n > 0 {
			counts = append(counts, style.Render(fmt.Sprint(n, " ", state)))
		}
	}
	count(paused, theme.Warning, "paused")
	count(failed, theme.Danger, "failed")
	count(done, theme.Success, "done")
	name, tally := widgets.Title(theme, "reins"), label.Join(theme, counts...)
	if tally != "" {
		tally += theme.Muted.Render(" (" + keys.Spell(tasksKey.Keys()[0]) + ")")
	}
	folder := label.End(widgets.Place(m.options.Worktrees, m.chats.current.Task().Workspace), width-cells.Width(name+tally)-4)
	return label.Spread(name+"  "+folder, tally, width)
}

// Title is the terminal's: whether any of the console's tasks needs the user, and the task that is on the screen.
func (m *model) Title() string {
	task := m.chats.current.Task()
	title := cells.Cut(cmp.Or(task.Goal, filepath.Base(task.Workspace)), 60) + " · reins"
	switch {
	case slices.ContainsFunc(append(m.chats.otherTasks(), task), func(task journal.Summary) bool { return task.State == journal.Waiting }):
		return "needs you: " + title
	case task.State.Active():
		return "working: " + title
	case attention.Halted(task), task.State == journal.Failed:
		return string(task.State) + ": " + title
	}
	return title
}
