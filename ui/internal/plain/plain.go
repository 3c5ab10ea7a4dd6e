// Package plain runs one task without a terminal, and prints it as text or as JSON.
//
// Start at Run. It turns the session's transcript into Events (follow.go), and hands each to a Printer: Text or JSON.
package plain

import (
	"context"
	"errors"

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
	if update.Active() { // a message would join a task whose answer is another's
		return Event{}, engine.ErrRunning
	}
	f := newFollower(session.ID(), update)
	if err := session.Send(prompt); err != nil {
		return Event{}, err
	}
	pause := func() { _ = session.Pause() } // it runs here, so that cannot fail
	defer context.AfterFunc(ctx, pause)()

	out := output{printer: printer, failed: pause}
	for running := true; running; running = update.Running {
		if update, err = cursor.Next(watching); err != nil {
			pause()
			f.moved = journal.Moved{To: journal.Paused, Reason: journal.StoreFault, Detail: err.Error()}
			break
		}
		out.show(f.read(update)...)
	}
	return out.finish(f)
}

// Wait prints the rest of a session's latest task as Run would, whichever process runs it. It leaves the task alone if ctx ends.
func Wait(ctx context.Context, session engine.Session, printer Printer) (Event, error) {
	cursor := session.Watch()
	update, err := cursor.Next(ctx)
	if err != nil {
		return Event{}, err
	}
	f, out := newFollower(session.ID(), update), output{printer: printer, failed: func() {}}
	for (update.Active() || f.moved.To.Active()) && out.err == nil {
		if update.Active() {
			update, err = cursor.Next(ctx)
		} else {
			update, err = engine.AwaitTakeOver(ctx, cursor)
		}
		switch {
		case err == nil:
			out.show(f.read(update)...)
		case ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded):
			f.moved = journal.Moved{To: journal.Paused, Reason: journal.Interrupted, Detail: "the reins that ran it has ended"}
		default:
			return Event{}, err
		}
	}
	return out.finish(f)
}

// output prints until that fails.
type output struct {
	printer Printer
	failed  func()
	err     error
}

func (o *output) show(events ...Event) {
	for _, e := range events {
		if o.err != nil {
			return
		}
		if o.err = o.printer(e); o.err != nil {
			o.failed()
		}
	}
}

func (o *output) finish(f *follower) (Event, error) {
	result := f.result()
	o.show(append(f.backgroundChanges(), result)...)
	return result, o.err
}
