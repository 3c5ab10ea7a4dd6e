package dashboard

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/tui/screen"
)

const (
	mostTasks = 200
	// Any event makes its task the latest, so a glance at that one row finds nearly all news.
	glance = 250 * time.Millisecond
	// The rest, such as a process that has died, waits for this many glances.
	glances = 8
)

// poll reads the list when there is news, again and again, also after an error, until ctx ends.
func (m *Model) poll(ctx context.Context, first bool) tea.Cmd {
	var latest journal.Summary
	if len(m.tasks) > 0 {
		latest = slices.MaxFunc(m.tasks, func(a, b journal.Summary) int { return a.Updated.Compare(b.Updated) })
	}
	return screen.After(func() ([]journal.Summary, error) {
		if !first {
			m.awaitNews(ctx, latest)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return m.host.History.Tasks(mostTasks)
	}, func(tasks []journal.Summary, err error) tea.Cmd {
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			m.say("", err)
			return m.poll(ctx, false)
		}
		told := m.host.Read(tasks, !m.loaded)
		m.tasks, m.loaded = inOrder(tasks), true
		m.narrow()
		return tea.Batch(told, m.follow(), m.poll(ctx, false))
	})
}

func (m *Model) awaitNews(ctx context.Context, latest journal.Summary) {
	for range glances {
		select {
		case <-ctx.Done():
			return
		case <-time.After(glance):
		}
		if now, _ := m.host.History.Tasks(1); len(now) > 0 && !now[0].Updated.Equal(latest.Updated) { // the full read reports any fault
			return
		}
	}
}

// follow brings the story up to date with the selected task, by one read at a time.
func (m *Model) follow() tea.Cmd {
	task := m.Selected()
	if m.story == nil || m.story.task != task.Task {
		m.story = &story{task: task.Task}
	}
	s := m.story
	m.settleQuestion()
	if task.Task == "" || m.reading || s.upTo.Equal(task.Updated) {
		return m.wake()
	}
	m.reading = true
	skip := s.read
	return screen.After(func() ([]journal.Event, error) {
		events, _, err := m.host.History.Events(task.Session, skip)
		return events, err
	}, func(events []journal.Event, err error) tea.Cmd {
		if m.reading, s.upTo = false, task.Updated; err != nil {
			m.say("", err)
		}
		s.take(events)
		return m.follow()
	})
}
