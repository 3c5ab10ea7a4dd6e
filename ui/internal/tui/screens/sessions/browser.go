// Package sessions is the session browser: a list that typing searches, a preview, and what can be done to a session.
//
// Start with browser, which routes keys and does the actions. The catalog reads the stored sessions, the results
// are those that match the search, and the preview draws one conversation. view.go lays them out.
package sessions

import (
	"context"
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/export"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/worktree"
)

var (
	moves = keys.Moves{
		Up:       keys.New("sessions.up", "the row above", "up"),
		Down:     keys.New("sessions.down", "the row below", "down"),
		PageUp:   keys.New("sessions.page_up", "a page up", "pgup"),
		PageDown: keys.New("sessions.page_down", "a page down", "pgdown"),
		Top:      keys.New("sessions.top", "the first row", "home"),
		End:      keys.New("sessions.end", "the last row", "end"),
	}
	scrollUpKey   = keys.New("sessions.scroll_up", "scroll the preview up", "shift+up")
	scrollDownKey = keys.New("sessions.scroll_down", "scroll the preview down", "shift+down")
	openKey       = keys.New("sessions.open", "resume the session; confirm a title or a fork", "enter")
	scopeKey      = keys.New("sessions.scope", "this folder, or all", "tab")
	forkKey       = keys.New("sessions.fork", "fork from an earlier message", "ctrl+f")
	renameKey     = keys.New("sessions.rename", "rename", "ctrl+r")
	exportKey     = keys.New("sessions.export", "export to a file", "ctrl+e")
	markdownKey   = keys.New("sessions.markdown", "export as Markdown", "m")
	jsonKey       = keys.New("sessions.json", "export as JSON", "j")
	deleteKey     = keys.New("sessions.delete", "delete, after asking", "ctrl+x", "delete")
	yesKey        = keys.New("sessions.yes", "confirm a deletion", "y")
	eraseWordKey  = keys.New("sessions.erase_word", "erase the last word typed", "ctrl+w", "alt+backspace")
	eraseAllKey   = keys.New("sessions.erase_all", "erase all that is typed", "ctrl+u")
	backKey       = keys.New("sessions.back", "back", "esc")
)

var errRunning = errors.New("this session is running; pause it first")

// Host is what the browser needs of the console.
type Host struct {
	History   engine.History
	Worktrees worktree.Dir
	Workspace string // "this folder", with the worktrees that were made from it
	Current   string // the ID of the session in the chat

	// Open returns a listed session, under the settings of its own workspace. It is called outside Update.
	Open func(journal.Summary) (engine.Session, error)
	// ShowChat brings a session's chat to the screen. A fork brings its own draft.
	ShowChat func(engine.Session) tea.Cmd
	// Key takes a key that was typed ahead for that chat.
	Key func(tea.KeyMsg) tea.Cmd
	// Removed drops the chat of a deleted session, if it has one. The browser stays on the screen.
	Removed func(session string) tea.Cmd
}

// step is what the keys are for at the moment.
type step int

const (
	browsing step = iota
	renaming
	deleting
	exporting
	forking
)

// browser is the screen.
type browser struct {
	theme *themes.Theme
	host  Host
	ctx   context.Context // ends when the screen closes
	close context.CancelFunc

	catalog *catalog
	results *results
	preview *preview

	step     step
	subject  journal.Summary            // the session that the step is about
	title    *widgets.Field             // while renaming
	messages widgets.List[export.Entry] // while forking: those that a fork may start from

	waiting bool         // for the store, and taking no key but back
	ahead   []tea.KeyMsg // typed meanwhile
	status  widgets.Status
}

// Browse returns the browser, and the command that fills it and keeps it fresh until it closes.
func Browse(theme *themes.Theme, host Host) screen.Show {
	b := &browser{theme: theme, host: host, catalog: newCatalog(host), preview: newPreview(theme, host.History), title: newField()}
	b.ctx, b.close = context.WithCancel(context.Background())
	b.results = &results{theme: theme, host: host, catalog: b.catalog, query: newField(), stop: func() {}, changed: b.updated}
	return screen.Show{Screen: b, Load: b.catalog.watch(b.ctx, func(justCompleted bool, err error) tea.Cmd {
		if justCompleted {
			return tea.Batch(b.results.search(b.ctx), b.updated(err))
		}
		b.results.refresh()
		return b.updated(err)
	})}
}

func newField() *widgets.Field {
	const limit = 200
	return widgets.NewField(limit).EraseWith(eraseWordKey, eraseAllKey)
}

// Close stops the polling and any search.
func (b *browser) Close() { b.close() }

// updated shows an error, if there is one, and keeps the preview on the selected session.
func (b *browser) updated(err error) tea.Cmd {
	if err != nil {
		b.status.Set("", err)
	}
	return b.preview.follow(func() journal.Summary {
		if b.step == forking { // the preview must go on showing the messages that are on offer
			return journal.Summary{}
		}
		return b.results.selected().Summary
	})
}

// Key takes a key. closed means that the user has left the screen.
func (b *browser) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	const scrollLines = 3
	b.status = widgets.Status{}
	switch {
	case backKey.Matches(key) && b.step == browsing:
		return nil, true
	case backKey.Matches(key):
		b.step = browsing
	case b.waiting:
		if len(b.ahead) > 0 || key.Type == tea.KeyRunes { // a second Enter alone must not send a fork's draft
			b.ahead = append(b.ahead, key)
		}
	case scrollUpKey.Matches(key):
		b.preview.scroll(-scrollLines)
	case scrollDownKey.Matches(key):
		b.preview.scroll(scrollLines)
	case b.step == browsing:
		cmd = b.listKey(key)
	default:
		cmd = b.stepKey(key)
	}
	return tea.Batch(cmd, b.updated(nil)), false
}

func (b *browser) listKey(key tea.KeyMsg) tea.Cmd {
	switch session := b.results.selected().Summary; {
	case scopeKey.Matches(key):
		b.catalog.everywhere = !b.catalog.everywhere
		return b.results.search(b.ctx)
	case b.results.rows.Move(moves, key):
	case session.Session == "":
		return b.results.edit(b.ctx, key)
	case openKey.Matches(key):
		return b.leaveFor(func() (engine.Session, error) { return b.host.Open(session) })
	case forkKey.Matches(key):
		return b.offerFork(b.results.selected())
	case renameKey.Matches(key):
		b.step, b.subject = renaming, session
		b.title.SetValue(cells.Line(session.Title))
	case exportKey.Matches(key):
		b.step, b.subject = exporting, session
	case deleteKey.Matches(key) && session.State.Active():
		b.status.Set("", errRunning)
	case deleteKey.Matches(key):
		b.step, b.subject = deleting, session
	default:
		return b.results.edit(b.ctx, key)
	}
	return nil
}

func (b *browser) stepKey(key tea.KeyMsg) tea.Cmd {
	switch {
	case b.step == renaming && openKey.Matches(key):
		return b.rename(b.subject, b.title.Value())
	case b.step == renaming:
		b.title.Update(key)
	case b.step == forking && openKey.Matches(key):
		return b.fork(b.subject, b.messages.Selected().Number)
	case b.step == forking:
		b.messages.Move(moves, key)
	case b.step == deleting && yesKey.Matches(key):
		return b.remove(b.subject)
	case b.step == exporting && markdownKey.Matches(key):
		return b.export(b.subject, export.AsMarkdown)
	case b.step == exporting && jsonKey.Matches(key):
		return b.export(b.subject, export.AsJSON)
	default: // to a question, any other key is a no
		b.step = browsing
	}
	return nil
}

// attempt does I/O outside Update, and then applies its result or shows its error.
func attempt[T any](b *browser, do func() (T, error), apply func(T) tea.Cmd) tea.Cmd {
	return screen.After(do, func(result T, err error) (cmd tea.Cmd) {
		if b.waiting = false; err == nil {
			cmd = apply(result)
		}
		b.ahead = nil
		return tea.Batch(cmd, b.updated(err))
	})
}

// leaveFor shows a session's chat, and passes on to it what was typed while the session was opened.
func (b *browser) leaveFor(open func() (engine.Session, error)) tea.Cmd {
	b.waiting = true
	return attempt(b, open, func(session engine.Session) tea.Cmd {
		cmds := []tea.Cmd{b.host.ShowChat(session)}
		for _, key := range b.ahead {
			cmds = append(cmds, b.host.Key(key))
		}
		return tea.Batch(cmds...)
	})
}

// offerFork selects the latest message, or the one that led to the search's hit.
func (b *browser) offerFork(from row) tea.Cmd {
	b.waiting = true
	return attempt(b, func() (export.Document, error) { return readDocument(b.host.History, from.Session) }, func(doc export.Document) tea.Cmd {
		b.messages.Set(slices.DeleteFunc(slices.Clone(doc.Entries), func(entry export.Entry) bool { return entry.Kind != export.User }))
		if b.messages.Len() == 0 {
			b.status.Set("", errors.New("this session has no message to fork from"))
			return nil
		}
		b.messages.Select(0)
		for i, message := range b.messages.Items() {
			if from.hit.Seq == 0 || message.Seq <= from.hit.Seq {
				b.messages.Select(i)
			}
		}
		b.step, b.subject = forking, from.Summary
		b.preview.show(from.Summary, doc, nil)
		return nil
	})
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
	return attempt(b, func() (*stored, error) {
		session, err := b.host.Open(row)
		if err == nil {
			err = session.Rename(title)
		}
		if err != nil {
			return nil, err
		}
		renamed, err := b.host.History.Session(row.Session)
		return b.catalog.prepare(renamed), err
	}, func(renamed *stored) tea.Cmd {
		b.step = browsing
		b.status.Set("Renamed.", nil)
		b.catalog.merge(renamed)
		b.results.refresh()
		return nil
	})
}

// remove relies on the store to refuse a session that has started since it was listed.
func (b *browser) remove(session journal.Summary) tea.Cmd {
	b.step = browsing
	return attempt(b, func() (string, error) {
		err := b.host.History.Remove(session.Session)
		if errors.Is(err, engine.ErrRunning) {
			err = errRunning
		}
		return session.Session, err
	}, func(id string) tea.Cmd {
		b.status.Set("Deleted “"+session.Title+"”.", nil)
		b.catalog.remove(id)
		b.results.refresh()
		return b.host.Removed(id)
	})
}

func (b *browser) export(session journal.Summary, format export.Format) tea.Cmd {
	b.step = browsing
	return attempt(b, func() (string, error) {
		doc, err := readDocument(b.host.History, session.Session)
		if err != nil {
			return "", err
		}
		return format.SaveIn(b.host.Workspace, doc)
	}, func(path string) tea.Cmd {
		b.status.Set("Exported to "+label.Folder(path), nil)
		return nil
	})
}
