package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/undotext"
)

// changesTarget is the arguments by which `reins diff` and `reins undo` name a task.
type changesTarget struct {
	folder, id string
}

func atMostOneID(cmd *cobra.Command, words []string) error {
	if len(words) > 1 || len(words) == 1 && words[0] == "" {
		return usagef("`%s` takes one ID at most; `reins sessions` lists them", cmd.CommandPath())
	}
	return nil
}

// changesSearch is where to look for the task.
type changesSearch struct {
	engine   engine.Client
	sessions []journal.Summary // the one that the ID names, or else the folder's, newest first
	task     string            // if the ID names one
}

// foundChanges is a task's changes, and the session that holds them.
type foundChanges struct {
	engine.Changes
	session engine.Session
	row     journal.Summary
}

func (t changesTarget) search(use func(changesSearch) error) error {
	return withStore(func(stored *store.Store) error {
		search, err := t.resolve(stored)
		if err != nil {
			return err
		}
		if search.engine, err = idleEngine(); err != nil {
			return err
		}
		return errors.Join(use(search), search.engine.Close())
	})
}

func (t changesTarget) resolve(stored *store.Store) (search changesSearch, err error) {
	workspace, err := resolveFolder(t.folder)
	if err != nil {
		return search, usage(err)
	}
	all, err := stored.Sessions()
	if err != nil {
		return search, err
	}
	id := ""
	if t.id != "" {
		if id, search.task, err = sessionOrTask(stored, t.id); err != nil {
			if id, search.task = rewindWithID(stored, all, t.id); id == "" {
				return search, err
			}
		}
	}
	search.sessions = slices.DeleteFunc(all, func(row journal.Summary) bool { return row.Session != id && (id != "" || row.Workspace != workspace) })
	return search, nil
}

// rewindWithID reads the journals, since a rewind is in no list of tasks. That is slow, so it needs the ID as reins prints it.
func rewindWithID(stored *store.Store, sessions []journal.Summary, start string) (session, rewind string) {
	if len(start) < undotext.IDLength {
		return "", ""
	}
	for _, row := range sessions {
		events, _, _ := stored.Events(row.Session, 0) // what can be read is enough
		for _, event := range slices.Backward(events) {
			if _, inherited := event.Body.(journal.Forked); inherited {
				break
			}
			if undone, isUndo := event.Body.(journal.Undone); isUndo && undone.Rewind > 0 && strings.HasPrefix(undone.Task, start) {
				return row.Session, undone.Task
			}
		}
	}
	return "", ""
}

// latest returns the latest task that may have changed files, or the one that the ID names.
func (s changesSearch) latest() (foundChanges, error) {
	return s.latestThat(func(engine.Changes) bool { return true })
}

// latestThat goes back through each session's tasks until one fits.
func (s changesSearch) latestThat(fits func(engine.Changes) bool) (found foundChanges, err error) {
	for _, row := range s.sessions {
		if row.Updated.Before(found.Updated) {
			break
		}
		session, err := s.engine.Open(row.Session)
		if err != nil {
			return found, err
		}
		changes, err := session.Files().Changes(s.task)
		for err == nil && !fits(changes) && changes.Earlier != "" {
			changes, err = session.Files().Changes(changes.Earlier)
		}
		if err != nil && !errors.Is(err, engine.ErrNoChanges) {
			return found, err
		}
		if err == nil && fits(changes) && changes.Updated.After(found.Updated) {
			found = foundChanges{changes, session, row}
		}
	}
	if found.session == nil {
		return found, engine.ErrNoChanges
	}
	return found, nil
}

// before returns the ID of the latest task before one that changed files and is not undone, or "".
func (s changesSearch) before(task engine.Changes) string {
	if len(s.sessions) == 1 {
		return task.Earlier
	}
	earlier, err := s.latestThat(func(other engine.Changes) bool {
		return other.Task != task.Task && len(other.Files) > 0 && !other.Undone
	})
	if err != nil { // it is only a pointer, so another session's fault must not stop the undo
		return task.Earlier
	}
	return earlier.Task
}
