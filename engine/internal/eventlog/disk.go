package eventlog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"agent/reins/store"
	"agent/reins/store/journal"
)

// Save commits the events that are not yet on disk. If it fails they are kept, for the next try.
func (l *Log) Save() error {
	l.trace.follow(l.Task().Session, l.Recent())
	l.saving.Lock()
	defer l.saving.Unlock()
	l.mu.Lock()
	task, isWhole, saved, unsaved := l.state.Task, l.dropped == 0, l.events[:l.saved], slices.Clip(l.events[l.saved:])
	l.mu.Unlock()
	if len(unsaved) == 0 {
		return nil
	}
	err := l.store.Append(task, unsaved)
	if errors.Is(err, store.ErrStale) && isWhole { // damage may have taken events that are still known here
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
	l.dropOld()
	return nil
}

// keptEvents is how many stay in memory at the least, so that a long session costs no more than a short one.
const keptEvents = 2000

// dropOld forgets whole tasks that are on disk. The caller holds saving and mu.
func (l *Log) dropOld() {
	if l.saved < 2*keptEvents {
		return
	}
	for cut := l.saved - keptEvents; cut > 0; cut-- {
		if _, begins := l.events[cut].Body.(journal.Started); begins {
			l.dropped, l.events, l.saved = l.dropped+cut, slices.Clone(l.events[cut:]), l.saved-cut
			return
		}
	}
}

// after returns the events after the first skip, given those in memory and how many come before them.
func (l *Log) after(skip, dropped int, recent []journal.Event) ([]journal.Event, error) {
	if skip >= dropped {
		return recent[skip-dropped:], nil
	}
	stored, _, err := l.store.Events(l.Task().Session, skip)
	if len(stored) < dropped-skip {
		return nil, fmt.Errorf("the start of the session cannot be read: %w", cmp.Or(err, store.ErrNoSession))
	}
	return append(stored[:dropped-skip], recent...), nil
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
	id, dropped, known, fresh, wasElsewhere := l.state.Task.Session, l.dropped, l.events, l.saved < len(l.events), l.live.elsewhere
	l.mu.Unlock()
	if fresh { // it has unsaved events, so no other process can have added any
		return nil
	}
	events, owned, err := l.store.Events(id, max(0, dropped+len(known)-1))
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
