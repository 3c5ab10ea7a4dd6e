package engine

import (
	"context"
	"slices"
	"time"

	"agent/reins/store/journal"
)

// pollInterval is how often a cursor looks for what other processes have added.
const pollInterval = 500 * time.Millisecond

// Update is the news of a session.
type Update struct {
	Events    []journal.Event // every one since the last update
	Task      journal.Summary // the latest task, after them
	Draft     Draft           // the reply being streamed: only its latest value
	Output    string          // the end of what the running command has printed
	Chore     string          // what reins itself is busy with, such as "Compacting"
	Since     time.Time       // when the present chore, state or phase of the draft began
	Running   bool            // this engine is working on the task
	Elsewhere bool            // another process is, so the session is read-only here
}

// Cursor follows one session, for one goroutine. A slow reader misses no event and delays no task.
type Cursor struct {
	session *Session
	read    int
	changed <-chan struct{} // nil before the first update
}

// Watch returns a cursor at the start of the session.
func (s *Session) Watch() *Cursor {
	return &Cursor{session: s}
}

// Next waits for news. The first call returns at once, with the whole past.
func (c *Cursor) Next(ctx context.Context) (Update, error) {
	for c.changed != nil {
		select {
		case <-c.changed:
			return c.take(), nil
		case <-ctx.Done():
			return Update{}, ctx.Err()
		case <-time.After(pollInterval):
			if err := c.session.refresh(); err != nil {
				return Update{}, err
			}
		}
	}
	return c.take(), nil
}

func (c *Cursor) take() Update {
	l := c.session.log
	l.mu.Lock()
	defer l.mu.Unlock()
	update := Update{
		Events: slices.Clip(l.events[c.read:]), Task: l.state.Task, Draft: l.draft, Output: l.output, Chore: l.chore,
		Since: l.since, Running: l.running, Elsewhere: l.elsewhere,
	}
	if !l.running && !l.elsewhere {
		update.Task = update.Task.Unowned()
	}
	c.read, c.changed = len(l.events), l.changed
	return update
}
