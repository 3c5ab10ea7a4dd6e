package engine

import (
	"context"
	"errors"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

// ask begins a round. All that came before is on disk before the model hears of it.
func (t *task) ask(ctx context.Context) (journal.Reply, error) {
	t.log.move(journal.Planning)
	for {
		if err := t.commit(); err != nil {
			return journal.Reply{}, err
		}
		question := t.nextQuestion(ctx)
		reply, err := t.model.Ask(ctx, question, t.log.show)
		if adapted, again := errors.AsType[*model.Adapted](err); again {
			t.log.record(journal.Notice{Text: adapted.What})
			if err := t.settlePrefix(); err != nil {
				return journal.Reply{}, err
			}
			continue
		}
		if question.AnswerSchema != nil && isAnswer(reply) {
			reply.Text = check.JSONIn(reply.Text)
		}
		if err == nil || reply.Text+reply.Reasoning != "" { // what the user has read of an interrupted reply stays
			reply.Usage.Cost = t.config.Prices[question.Prefix.Model].of(reply.Usage)
			t.log.record(reply)
		}
		return reply, err
	}
}

func (t *task) nextQuestion(ctx context.Context) model.Question {
	session := t.log.session()
	question := model.Question{
		Prefix: session.Prefix, Conversation: session.Conversation, AnswerSchema: session.Required.Schema,
		Constrain: t.guards.Constrain(session), Stale: t.guards.Stale(session), Babbling: t.guards.Babbling,
	}
	if !t.config.Guards.Babble {
		question.Babbling = nil
	}
	if question.Constrain || session.Prefix.Mode == guidedMode {
		question.Paths = openablePaths(ctx, session)
	}
	return question
}
