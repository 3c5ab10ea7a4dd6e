package store

import (
	"time"

	"agent/reins/store/journal"
)

// Move gives a session another workspace, whose path is absolute and has no links in it.
func (s *Store) Move(session, folder string) error {
	claim, err := s.Claim(session)
	if err != nil {
		return err
	}
	defer claim.Close()
	events, _, err := s.Events(session, 0)
	if err != nil {
		return err
	}
	state := journal.Session{Task: journal.Summary{Session: session}}
	for _, event := range events {
		state.Apply(event)
	}
	moved := journal.Event{Seq: len(events) + 1, Time: time.Now(), Task: state.Task.Task, Round: state.Task.Spent.Rounds, Body: journal.Opened{Workspace: folder}}
	state.Apply(moved)
	return s.Append(state.Task, []journal.Event{moved})
}
