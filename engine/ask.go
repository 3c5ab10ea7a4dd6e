package engine

import (
	"context"
	"errors"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/window"
	"agent/reins/store/journal"
)

// ask begins a round, and asks again for as long as each refusal teaches something.
func (t *task) ask(ctx context.Context) (journal.Reply, error) {
	if t.config.MayAsk != nil {
		if err := t.config.MayAsk(t.log.session()); err != nil {
			return journal.Reply{}, &ending{journal.Cancelled, journal.Interrupted, err.Error()}
		}
	}
	t.announceSecrets()
	t.log.move(journal.Planning)
	for {
		if err := t.makeRoom(ctx); err != nil {
			return journal.Reply{}, err
		}
		reply, err := t.askOnce(ctx)
		again := false
		if adapted, is := errors.AsType[*model.Adapted](err); is {
			t.log.record(journal.Notice{Text: adapted.What})
			t.settlePrefix()
			again = true
		} else if overflow, is := errors.AsType[*model.Overflow](err); is {
			t.log.show(Draft{})
			again, err = t.afterOverflow(ctx, overflow)
		}
		if again {
			continue
		}
		if err == nil || reply.Interrupted && reply.Text+reply.Reasoning != "" { // what the user has read of it stays
			t.log.record(reply)
		}
		return reply, err
	}
}

// askOnce puts all that came before on disk before the model hears of it.
func (t *task) askOnce(ctx context.Context) (journal.Reply, error) {
	if err := t.commit(); err != nil {
		return journal.Reply{}, err
	}
	session := t.log.session()
	question := t.nextQuestion(ctx, session)
	t.log.trail.setProvider(t.model.Provider())
	reply, err := t.model.Ask(ctx, question, t.log.show)
	t.log.mask.NoteInvented(reply.Text + "\n" + reply.Reasoning)
	for _, call := range reply.Calls {
		t.log.mask.NoteInvented(call.Arguments)
	}
	reply.Shape = t.model.Shape(question)
	if question.AnswerSchema != nil && isAnswer(reply) {
		reply.Text = check.JSONIn(reply.Text)
	}
	reply.Usage.Cost = t.config.Prices[session.Prefix.Model].of(reply.Usage)
	if reply.Usage.Prompt > 0 {
		reply.Usage.Estimate = window.Estimate(session)
	}
	return reply, err
}

func (t *task) nextQuestion(ctx context.Context, session journal.Session) model.Question {
	question := model.Question{
		Prefix: session.Prefix, Conversation: session.Conversation, Size: window.Size(session), AnswerSchema: session.Required.Schema,
		Constrain: t.guards.Constrain(session), Stale: t.guards.Stale(session), Babbling: t.guards.Babbling,
	}
	if !t.config.Guards.Babble {
		question.Babbling = nil
	}
	if question.Constrain || session.Prefix.Mode == guidedMode {
		question.Needless = t.guards.Needless(session)
		if question.Paths = openablePaths(ctx, session); question.Paths != nil {
			question.Paths = append(question.Paths, t.session.shells.Paths()...)
		}
	}
	return question
}
