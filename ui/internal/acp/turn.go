package acp

import (
	"cmp"
	"context"
	"errors"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agent/reins/engine"
	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
)

// runTurn sends a message, and shows the session until its task stops. If ctx ends first, it cancels the task.
func (s *session) runTurn(ctx context.Context, message string) (sdk.StopReason, error) {
	s.turn.Lock() // the SDK has cancelled any earlier prompt, which must end first
	defer s.turn.Unlock()
	if ctx.Err() != nil {
		return sdk.StopReasonCancelled, nil
	}
	if err := s.begin(message); err != nil {
		return "", err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	err := s.follow(ctx, &asker{session: s, abort: abort})
	switch cause := context.Cause(ctx); {
	case s.isDisconnected(): // closing the engine pauses the task, unless another process runs it
		return "", errors.New("the editor has closed the connection")
	case errors.Is(cause, context.Canceled):
		return sdk.StopReasonCancelled, s.stopTask(s.Cancel)
	case cause != nil:
		return "", errors.Join(cause, s.stopTask(s.Pause))
	case err != nil:
		return "", errors.Join(err, s.Pause())
	}
	return stopReason(s.view.moved, s.Now().Task)
}

// begin gives the message to the process that runs the task, or else starts the task here.
func (s *session) begin(message string) error {
	began, err := time.Now(), s.Join(message)
	runsHere := errors.Is(err, engine.ErrNotRunning)
	if runsHere {
		err = s.Send(message)
	}
	if err != nil {
		return err
	}
	s.view.beginTurn(began, message, runsHere)
	for _, warning := range s.warnings {
		s.view.notice(warning)
	}
	s.warnings = nil
	return nil
}

// follow shows the session until no process works on its task, or ctx ends.
func (s *session) follow(ctx context.Context, asker *asker) error {
	defer asker.withdraw()
	cursor, err := s.watch()
	if err != nil {
		return err
	}
	update, err := cursor.Next(ctx)
	for err == nil && ctx.Err() == nil {
		s.view.show(update)
		s.showMode()
		asker.follow(ctx)
		switch {
		case update.Active():
			update, err = cursor.Next(ctx)
		case s.view.moved.To.Active():
			if update, err = engine.AwaitTakeOver(ctx, cursor); errors.Is(err, context.DeadlineExceeded) {
				return errors.New("the reins that ran this task has ended, so the task is paused; send a message to go on")
			}
		default:
			return nil
		}
	}
	return err
}

// stopTask pauses or cancels the task, and shows how it ends.
func (s *session) stopTask(stop func() error) error {
	if err := stop(); err != nil {
		return err
	}
	cursor, err := s.watch()
	if err != nil {
		return err
	}
	for {
		update, err := cursor.Next(context.Background())
		if err != nil {
			return err
		}
		if s.view.show(update); !update.Active() {
			return nil
		}
	}
}

// stopReason gives end_turn only for a task that is complete. The protocol has no word for a guard or a failed check,
// but each of those stops a task once it has had all the requests that reins allows.
func stopReason(moved journal.Moved, task journal.Summary) (sdk.StopReason, error) {
	switch {
	case moved.To == journal.Completed:
		return sdk.StopReasonEndTurn, nil
	case moved.To == journal.Cancelled, moved.Reason == journal.Interrupted:
		return sdk.StopReasonCancelled, nil
	case moved.Reason == journal.Crowded, moved.Reason == journal.OverBudget && task.Spent.Tokens >= task.Limit.Tokens:
		return sdk.StopReasonMaxTokens, nil
	case moved.Reason == journal.OverBudget, moved.Reason == journal.Guarded, moved.Reason == journal.Unchanged, moved.Reason == journal.Unproven:
		return sdk.StopReasonMaxTurnRequests, nil
	}
	return "", errors.New(cmp.Or(transcript.StopText(moved.To, moved.Detail), string(moved.To)))
}
