package engine

import (
	"context"
	"path/filepath"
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

// collected is what has happened to the files since it was last asked.
type collected struct {
	changes []journal.Change
	putBack string // for the model, if protected paths were among them
}

// collect journals the records that wait for the session, which the caller owns. Every change that a command makes
// passes here, so this is where protected paths are put back.
func (s *Session) collect(at time.Time) (found collected) {
	events := s.recordsAfter(s.log.session(), at)
	if len(events) == 0 {
		return found
	}
	for _, event := range events {
		s.log.add(event)
		found.changes = journal.Joined(found.changes, event.Body.(journal.Changed).Changes)
	}
	last := events[len(events)-1]
	last.Body = journal.Changed{Task: last.Body.(journal.Changed).Task, Changes: found.changes}
	made, news := s.putBack(last)
	found = collected{journal.Joined(found.changes, made), news}
	kept := plainChanges(journal.Net(found.changes))
	s.pointOut(kept)
	for _, change := range kept {
		s.log.mask.ReadFile(filepath.Join(s.log.task().Workspace, change.Path))
	}
	return found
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
