package cli

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/undotext"
)

// withStore opens the store for use, and then tells the user of any repair that it needed.
func withStore(use func(*store.Store) error) error {
	stored, err := store.Open(config.DataDir())
	if err != nil {
		return err
	}
	err = use(stored)
	if notice := stored.TakeNotice(); notice != "" {
		warn(notice)
	}
	return err
}

func latestSession(workspace string) (latest journal.Summary, err error) {
	err = withStore(func(stored *store.Store) error {
		latest, err = stored.LastConversation(workspace)
		return err
	})
	if err == nil && latest.Session == "" {
		err = usagef("no session to continue in %s; `reins sessions` lists those of every folder", workspace)
	}
	return latest, err
}

func sessionWithID(prefix string) (found journal.Summary, err error) {
	err = withStore(func(stored *store.Store) error {
		found, err = stored.Session(prefix)
		return err
	})
	if errors.Is(err, store.ErrNoSession) {
		err = usage(err)
	}
	return found, err
}

// sessionOrTask looks up the start of an ID. task is "" if the ID is a session's.
func sessionOrTask(stored *store.Store, prefix string) (session, task string, err error) {
	session, unknown := stored.Find(prefix)
	if !errors.Is(unknown, store.ErrNoSession) {
		return session, "", unknown
	}
	tasks, err := stored.Tasks(math.MaxInt)
	matches := 0
	for _, row := range tasks {
		if strings.HasPrefix(row.Task, prefix) {
			session, task, matches = row.Session, row.Task, matches+1
		} else if strings.HasPrefix(row.Session, prefix) { // then it could be several sessions
			return "", "", usage(unknown)
		}
	}
	if err == nil && matches != 1 {
		err = usage(unknown)
	}
	return session, task, err
}

// taskSelector holds the arguments with which `reins diff` and `reins undo` name a task.
type taskSelector struct {
	folder, id string
}

func atMostOneID(cmd *cobra.Command, words []string) error {
	if len(words) > 1 || len(words) == 1 && words[0] == "" {
		return usagef("`%s` takes one ID at most; `reins sessions` lists them", cmd.CommandPath())
	}
	return nil
}

// taskSearch is where to look for the task.
type taskSearch struct {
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

func (t taskSelector) search(use func(taskSearch) error) error {
	return withStore(func(stored *store.Store) error {
		search, err := t.resolve(stored)
		if err != nil {
			return err
		}
		return withIdleClient(func(client engine.Client) error {
			search.engine = client
			return use(search)
		})
	})
}

func (t taskSelector) resolve(stored *store.Store) (search taskSearch, err error) {
	workspace, err := resolveWorkspace(t.folder)
	if err != nil {
		return search, err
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
func rewindWithID(stored *store.Store, sessions []journal.Summary, prefix string) (session, rewind string) {
	if len(prefix) < undotext.IDLength {
		return "", ""
	}
	for _, row := range sessions {
		events, _, _ := stored.Events(row.Session, 0) // what can be read is enough
		for _, event := range slices.Backward(events) {
			if _, inherited := event.Body.(journal.Forked); inherited {
				break
			}
			if undone, isUndo := event.Body.(journal.Undone); isUndo && undone.Rewind > 0 && strings.HasPrefix(undone.Task, prefix) {
				return row.Session, undone.Task
			}
		}
	}
	return "", ""
}

// latest returns the latest task that may have changed files, or the one that the ID names.
func (s taskSearch) latest() (foundChanges, error) {
	return s.latestMatching(func(engine.Changes) bool { return true })
}

// latestMatching goes back through each session's tasks until one fits.
func (s taskSearch) latestMatching(matches func(engine.Changes) bool) (found foundChanges, err error) {
	for _, row := range s.sessions {
		if row.Updated.Before(found.Updated) {
			break
		}
		session, err := s.engine.Open(row.Session)
		if err != nil {
			return found, err
		}
		changes, err := session.Files().Changes(s.task)
		for err == nil && !matches(changes) && changes.Earlier != "" {
			changes, err = session.Files().Changes(changes.Earlier)
		}
		if err != nil && !errors.Is(err, engine.ErrNoChanges) {
			return found, err
		}
		if err == nil && matches(changes) && changes.Updated.After(found.Updated) {
			found = foundChanges{changes, session, row}
		}
	}
	if found.session == nil {
		return found, engine.ErrNoChanges
	}
	return found, nil
}

// before returns the ID of the task that the user might undo after this one, or "".
func (s taskSearch) before(task engine.Changes) string {
	if len(s.sessions) == 1 {
		return task.Earlier
	}
	earlier, err := s.latestMatching(func(other engine.Changes) bool {
		return other.Task != task.Task && len(other.Files) > 0 && !other.Undone
	})
	if err != nil { // this is only for a hint, so an error in another session must not stop the undo
		return task.Earlier
	}
	return earlier.Task
}
