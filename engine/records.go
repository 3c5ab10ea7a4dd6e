package engine

import (
	"context"
	"slices"
	"time"

	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
)

// This file brings what the workspace's snapshots have recorded for a session into its journal.

func (s *Session) files() *workspace.Workspace {
	return s.engine.snapshots.Workspace(s.log.task().Workspace)
}

func (s *Session) caller(call string) workspace.Caller {
	task := s.log.task()
	return workspace.Caller{Session: task.Session, Task: task.Task, Call: call, TaskBegan: task.Started}
}

// settle journals what the session's commands in the background have changed so far.
func (s *Session) settle(ctx context.Context) {
	if s.jobsOpen.Load() > 0 {
		_ = s.files().Settle(ctx) // the next scan finds what this one could not
	}
	s.collect(time.Now())
}

// scanIfBusy brings the records up to date, if any session has a span open.
func (s *Session) scanIfBusy() {
	ctx, cancel := context.WithTimeout(context.Background(), filesPatience)
	defer cancel()
	_ = s.files().Settle(ctx) // the next scan finds what this one could not
}

// collect journals the records that wait for the session, which the caller owns, and returns their changes.
func (s *Session) collect(at time.Time) (changes []journal.Change) {
	for _, event := range s.recordsAfter(s.log.session(), at) {
		s.log.add(event)
		changes = journal.Joined(changes, event.Body.(journal.Changed).Changes)
	}
	return changes
}

func (s *Session) recordsAfter(session journal.Session, at time.Time) (events []journal.Event) {
	if session.Task.Workspace == "" {
		return nil
	}
	for _, record := range s.files().Records(session.Task.Session, session.LastChanged) {
		if record.Task == session.Task.Task {
			record.Task = ""
		}
		events = append(events, journal.Event{Time: at, Task: session.Task.Task, Round: session.Task.Spent.Rounds, Call: record.Call, Body: record.Changed})
	}
	return events
}

// pastWithRecords is the journal as it will be once its owner has collected. Any goroutine may call it.
func (s *Session) pastWithRecords() []journal.Event {
	s.log.mu.Lock()
	past, session := slices.Clip(s.log.events), s.log.state
	s.log.mu.Unlock()
	return append(past, s.recordsAfter(session, session.Task.Updated)...)
}
