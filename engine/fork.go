package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/store/journal"
)

// ErrNoSuchMessage means that Fork was given a number that none of the session's messages has.
var ErrNoSuchMessage = errors.New("no such message")

// Fork stores a new session with the history before one of the user's messages, counted from 1, and with that message
// as its draft; 0 takes the whole history. No file is put back, and the fork's Undo reaches nothing that came before it.
func (s *Session) Fork(message int) (*Session, error) {
	fork, _, err := s.fork(message, "No file was put back: the folder is as it was left.")
	return fork, err
}

// fork also returns what this session has done to files since the message.
func (s *Session) fork(message int, news string) (fork *Session, later []journal.Change, err error) {
	past := s.pastWithRecords()
	history, draft, err := historyBefore(past, message)
	if err != nil {
		return nil, nil, err
	}
	if message == 0 && s.log.task().State.Active() {
		return nil, nil, errors.New("its task is in mid-step; fork from one of its messages, or pause it first")
	}
	events := make([]journal.Event, len(history))
	for i, event := range history {
		events[i] = inherited(event)
		events[i].Seq = i + 1
	}
	later = changesIn(past[len(history):])
	title := journal.RenamedTo(strings.TrimSuffix(s.log.task().Title, " (fork)") + " (fork)").Title
	for _, body := range []journal.Body{
		journal.Forked{Session: s.ID(), Title: title, Draft: draft, Later: plainChanges(journal.Net(later))},
		journal.Notice{Text: strings.TrimSpace(fmt.Sprintf("Forked from session %s. %s", s.ID(), news))},
	} {
		events = append(events, journal.Event{Seq: len(events) + 1, Time: time.Now(), Body: body})
	}
	id := randomID(6)
	if err := s.engine.store.Inherit(id, events); err != nil {
		return nil, nil, err
	}
	fork, err = s.engine.Open(id)
	return fork, later, err
}

// historyBefore leaves out the start of a task that the message began, or resumed.
func historyBefore(events []journal.Event, message int) (history []journal.Event, text string, err error) {
	if message == 0 {
		return events, "", nil
	}
	count := 0
	for i, event := range events {
		if body, isMessage := event.Body.(journal.Message); isMessage {
			if count++; count == message {
				for i > 1 && leadsToAMessage(events[i-1].Body) {
					i--
				}
				return slices.Clip(events[:i]), body.Text, nil
			}
		}
	}
	return nil, "", fmt.Errorf("%w: the session has %s", ErrNoSuchMessage, plural(count, "message"))
}

func leadsToAMessage(body journal.Body) bool {
	switch body := body.(type) {
	case journal.Started, journal.Granted, journal.Notice:
		return true
	case journal.Moved:
		return body.To == journal.Parsing
	default:
		return false
	}
}

// inherited strips an event of what belongs to the parent alone: its rules, its queue, its title and an undo that it has
// yet to finish. Each event keeps its place, since compaction names them by Seq.
func inherited(event journal.Event) journal.Event {
	switch body := event.Body.(type) {
	case journal.Undone:
		if body.Pending {
			event.Body = nil
		}
	case journal.Allowed, journal.Queued, journal.Renamed:
		event.Body = nil
	}
	return event
}
