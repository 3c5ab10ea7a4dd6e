package engine

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"strconv"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/memory"
	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

//go:embed prompts/memory.md
var memoryPrompt string

// remember keeps or forgets what the form says that the latest message asks for, unless the memory tool has dealt with it.
func (t *task) remember(ctx context.Context) {
	if !t.config.Memory.Enabled {
		return
	}
	if t.log.session().Required.IsEmpty() { // a task that the user's checks settle costs no form
		t.request(ctx)
	}
	session := t.log.session()
	own, more := ownWords(session)
	switch form := latestForm(session); {
	case form.Surely(journal.Remember) && !hasUsedMemory(session, "remember"):
		t.keepMessage(ctx, own, more)
	case form.Surely(journal.Forget) && !hasUsedMemory(session, "forget"):
		t.forgetDescribed(own)
	}
}

// latestForm is the zero form if the latest message has had none.
func latestForm(session journal.Session) journal.Form {
	if session.Request.Formed < len(session.Messages) {
		return journal.Form{}
	}
	return session.Request.Latest
}

// ownWords is the part of the latest message that cannot have been piped in.
func ownWords(session journal.Session) (own string, more bool) {
	if len(session.Messages) == 0 {
		return "", false
	}
	return memory.OwnWords(session.Messages[len(session.Messages)-1])
}

// stated makes a fact of the user's words. It goes with every task, since a preference shares no word with most.
func (t *task) stated(text string) Fact {
	return Fact{Text: text, Workspace: t.origin(), Source: memory.Stated, Standing: true}
}

func (t *task) keepMessage(ctx context.Context, own string, more bool) {
	fact, err := t.bank().Vet(t.stated(own))
	if err != nil {
		t.log.record(journal.Notice{Text: "Memory: " + err.Error()})
		return
	}
	var labels memory.Labels
	if t.config.Small != "" || !t.config.Memory.Extract { // labels alone are not worth the main model's prompt cache
		labels = t.labelsOf(ctx, fact)
	}
	if !t.config.Memory.Extract && !labels.Asked {
		t.log.record(journal.Notice{Text: "Nothing was remembered, as memory.extract is false. `reins memory add` keeps a fact."})
		return
	}
	if err = t.keep(labels.Apply(fact)); errors.Is(err, memory.ErrUnfit) { // its text has passed, so the fault is in the labels
		err = t.keep(fact)
	}
	if t.memoryFailed(err); err == nil && more {
		t.log.record(journal.Notice{Text: "Only the first paragraph was remembered. `reins memory add` keeps more."})
	}
}

// labelsOf returns the zero labels if the model cannot be asked.
func (t *task) labelsOf(ctx context.Context, fact Fact) memory.Labels {
	const mostTokens = 120
	defer t.log.busyWith("Remembering")()
	_ = t.log.save() // a crash during the wait must not lose the answer; the next save reports a fault
	reply, _ := t.session.aside(ctx, memoryGuard, model.Aside{
		System: memoryPrompt, Question: fact.Text, Schema: json.RawMessage(memory.LabelSchema), MaxTokens: mostTokens,
	})
	return memory.ReadLabels(check.JSONIn(reply.Text))
}

func (t *task) forgetDescribed(own string) {
	fact, err := t.bank().Described(own)
	if fact.ID != 0 {
		err = t.forget(fact)
	} else if err == nil {
		t.log.record(journal.Notice{Text: "Nothing was forgotten, as no one fact clearly matches. `reins memory` lists them, and `reins memory rm` removes one."})
	}
	t.memoryFailed(err)
}

// keep adds a fact, and journals each change that this makes.
func (t *task) keep(fact Fact) error {
	fact.Session = t.log.task().Session
	kept, err := t.bank().Add(fact)
	if err != nil || kept.Known {
		return err
	}
	event := remembered(kept.Fact)
	if len(kept.Replaced) > 0 {
		event.Replaced, kept.Forgotten = kept.Replaced[0].Text, append(kept.Forgotten, kept.Replaced[1:]...)
	}
	t.log.record(event)
	t.recordForgotten(kept.Forgotten)
	return nil
}

func (t *task) forget(fact Fact) error {
	removed, err := t.bank().Remove(fact.ID)
	if err == nil {
		t.recordForgotten([]Fact{removed})
	}
	return err
}

func (t *task) recordForgotten(facts []Fact) {
	for _, fact := range facts {
		event := remembered(fact)
		event.Forgotten = true
		t.log.record(event)
	}
}

func remembered(fact Fact) journal.Remembered {
	return journal.Remembered{Fact: strconv.Itoa(fact.ID), Text: fact.Text, Everywhere: fact.Workspace == ""}
}
