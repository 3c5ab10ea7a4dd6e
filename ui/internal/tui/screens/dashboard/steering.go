package dashboard

import (
	"errors"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
)

// steering acts on a task outside Update, whichever process runs it, and puts any fault on the status line.
type steering struct {
	host   Host
	status *widgets.Status
	hurry  func() // has the list read again
}

func (s steering) pause(task journal.Summary) tea.Cmd {
	return s.steer(task, engine.Session.Pause, func(error) tea.Cmd { return nil })
}

func (s steering) cancel(task journal.Summary) tea.Cmd {
	return s.steer(task, engine.Session.Cancel, func(error) tea.Cmd { return nil })
}

// steer is for what starts no task, and so needs neither a chat nor the workspace's settings.
func (s steering) steer(task journal.Summary, act func(engine.Session) error, done func(error) tea.Cmd) tea.Cmd {
	inChat := s.host.InChat(task.Session)
	return s.await(task, func() error {
		if inChat != nil {
			return act(inChat)
		}
		return s.host.Borrow(task.Session, act)
	}, done)
}

// send gives a task a message, or with none resumes it. If no process is running it, it goes on in its chat, or
// if it has none here, with no terminal.
func (s steering) send(task journal.Summary, text string, failed func()) tea.Cmd {
	inChat := s.host.InChat(task.Session)
	return s.await(task, func() error {
		if inChat != nil {
			return inChat.Send(text)
		}
		err := s.host.Borrow(task.Session, func(session engine.Session) error { return session.Join(text) })
		if errors.Is(err, engine.ErrNotRunning) && s.host.CarryOn != nil {
			return s.host.CarryOn(task.Session, text)
		}
		return err
	}, func(err error) tea.Cmd {
		if err != nil {
			failed()
		}
		return nil
	})
}

func (s steering) open(task journal.Summary) tea.Cmd {
	var session engine.Session
	return s.await(task, func() (err error) {
		session, err = s.host.Open(task)
		return err
	}, func(err error) tea.Cmd {
		if err != nil {
			return nil
		}
		return s.host.ShowChat(session)
	})
}

// await says so if the work is slow, as it is when the task's process is suspended. An error names its task, since
// another may be selected by then.
func (s steering) await(task journal.Summary, work func() error, done func(error) tea.Cmd) tea.Cmd {
	name, over := cells.Cut(goal(task), 30), false
	waiting := fmt.Sprintf("Waiting for “%s” to respond…", name)
	slow := screen.Later(time.Second, func() tea.Cmd {
		if !over {
			s.status.Set(waiting, nil)
		}
		return nil
	})
	return tea.Batch(slow, screen.After(func() (struct{}, error) { return struct{}{}, work() }, func(_ struct{}, err error) tea.Cmd {
		if over = true; err != nil {
			s.status.Set("", fmt.Errorf("“%s”: %w", name, err))
		} else if s.status.Text == waiting {
			s.status.Set("", nil)
		}
		s.hurry()
		return done(err)
	}))
}
