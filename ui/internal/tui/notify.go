package tui

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/tui/widgets/attention"
)

// presentFor is how long after a key the user counts as present, if the terminal does not report its focus.
const presentFor = 15 * time.Second

// notifier rings the bell, or sends a desktop notice, when a task needs a user who is not looking at it.
type notifier struct {
	method  string // the config's ui.notify
	watch   *attention.Watch
	focus   tea.Msg // the terminal's latest FocusMsg or BlurMsg; nil if it sends none
	lastKey time.Time
}

func newNotifier(method string) notifier {
	return notifier{method: method, watch: attention.NewWatch(), lastKey: time.Now()}
}

// notify skips a task that is muted, or that is on the screen while the user is present.
func (n *notifier) notify(tasks []journal.Summary, standing func(journal.Summary) (onScreen, muted bool)) tea.Cmd {
	present := n.focus == (tea.FocusMsg{}) || n.focus == nil && time.Since(n.lastKey) <= presentFor
	var notices []tea.Cmd
	for _, task := range tasks {
		if news := n.watch.News(task); news != "" {
			if onScreen, muted := standing(task); !muted && (!onScreen || !present) {
				notices = append(notices, term.Notify(n.method, news+": "+task.Goal))
			}
		}
	}
	return tea.Batch(notices...)
}
