package sessions

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/tui/screen"
)

const (
	latestRows = 100
	pollEvery  = 2 * time.Second
)

// catalog is the stored sessions, as far as they have been read.
type catalog struct {
	host       Host
	all        []*stored // the most recently active first
	removed    map[string]bool
	begun      bool // some have been read
	complete   bool // all have
	everywhere bool // the sessions of other folders are wanted too
}

// stored is a session, with its words ready to be searched.
type stored struct {
	journal.Summary
	origin        string // its workspace, or the one that its worktree was made from
	title, folder string // in lower case
}

func newCatalog(host Host) *catalog {
	return &catalog{host: host, removed: map[string]bool{}}
}

// prepare reads the disk for a session in a worktree, so it is called outside Update.
func (c *catalog) prepare(s journal.Summary) *stored {
	origin := c.host.Worktrees.Origin(s.Workspace)
	return &stored{s, origin, strings.ToLower(s.Title), strings.ToLower(filepath.Base(origin))}
}

// watch reads this folder's latest sessions, so that the screen fills at once, then all sessions, and then the latest
// again at each poll, until ctx ends. It calls changed after each read.
func (c *catalog) watch(ctx context.Context, changed func(justCompleted bool, err error) tea.Cmd) tea.Cmd {
	wait, workspace, limit := time.Duration(0), c.host.Workspace, latestRows
	if c.complete {
		wait = pollEvery
	} else if c.begun {
		limit = math.MaxInt
	}
	if c.everywhere || limit == math.MaxInt {
		workspace = ""
	}
	return screen.After(func() ([]*stored, error) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
			return c.read(workspace, limit)
		}
	}, func(fresh []*stored, err error) tea.Cmd {
		if ctx.Err() != nil {
			return nil
		}
		c.merge(fresh...)
		c.begun, c.complete = true, c.begun
		return tea.Batch(changed(limit == math.MaxInt, err), c.watch(ctx, changed))
	})
}

// read is called outside Update. An empty workspace means all.
func (c *catalog) read(workspace string, limit int) (fresh []*stored, err error) {
	rows, err := c.host.History.Recent(workspace, limit)
	if err == nil && workspace != "" { // the store knows a worktree as a workspace like any other
		var others []journal.Summary
		others, err = c.host.History.Recent("", limit)
		rows = append(rows, slices.DeleteFunc(others, func(s journal.Summary) bool {
			return s.Workspace == workspace || !c.host.Worktrees.Holds(s.Workspace)
		})...)
	}
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		fresh = append(fresh, c.prepare(row))
	}
	return fresh, nil
}

// merge takes in newer rows.
func (c *catalog) merge(fresh ...*stored) {
	replaced := make(map[string]bool, len(fresh))
	for _, session := range fresh {
		replaced[session.Session] = true
	}
	c.all = slices.Concat(fresh, slices.DeleteFunc(c.all, func(s *stored) bool { return replaced[s.Session] }))
	c.all = slices.DeleteFunc(c.all, func(s *stored) bool { return c.removed[s.Session] })
	slices.SortStableFunc(c.all, func(x, y *stored) int { return y.Updated.Compare(x.Updated) })
}

// remove remembers the session, because a read that began before its removal would bring it back.
func (c *catalog) remove(session string) {
	c.removed[session] = true
	c.merge()
}

func (c *catalog) inScope(session *stored) bool {
	return c.everywhere || session.Workspace == c.host.Workspace || session.origin == c.host.Workspace
}
