package engine

import (
	"context"
	"strings"

	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

// loop works on the task until the model has answered. An error is the reason to stop short.
func (t *task) loop(ctx context.Context) error {
	if err := t.prepare(ctx); err != nil {
		return err
	}
	for {
		reply, err := t.ask(ctx)
		if err != nil {
			return err
		}
		for i, call := range reply.Calls {
			cutOff := reply.CutOff && i == len(reply.Calls)-1
			if err := t.gate(ctx, call, cutOff); err != nil {
				return err
			}
		}
		if len(reply.Calls) > 0 {
			continue
		}
		t.log.move(journal.Reflecting)
		if len(t.log.session().Queued) == 0 {
			return checkAnswer(reply)
		}
	}
}

// prepare finds the model, and journals what will open each request to it.
func (t *task) prepare(ctx context.Context) (err error) {
	if err := t.commit(); err != nil {
		return err
	}
	if t.model, err = t.session.engine.link.model(ctx); err != nil {
		return err
	}
	return t.settlePrefix()
}

// ask begins a round. All that came before is on disk before the model hears of it.
func (t *task) ask(ctx context.Context) (journal.Reply, error) {
	if err := t.mayGoOn(ctx, t.budget.beforeRound); err != nil {
		return journal.Reply{}, err
	}
	t.log.admitQueued()
	t.log.move(journal.Planning)
	if err := t.commit(); err != nil {
		return journal.Reply{}, err
	}
	session := t.log.session()
	reply, err := t.model.Ask(ctx, model.Question{Prefix: session.Prefix, Conversation: session.Conversation}, t.log.show)
	if err == nil {
		t.log.record(reply)
	} else if ctx.Err() != nil && reply.Text+reply.Reasoning != "" { // what the user has read stays on the screen
		reply.Calls, reply.Interrupted = nil, true
		t.log.record(reply)
	}
	return reply, err
}

func (t *task) mayGoOn(ctx context.Context, withinBudget func() error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return withinBudget()
}

// checkAnswer keeps a reply that is no answer from completing the task.
func checkAnswer(reply journal.Reply) error {
	switch {
	case reply.CutOff:
		return &ending{journal.Paused, journal.Guarded, "the reply was cut off by the output limit or the context window"}
	case strings.TrimSpace(reply.Text) == "":
		return &ending{journal.Paused, journal.Guarded, "the model's reply was empty"}
	}
	return nil
}
