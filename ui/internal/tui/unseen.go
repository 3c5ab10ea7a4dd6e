package tui

import (
	"fmt"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/tui/widgets/attention"
)

// noteSeen keeps track of the chats whose tasks were running when the user last had them in sight.
func (m *model) noteSeen() {
	for _, c := range m.chats {
		if c.Task().State.Active() {
			m.unseen[c] = true
		} else if m.top() == nil && c == m.chat {
			delete(m.unseen, c)
		}
	}
}

// stoppedUnseen counts the tasks that have stopped out of sight, each until its chat is next on the screen.
func (m *model) stoppedUnseen() (counts []string) {
	var paused, failed, done int
	for _, c := range m.chats {
		switch task := c.Task(); {
		case !m.unseen[c] || c == m.chat:
		case attention.Halted(task):
			paused++
		case task.State == journal.Failed:
			failed++
		case task.State == journal.Completed:
			done++
		}
	}
	theme := m.options.Theme
	if paused > 0 {
		counts = append(counts, theme.Warning.Render(fmt.Sprint(paused, " paused")))
	}
	if failed > 0 {
		counts = append(counts, theme.Danger.Render(fmt.Sprint(failed, " failed")))
	}
	if done > 0 {
		counts = append(counts, theme.Success.Render(fmt.Sprint(done, " done")))
	}
	return counts
}
