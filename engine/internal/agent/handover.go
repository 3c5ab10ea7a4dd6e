package agent

import (
	"context"
	"slices"

	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/mention"
	"agent/reins/store/journal"
	"agent/reins/tools/command"
)

// This file moves a running task from one process to another, with no stop in its journal.

// TakeOver is Run for a task that another process has handed over.
func (t *Task) TakeOver() *eventlog.Stop {
	t.budget.startClock()
	return t.run(func(ctx context.Context) error {
		if complete, err := t.finishRound(ctx); complete || err != nil {
			return err
		}
		return t.loop(ctx)
	})
}

// HandOver halts the task, once no call that changes anything is under way.
func (t *Task) HandOver(ctx context.Context) error {
	select {
	case t.acting <- struct{}{}:
		t.halt(HandedOver)
		<-t.acting
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// prepareHandOver journals what only this process knows, or cannot pass on.
func (t *Task) prepareHandOver() {
	t.updateChecks()
	if jobs := t.Tools.State.Jobs.Running(); len(jobs) > 0 {
		command.Stop(jobs...)
		t.Log.Record(journal.Hint{
			Note: "its background commands were stopped, as the task has left the console",
			Text: "The commands that ran in the background have been stopped. Start one again if you still need it.",
		})
	}
}

// finishRound goes on with the latest reply, which the process that handed the task over had not dealt with.
func (t *Task) finishRound(ctx context.Context) (complete bool, err error) {
	if err := t.loadModel(ctx); err != nil {
		return false, err
	}
	session := t.Log.State()
	if _, isPlan := t.openPlan(); isPlan {
		return false, nil
	}
	if open, found := t.gate.openStaged(); found && open.Name == "shell" && t.isGuided() && session.Task.Spent.Rounds == 0 { // the check's first run
		listed := listFiles(ctx, session.Task.Workspace)
		err := t.contextLoader.prepareChange(ctx, mention.Named(latestMessage(session), session.Task.Workspace, listed.files), listed)
		if _, found := t.gate.openStaged(); found && err == nil {
			t.gate.recordResult(open, NotRun)
		}
		return false, err
	}
	for i, event := range slices.Backward(session.Conversation) {
		reply, isReply := event.Body.(journal.Reply)
		switch {
		case !isReply:
			continue
		case isAnswer(reply) && i == len(session.Conversation)-1 && !reply.Interrupted && session.Task.State == journal.Reflecting:
			return t.verifier.judgeAnswer(ctx, reply)
		}
		reply.Calls = slices.DeleteFunc(slices.Clone(reply.Calls), func(call journal.Call) bool {
			return session.Step(call.ID).ID == "" || session.Step(call.ID).Result != nil
		})
		if len(reply.Calls) > 0 {
			return false, t.act(ctx, reply)
		}
		break
	}
	if state := session.Task.State; state == journal.Waiting || state == journal.Executing {
		t.Log.Move(journal.Observing)
	}
	return false, nil
}
