package tui

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/tui/term"
)

// attentionSpan is how long after a key the user is taken to be there, if the terminal does not report its focus.
const attentionSpan = 15 * time.Second

// heedChats covers this console's own tasks. Those of other processes are heeded only while the dashboard is up,
// or every console on the machine would ring for each.
func (m *model) heedChats() tea.Cmd {
	return m.heed(append(m.others(), m.chat.Task()), false)
}

// heed calls the user back for what is new in the tasks, unless it is all old.
func (m *model) heed(tasks []journal.Summary, old bool) tea.Cmd {
	var calls []tea.Cmd
	for _, task := range tasks {
		if news := m.watch.News(task); news != "" && !m.lookingAt(task) && (!old || m.chatOf(task.Session) != nil) {
			calls = append(calls, term.Notify(m.options.Notify, news+": "+task.Goal))
		}
	}
	return tea.Batch(calls...)
}

func (m *model) lookingAt(task journal.Summary) bool {
	if m.focus == (tea.BlurMsg{}) || m.focus == nil && time.Since(m.lastKey) > attentionSpan {
		return false
	}
	if m.top() == nil {
		return m.chat.Task().Session == task.Session
	}
	return m.top() == m.dashboard && m.dashboard.Selected().Task == task.Task
}
