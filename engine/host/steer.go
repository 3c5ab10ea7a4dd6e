package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/control"
)

// This file is both ends of steering a task from another process.

const (
	// steerPatience bounds a request. A message may first have to wait for the model's server.
	steerPatience = serverPatience + 5*time.Second

	// liveInterval is the least time between two updates to a watcher in another process.
	liveInterval = 20 * time.Millisecond
)

func (s *session) socket() control.Socket { return control.SocketOf(s.host.config.DataDir, s.ID()) }

// forward makes a request of the process that runs the task, and reports whether there is one.
func (s *session) forward(request control.Request) (reply control.Reply, forwarded bool, err error) {
	if s.runner.running.Load() != nil {
		return reply, false, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), steerPatience)
	defer cancel()
	if reply, err = s.socket().Call(ctx, request); errors.Is(err, engine.ErrNotRunning) {
		return reply, false, nil
	}
	return reply, true, err
}

// steer forwards a request, or else does the same here.
func (s *session) steer(request control.Request, here func() error) error {
	if _, forwarded, err := s.forward(request); forwarded {
		return err
	}
	return here()
}

// serve carries out another process's request on the task that runs here.
func (s *session) serve(ctx context.Context, request control.Request) (reply control.Reply, err error) {
	switch request.Op {
	case control.Watch:
		reply.Live, err = s.awaitLive(ctx, request.Number)
	case control.Answer:
		err = s.runner.answer(request.Number, request.Answer)
	case control.Send:
		if len(request.Text) > engine.MaxMessage {
			return reply, engine.ErrTooLong
		}
		if request.Text, err = s.admit(request.Text); err == nil {
			err = s.runner.queue(request.Text)
		}
	case control.TakeBack:
		reply.Texts, err = s.takeBack()
	case control.Pause:
		s.runner.pause()
	case control.Cancel:
		err = s.runner.cancel()
	case control.Rename:
		err = s.rename(request.Text)
	case control.SetApproval:
		if !slices.Contains(engine.ApprovalModes(), engine.ApprovalMode(request.Text)) {
			return reply, fmt.Errorf("%.40q is no approval mode", request.Text)
		}
		s.Settings().SetApproval(engine.ApprovalMode(request.Text))
	case control.SetPlanning:
		s.Settings().SetPlanning(request.On)
	default:
		err = fmt.Errorf("the reins that runs this task is older, and cannot %.40s", request.Op)
	}
	return reply, err
}

// awaitLive waits until the session is not as a watcher last saw it.
func (s *session) awaitLive(ctx context.Context, seen int) (control.Live, error) {
	if live, changed := s.log.Live(); live.Version == seen {
		select {
		case <-changed:
			time.Sleep(liveInterval)
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return control.Live{}, engine.ErrNotRunning
	}
	before, _ := s.log.Live() // its version must not cover events that the store lacks
	_ = s.log.Save()          // the task's own next save reports a fault
	live, _ := s.log.Live()
	live.Version = before.Version
	return live, nil
}
