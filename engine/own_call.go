package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"agent/reins/store/journal"
)

// ownCall is a call that the user makes, with no model.
type ownCall struct {
	call journal.Call
	then *ending // how the task stands afterwards; nil is completed
}

// Call starts the user's own call of a tool, and returns without waiting for it. No model is asked, but a later
// request shows the model the call and its result. It needs no approval; deny rules and the sandbox hold.
// It is a task of its own, which completes whatever the call's Result; but a paused task takes it in, and stays paused.
func (s *Session) Call(tool, arguments string) error {
	if len(tool)+len(arguments) > MaxMessage {
		return fmt.Errorf("the call is %d bytes and the limit is %d", len(tool)+len(arguments), MaxMessage)
	}
	s.findSecretFiles()
	s.lockSettled()
	defer s.control.Unlock()
	switch {
	case s.engine.isClosed():
		return errClosed
	case s.running.Load() != nil:
		return errors.New("a task is running; wait for it, or interrupt it first")
	}
	if err := s.own(); err != nil {
		return err
	}
	own := &ownCall{call: journal.Call{ID: newCallID(), Name: tool, Arguments: arguments}}
	if task := s.log.task(); task.State == journal.Paused {
		own.then = &ending{journal.Paused, task.Reason, "the task is still paused"}
	}
	return s.launch(s.log.mask.Hide(own.title()), own)
}

// title is the call as the user might have typed it.
func (c *ownCall) title() string {
	var arguments struct{ Command string }
	if json.Unmarshal([]byte(c.call.Arguments), &arguments) == nil && c.call.Name == "shell" && arguments.Command != "" {
		return "!" + arguments.Command
	}
	return strings.ToValidUTF8(c.call.Name+" "+c.call.Arguments, "\uFFFD")
}

// make stands in for the loop, and says how the task ends. If it is interrupted, there is nothing to resume.
func (c *ownCall) make(ctx context.Context, t *task) *ending {
	t.log.record(journal.Hint{Text: "The user made the next call themselves. It needs no reply."})
	t.log.record(journal.Reply{Staged: true, Calls: []journal.Call{c.call}})
	env := t.env()
	env.Shown = nil // the user may replace a file that no model has read
	action, err := t.ownRegistry(ctx, c.call.Name).Prepare(ctx, env, c.call.Name, c.call.Arguments)
	if err != nil {
		t.observe(c.call, unusable(err))
	} else if err = t.pass(ctx, proposal{call: c.call, action: action, typed: "typed"}); err != nil || ctx.Err() != nil {
		end := interrupted
		errors.As(cmp.Or(context.Cause(ctx), err), &end)
		if c.then != nil {
			return end
		}
		return &ending{journal.Cancelled, end.reason, end.detail}
	}
	if t.announceSecrets(); c.then == nil {
		t.log.move(journal.Reflecting)
	}
	return c.then
}
