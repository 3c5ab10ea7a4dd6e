package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agent/reins/engine"
	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/prompt/window"
	"agent/reins/engine/internal/toolset"
	"agent/reins/store/journal"
)

// loop works on the task until it is complete. An error is the reason to stop short.
func (t *Task) loop(ctx context.Context) error {
	if err := t.Log.Commit(); err != nil {
		return err
	}
	if plan, isOpen := t.openPlan(); isOpen {
		t.Log.Move(journal.Observing)
		t.Log.Move(journal.Reflecting)
		if complete, err := t.verifier.propose(ctx, plan.Text); complete || err != nil {
			return err
		}
	}
	for {
		if err := t.beginRound(ctx); err != nil {
			return err
		}
		reply, err := t.ask(ctx)
		if err != nil {
			return err
		}
		complete := false
		if isAnswer(reply) {
			complete, err = t.verifier.judgeAnswer(ctx, reply)
		} else {
			err = t.act(ctx, reply)
		}
		if complete || err != nil {
			return err
		}
	}
}

func isAnswer(reply journal.Reply) bool {
	return len(reply.Calls) == 0 && reply.Garbled == "" && !reply.Babbled
}

// beginRound takes in the model, the messages and the checks that the user has given since the last round.
func (t *Task) beginRound(ctx context.Context) error {
	if t.choice != t.Router.Choice() {
		if err := t.loadModel(ctx); err != nil {
			return err
		}
		t.Trace.SetServer(t.model.Provider(), t.model.ServerURL())
	}
	if err := cmp.Or(context.Cause(ctx), t.budget.beforeRound()); err != nil {
		return err
	}
	t.Log.AdmitQueued()
	return t.contextLoader.load(ctx)
}

// act passes the reply's calls through the gate, and then lets the guards see how the round went.
func (t *Task) act(ctx context.Context, reply journal.Reply) error {
	whole := len(reply.Calls)
	if reply.CutOff {
		whole--
	}
	for i, call := range reply.Calls {
		if err := t.gate.pass(ctx, call, i >= whole, reply.Calls[min(i+1, whole):whole]...); err != nil {
			return err
		}
	}
	t.Log.Move(journal.Observing)
	if t.isAttemptSpent() && t.restart(ctx, "the model's changes came to nothing") {
		return nil
	}
	if t.hasWrittenAfresh(reply) {
		if acted, err := t.verifier.judgeEarly(ctx); acted || err != nil {
			return err
		}
	}
	t.listAfterFailure(ctx)
	verdict := t.guards.AfterRound(t.Log.State())
	return t.applyGuard(ctx, t.verifier.judgeProgress(ctx, verdict))
}

// ask gets the model's next reply. It asks again if a refusal has led to other settings or a shorter conversation.
func (t *Task) ask(ctx context.Context) (journal.Reply, error) {
	if t.Config.MayAsk != nil {
		if err := t.Config.MayAsk(t.Log.State()); err != nil {
			return journal.Reply{}, eventlog.Cancel(journal.Interrupted, err.Error())
		}
	}
	t.Secrets.Announce()
	t.Log.Move(journal.Planning)
	for {
		if err := t.makeRoom(ctx); err != nil {
			return journal.Reply{}, err
		}
		reply, err := t.askOnce(ctx)
		again := false
		if adapted, is := errors.AsType[*model.Adapted](err); is {
			t.Log.Notice(adapted.What)
			t.Prompt.Update(ctx, t.model)
			again = true
		} else if overflow, is := errors.AsType[*model.Overflow](err); is {
			t.Log.ShowDraft(engine.Draft{})
			again, err = t.afterOverflow(ctx, overflow)
		}
		if again {
			continue
		}
		if err == nil || reply.Interrupted && reply.Text+reply.Reasoning != "" && !errors.Is(context.Cause(ctx), HandedOver) { // what the user has read of it stays
			t.Log.Record(reply)
		}
		return reply, err
	}
}

// makeRoom compacts the conversation if that is due, and fails the task if what must stay cannot fit.
func (t *Task) makeRoom(ctx context.Context) error {
	before := t.Log.State()
	if !t.Compactor.IfDue(ctx) {
		return nil
	}
	t.memory.RecallLost(ctx, before)
	return cmp.Or(context.Cause(ctx), t.Compactor.CheckRoom())
}

// afterOverflow takes in the smaller window that a server's refusal has shown, and reports whether to ask again.
func (t *Task) afterOverflow(ctx context.Context, overflow *model.Overflow) (again bool, err error) {
	before := t.Log.State()
	t.Prompt.Update(ctx, t.model)
	if now := t.Log.State().Prefix.Window; now != before.Prefix.Window {
		t.Log.Notice(fmt.Sprintf("The request did not fit, so the window is now taken to be %d tokens.", now))
	}
	defer t.memory.RecallLost(ctx, before)
	return t.Compactor.AfterOverflow(ctx, overflow)
}

// askOnce first saves the journal, since the wait for a reply is where a crash is likeliest.
func (t *Task) askOnce(ctx context.Context) (journal.Reply, error) {
	if err := t.Log.Commit(); err != nil {
		return journal.Reply{}, err
	}
	session := t.Log.State()
	question := t.nextQuestion(ctx, session)
	t.Trace.SetServer(t.model.Provider(), t.model.ServerURL())
	reply, err := t.model.Ask(ctx, question, t.Log.ShowDraft)
	t.Log.Mask.NoteInvented(reply.Text + "\n" + reply.Reasoning)
	for _, call := range reply.Calls {
		t.Log.Mask.NoteInvented(call.Arguments)
	}
	reply.Shape = t.model.Shape(question)
	if question.AnswerSchema != nil && isAnswer(reply) {
		reply.Text = check.JSONIn(reply.Text)
	}
	reply.Usage.Cost = t.Router.Cost(session.Prefix.Model, reply.Usage)
	reply.Usage.Cost += t.Router.Cost(session.Prefix.Model, journal.Usage{Prompt: reply.Block.Usage.Prompt, Cached: reply.Block.Usage.Cached})
	if reply.Usage.Prompt > 0 {
		reply.Usage.Estimate = window.Estimate(session)
	}
	return reply, err
}

func (t *Task) nextQuestion(ctx context.Context, session journal.Session) model.Question {
	question := model.Question{
		Prefix: session.Prefix, Conversation: session.Conversation, Size: window.Size(session), AnswerSchema: session.Required.Schema,
		Constrain: t.guards.Constrain(session), RepeatedTools: t.guards.RepeatedTools(session), Babbling: t.guards.Babbling,
		Varied: session.Task.Attempt > 1,
	}
	if !t.Config.Guards.Babble {
		question.Babbling = nil
	}
	if question.Constrain || session.Prefix.Mode == toolset.Guided {
		narrower{t.state}.narrow(ctx, session, &question)
	}
	return question
}
