package sessions

import (
	"errors"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/export"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"
)

var errRunning = errors.New("this session is running; pause it first")

// attempt does I/O outside Update, and then applies its result or shows its error.
func attempt[T any](b *browser, do func() (T, error), apply func(T) tea.Cmd) tea.Cmd {
	return screen.After(do, func(result T, err error) tea.Cmd {
		defer func() { b.ahead = nil }()
		if b.waiting = false; err != nil {
			b.fail(err)
			return nil
		}
		return tea.Batch(apply(result), b.followSelection())
	})
}

func (b *browser) open(session journal.Summary) tea.Cmd {
	return b.leaveFor(func() (engine.Session, error) { return b.host.Open(session) })
}

// leaveFor keeps what is typed meanwhile for the chat.
func (b *browser) leaveFor(open func() (engine.Session, error)) tea.Cmd {
	b.waiting = true
	return attempt(b, open, func(session engine.Session) tea.Cmd {
		b.search.stop()
		cmds := []tea.Cmd{b.host.Show(session)}
		for _, key := range b.ahead {
			cmds = append(cmds, b.host.Key(key))
		}
		return tea.Batch(cmds...)
	})
}

// offerFork starts at the latest message, or at the one that led to the search's hit.
func (b *browser) offerFork(from row) tea.Cmd {
	b.waiting = true
	return attempt(b, func() (export.Document, error) { return b.document(from.Session) }, func(doc export.Document) tea.Cmd {
		b.messages, b.choice = nil, list{}
		for i, entry := range doc.Entries {
			if entry.Kind == export.User {
				if from.hit.Seq == 0 || entry.Seq <= from.hit.Seq {
					b.choice.selected = len(b.messages)
				}
				b.messages = append(b.messages, i)
			}
		}
		if len(b.messages) == 0 {
			b.fail(errors.New("this session has no message to fork from"))
		} else {
			b.step, b.subject = forking, from.Summary
			b.preview.show(from.Summary, doc, nil)
		}
		return nil
	})
}

func (b *browser) chosen() export.Entry {
	return b.preview.doc.Entries[b.messages[b.choice.selected]]
}

func (b *browser) fork(parent journal.Summary, message int) tea.Cmd {
	return b.leaveFor(func() (engine.Session, error) {
		session, err := b.host.Open(parent)
		if err != nil {
			return nil, err
		}
		return session.Fork(message)
	})
}

// rename leaves the title in its field until it is stored, so that a refused one is not lost.
func (b *browser) rename(row journal.Summary, title string) tea.Cmd {
	b.waiting = true
	return attempt(b, func() (*listed, error) {
		session, err := b.host.Open(row)
		if err == nil {
			err = session.Rename(title)
		}
		if err != nil {
			return nil, err
		}
		renamed, err := b.host.History.Session(row.Session)
		return b.listedOf(renamed), err
	}, func(renamed *listed) tea.Cmd {
		b.step, b.status = browsing, "Renamed."
		b.merge(renamed)
		return nil
	})
}

func (b *browser) offerDeletion(session journal.Summary) {
	if session.State.Active() {
		b.fail(errRunning)
	} else {
		b.step, b.subject = deleting, session
	}
}

// remove relies on the store to refuse a session that has started since it was listed.
func (b *browser) remove(session journal.Summary) tea.Cmd {
	return attempt(b, func() (string, error) {
		err := b.host.History.Remove(session.Session)
		if errors.Is(err, engine.ErrRunning) {
			err = errRunning
		}
		return session.Session, err
	}, func(id string) tea.Cmd {
		b.removed[id], b.status = true, "Deleted “"+session.Title+"”."
		b.merge()
		return b.host.Removed(id)
	})
}

func (b *browser) export(session journal.Summary, format export.Format) tea.Cmd {
	return attempt(b, func() (string, error) {
		doc, err := b.document(session.Session)
		if err != nil {
			return "", err
		}
		return format.SaveIn(b.host.Workspace, doc)
	}, func(path string) tea.Cmd {
		b.status = "Exported to " + label.Folder(path)
		return nil
	})
}
