// Package plain runs one task without a terminal, and prints it as text or as JSON.
//
// Start at Run. It turns the session's transcript into Events (follow.go), and hands each to a Printer: Text or JSON.
package plain

import (
	"context"

	"agent/reins/engine"
	"agent/reins/store/journal"
)

// Printer writes one event. Its error means that no one is reading any more.
type Printer func(Event) error

// Run sends the prompt, prints what follows, and returns the last event once the task has stopped.
// The task pauses when ctx ends or printing fails. If it never started, the event's Ending is nil.
func Run(ctx context.Context, session engine.Session, prompt string, printer Printer) (Event, error) {
	watching := context.WithoutCancel(ctx) // an interrupted task still has its ending to print
	cursor := session.Watch()
	update, err := cursor.Next(watching)
	if err != nil {
		return Event{}, err
	}
	f := newFollower(session.ID(), update)
	if err := session.Send(prompt); err != nil {
		return Event{}, err
	}
	defer context.AfterFunc(ctx, session.Pause)()

	var printErr error
	show := func(events ...Event) {
		for _, e := range events {
			if printErr != nil {
				return
			}
			if printErr = printer(e); printErr != nil {
				session.Pause()
			}
		}
	}
	for running := true; running; running = update.Running {
		if update, err = cursor.Next(watching); err != nil {
			session.Pause()
			f.moved = journal.Moved{To: journal.Paused, Reason: journal.StoreFault, Detail: err.Error()}
			break
		}
		show(f.read(update)...)
	}
	result := f.result()
	show(append(f.backgroundChanges(), result)...)
	return result, printErr
}
