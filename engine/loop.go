package engine

import (
	"context"

	"agent/reins/store/journal"
)

// loop works on the task until it is complete. An error is the reason to stop short.
func (t *task) loop(ctx context.Context) error {
	if err := t.prepare(ctx); err != nil {
		return err
	}
	for {
		if err := t.listen(ctx); err != nil {
			return err
		}
		reply, err := t.ask(ctx)
		if err != nil {
			return err
		}
		complete := false
		if isAnswer(reply) {
			complete, err = t.reflect(ctx, reply)
		} else {
			err = t.act(ctx, reply)
		}
		if complete || err != nil {
			return err
		}
	}
}

// prepare finds the model, and journals what will open each request to it.
func (t *task) prepare(ctx context.Context) error {
	if err := t.commit(); err != nil {
		return err
	}
	if err := t.takeModel(ctx); err != nil {
		return err
	}
	t.log.trail.setProvider(t.model.Provider())
	return nil
}

// listen takes in what the user has said, required or chosen since the last round, if the task may have another.
func (t *task) listen(ctx context.Context) error {
	if err := t.mayGoOn(ctx, t.budget.beforeRound); err != nil {
		return err
	}
	if t.choice != t.session.choice.Load() {
		if err := t.takeModel(ctx); err != nil {
			return err
		}
	}
	t.session.admitQueued()
	return t.brief(ctx)
}

// act passes the reply's calls through the gate, and then lets the guards see how the round went.
func (t *task) act(ctx context.Context, reply journal.Reply) error {
	for i, call := range reply.Calls {
		cutOff := reply.CutOff && i == len(reply.Calls)-1
		if err := t.gate(ctx, call, cutOff); err != nil {
			return err
		}
	}
	t.log.move(journal.Observing)
	verdict := t.guards.AfterRound(t.log.session())
	return t.heed(ctx, t.judgeProgress(ctx, verdict))
}

// reflect decides whether an answer completes the task. The model's word is not enough.
func (t *task) reflect(ctx context.Context, answer journal.Reply) (complete bool, err error) {
	t.log.move(journal.Reflecting)
	if len(t.log.session().Queued) > 0 {
		return false, nil
	}
	if verdict := t.guards.Answer(t.log.session(), answer); verdict.Guard != "" {
		return false, t.heed(ctx, verdict)
	}
	if complete, err = t.checkCompletion(ctx, answer.Text); complete {
		t.remember(ctx)
	}
	return complete, err
}

func (t *task) mayGoOn(ctx context.Context, withinBudget func() error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return withinBudget()
}

func isAnswer(reply journal.Reply) bool {
	return len(reply.Calls) == 0 && reply.Garbled == "" && !reply.Babbled
}
