package eventlog

import (
	"errors"
	"slices"

	"agent/reins/store"
	"agent/reins/store/journal"
)

// Save commits the events that are not yet on disk. If it fails they are kept, for the next try.
func (l *Log) Save() error {
	l.trace.follow(l.Task().Session, l.Events())
	l.saving.Lock()
	defer l.saving.Unlock()
	l.mu.Lock()
	task, saved, unsaved := l.state.Task, l.events[:l.saved], slices.Clip(l.events[l.saved:])
	l.mu.Unlock()
	if len(unsaved) == 0 {
		return nil
	}
	err := l.store.Append(task, unsaved)
	if errors.Is(err, store.ErrStale) { // damage may have taken events that are still known here
		if err = l.store.Restore(task.Session, saved); err == nil {
			err = l.store.Append(task, unsaved)
		}
	}
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.saved += len(unsaved)
	return nil
}

// Commit is Save for a task, which must pause if its events cannot be stored.
func (l *Log) Commit() error {
	if err := l.Save(); err != nil {
		return Pause(journal.StoreFault, "the session could not be saved: "+err.Error())
	}
	return nil
}

// CatchUp reads what other processes have added. claimed says that the session's owner is the caller.
// It returns store.ErrBadTail if the journal is damaged and no other process is running the session.
func (l *Log) CatchUp(claimed bool) error {
	l.mu.Lock()
	id, known, fresh, wasElsewhere := l.state.Task.Session, l.events, l.saved < len(l.events), l.live.elsewhere
	l.mu.Unlock()
	if fresh { // it has unsaved events, so no other process can have added any
		return nil
	}
	events, owned, err := l.store.Events(id, max(0, len(known)-1))
	if err != nil && !errors.Is(err, store.ErrBadTail) {
		return err
	}
	if len(known) > 0 && len(events) > 0 {
		if !events[0].Time.Equal(known[len(known)-1].Time) { // after damage, it went on from an earlier point
			return store.ErrStale
		}
		events = events[1:]
	}
	elsewhere := owned && !claimed
	if len(events) > 0 || elsewhere != wasElsewhere {
		l.change(func() {
			for _, event := range events {
				l.state.Apply(event)
			}
			l.events = append(l.events, events...)
			l.saved, l.live.elsewhere = len(l.events), elsewhere
		})
	}
	if elsewhere {
		return nil
	}
	return err
}
