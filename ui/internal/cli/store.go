package cli

import (
	"errors"
	"math"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/config"
)

// withStore tells the user of any repair that the store needed.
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

// idleEngine runs no task, so it reads no config: a task that broke the config can still be undone.
func idleEngine() (engine.Client, error) {
	return host.New(engine.Config{
		DataDir: config.DataDir(), Approve: engine.ApproveRead, ToolTimeout: time.Second,
		Budget: journal.Budget{Rounds: 1, Tokens: 1, Calls: 1, Time: time.Second},
	})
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

func sessionWithID(start string) (found journal.Summary, err error) {
	err = withStore(func(stored *store.Store) error {
		found, err = stored.Session(start)
		return err
	})
	if errors.Is(err, store.ErrNoSession) {
		err = usage(err)
	}
	return found, err
}

func sessionOrTask(stored *store.Store, start string) (session, task string, err error) {
	session, unknown := stored.Find(start)
	if !errors.Is(unknown, store.ErrNoSession) {
		return session, "", unknown
	}
	tasks, err := stored.Tasks(math.MaxInt)
	matches := 0
	for _, row := range tasks {
		if strings.HasPrefix(row.Task, start) {
			session, task, matches = row.Session, row.Task, matches+1
		} else if strings.HasPrefix(row.Session, start) { // then it could be several sessions
			return "", "", usage(unknown)
		}
	}
	if err == nil && matches != 1 {
		err = usage(unknown)
	}
	return session, task, err
}
