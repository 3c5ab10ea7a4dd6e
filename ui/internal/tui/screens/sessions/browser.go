// Package sessions is the session browser: a list that typing searches, a preview, and what can be done to a session.
package sessions

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/worktree"
)

// The latest sessions are read first, so that the screen fills at once, and then again at each poll.
const (
	latestRows = 100
	poll       = 2 * time.Second
)

// Host is what the browser needs of the console.
type Host struct {
	History   engine.History
	Worktrees worktree.Dir
	Workspace string // "this folder", with the worktrees that were made from it
	Current   string // the ID of the session in the chat

	// Open returns a listed session, under the settings of its own workspace. It is called outside Update.
	Open func(journal.Summary) (engine.Session, error)
	// Show brings a session's chat to the screen. A fork brings its own draft.
	Show func(engine.Session) tea.Cmd
	// Key takes a key that was typed ahead for that chat.
	Key func(tea.KeyMsg) tea.Cmd
	// Removed drops the chat of a deleted session, if it has one. The browser stays on the screen.
	Removed func(session string) tea.Cmd
}

// browser is the screen. Update never waits for the store.
type browser struct {
	theme *themes.Theme
	host  Host

	all        []*listed // the most recently active first
	removed    map[string]bool
	begun      bool // some of them have been read
	whole      bool // all have
	drawn      bool // since the last poll
	everywhere bool
	search     search
	rows       []row
	list       list
	preview    preview

	step     step
	subject  journal.Summary // of that step
	title    string          // being typed
	messages []int           // the entries that a fork may start from
	choice   list            // among them
	waiting  bool            // for the store, and taking no key but back
	ahead    []tea.KeyMsg    // typed meanwhile
	status   string          // until the next key
	failed   bool
}

// listed is a session, with its words ready to be searched.
type listed struct {
	journal.Summary
	origin        string // its workspace, or the one that its worktree was made from
	title, folder string // in lower case
}

// listedOf reads the disk for a session in a worktree.
func (b *browser) listedOf(s journal.Summary) *listed {
	origin := b.host.Worktrees.Origin(s.Workspace)
	return &listed{s, origin, strings.ToLower(s.Title), strings.ToLower(filepath.Base(origin))}
}

// Browse returns the browser, and the command that fills it and keeps it fresh for as long as it is drawn.
func Browse(theme *themes.Theme, host Host) screen.Show {
	b := &browser{theme: theme, host: host, removed: map[string]bool{}, search: search{stop: func() {}}, preview: newPreview(theme)}
	return screen.Show{Screen: b, Load: b.read(0, host.Workspace, latestRows, func() tea.Cmd {
		b.begun = true
		return b.read(0, "", math.MaxInt, func() tea.Cmd {
			b.whole = true
			return tea.Batch(b.searchAgain(), b.poll())
		})
	})}
}

func (b *browser) poll() tea.Cmd {
	workspace := b.host.Workspace
	if b.everywhere {
		workspace = ""
	}
	b.drawn = false
	return b.read(poll, workspace, latestRows, func() tea.Cmd {
		if !b.drawn {
			return nil
		}
		return b.poll()
	})
}

func (b *browser) read(wait time.Duration, workspace string, limit int, then func() tea.Cmd) tea.Cmd {
	return screen.After(func() ([]*listed, error) {
		time.Sleep(wait)
		rows, err := b.host.History.Recent(workspace, limit)
		if err == nil && workspace != "" { // the store knows a worktree as a workspace like any other
			var others []journal.Summary
			others, err = b.host.History.Recent("", limit)
			rows = append(rows, slices.DeleteFunc(others, func(s journal.Summary) bool {
				return s.Workspace == workspace || !b.host.Worktrees.Holds(s.Workspace)
			})...)
		}
		fresh := make([]*listed, len(rows))
		for i, row := range rows {
			fresh[i] = b.listedOf(row)
		}
		return fresh, err
	}, func(fresh []*listed, err error) tea.Cmd {
		if err != nil {
			b.fail(err)
		} else {
			b.merge(fresh...)
		}
		return tea.Batch(then(), b.followSelection())
	})
}

// merge takes in newer rows.
func (b *browser) merge(fresh ...*listed) {
	replaced := make(map[string]bool, len(fresh))
	for _, session := range fresh {
		replaced[session.Session] = true
	}
	b.all = slices.Concat(fresh, slices.DeleteFunc(b.all, func(s *listed) bool { return replaced[s.Session] }))
	b.all = slices.DeleteFunc(b.all, func(s *listed) bool { return b.removed[s.Session] }) // a read may have begun before the removal
	slices.SortStableFunc(b.all, func(x, y *listed) int { return y.Updated.Compare(x.Updated) })
	b.narrow()
}

func (b *browser) inScope(session *listed) bool {
	return b.everywhere || session.Workspace == b.host.Workspace || session.origin == b.host.Workspace
}

// selected has no Session if the list is empty.
func (b *browser) selected() row {
	if len(b.rows) == 0 {
		return row{listed: &listed{}}
	}
	return b.rows[b.list.selected]
}

func (b *browser) fail(err error) {
	b.status, b.failed = err.Error(), true
}
