package host

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/changes"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/store/journal"
)

func (s *session) Fork(message int) (engine.Session, error) {
	fork, _, err := s.fork(message, "No file was put back: the folder is as it was left.")
	if err != nil {
		return nil, err
	}
	return fork, nil
}

func (s *session) ForkWithFiles(message int) (_ engine.Session, rewound engine.Changes, err error) {
	var fork *session
	var later []journal.Change
	err = s.files.WhileIdle(func() error {
		if err = s.files.FinishUndo(); err == nil {
			fork, later, err = s.fork(message, "")
		}
		return err
	})
	if err != nil {
		return nil, rewound, err
	}
	err = fork.files.WhileIdle(func() error {
		rewound, err = fork.files.RewindOver(message, later)
		return err
	})
	return fork, rewound, err
}

// fork also returns what this session has done to files since the message.
func (s *session) fork(message int, news string) (fork *session, later []journal.Change, err error) {
	past, err := s.parts.Files.Events()
	if err != nil {
		return nil, nil, err
	}
	history, draft, err := changes.EventsBefore(past, message)
	if err != nil {
		return nil, nil, err
	}
	if message == 0 && s.log.Task().State.Active() {
		return nil, nil, errors.New("its task is in mid-step; fork from one of its messages, or pause it first")
	}
	events := make([]journal.Event, len(history))
	for i, event := range history {
		events[i] = inherited(event)
		events[i].Seq = i + 1
	}
	later = changes.In(past[len(history):])
	title := journal.RenamedTo(strings.TrimSuffix(s.log.Task().Title, " (fork)") + " (fork)").Title
	for _, body := range []journal.Body{
		journal.Opened{Workspace: s.log.Task().Workspace}, // it may have moved since the message
		journal.Forked{Session: s.ID(), Title: title, Draft: draft, Later: changes.Net(later)},
		journal.Notice{Text: strings.TrimSpace(fmt.Sprintf("Forked from session %s. %s", s.ID(), news))},
	} {
		events = append(events, journal.Event{Seq: len(events) + 1, Time: time.Now(), Body: body})
	}
	id := eventlog.NewID(6)
	if err := s.host.store.Inherit(id, events); err != nil {
		return nil, nil, err
	}
	fork = s.host.session(id)
	return fork, later, fork.runner.refresh()
}

// inherited strips an event of what belongs to the parent alone: its rules, its queue, its title and an undo that it has
// yet to finish. Each event keeps its place, since compaction names them by Seq.
func inherited(event journal.Event) journal.Event {
	switch body := event.Body.(type) {
	case journal.Undone:
		if body.Pending {
			event.Body = nil
		}
	case journal.Allowed, journal.Setup, journal.Queued, journal.Renamed:
		event.Body = nil
	}
	return event
}
