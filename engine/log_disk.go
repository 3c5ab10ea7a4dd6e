package engine

import (
	"errors"
	"slices"

	"agent/reins/store"
)

// save commits the events that are not yet on disk. If it fails they are kept, for the next try.
func (l *log) save() error {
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

// catchUp reads what other processes have added. claimed says that the session's owner is the caller.
// With store.ErrBadTail it has read what it could, and no other process is there to go on from that.
func (l *log) catchUp(claimed bool) error {
	l.mu.Lock()
	id, known, fresh, wasElsewhere := l.state.Task.Session, l.events, l.saved < len(l.events), l.elsewhere
	l.mu.Unlock()
	if fresh { // no other process has heard of it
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
			l.saved, l.elsewhere = len(l.events), elsewhere
		})
	}
	if elsewhere {
		return nil
	}
	return err
}
