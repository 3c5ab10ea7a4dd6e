package engine

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/memory"
	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

//go:embed prompts/memory.md
var memoryPrompt string

// remember keeps what a completed task has shown. Most show nothing, and cost no request.
func (t *task) remember(ctx context.Context) {
	if !t.config.Memory.Enabled {
		return
	}
	session := t.log.session()
	heard := memory.Hear(t.origin(), session.Messages...)
	if !hasUsedMemory(session, "forget") {
		_, err := t.forget(heard.Forget)
		t.memoryFailed(err)
	}
	asked := heard.Finding && !hasUsedMemory(session, "remember")
	statements := t.news(append(heard.Statements, t.outcomeOf(session).Conclusions(lastAnswer(session), asked)...))
	if len(statements) == 0 {
		return
	}
	for _, fact := range memory.Sift(statements, t.opinionOf(ctx, statements)) {
		_, err := t.keep(fact)
		if errors.Is(err, memory.ErrUnfit) { // its text has passed, so the fault is in the model's labels
			fact.Key, fact.Tags = "", nil
			_, err = t.keep(fact)
		}
		t.memoryFailed(err)
	}
}

// news drops the statements that are unwanted, unfit or known.
func (t *task) news(statements []memory.Statement) []memory.Statement {
	bank := t.bank()
	return slices.DeleteFunc(statements, func(statement memory.Statement) bool {
		if !t.config.Memory.Extract && !statement.Asked {
			return true
		}
		fact, err := bank.Vet(statement.Fact)
		if err != nil {
			if statement.Plain {
				t.log.noticeOnce("Memory: ", err)
			}
			return true
		}
		known, err := bank.Knows(fact)
		t.memoryFailed(err)
		return known || err != nil
	})
}

// opinionOf returns "" if the model cannot be asked. What was plainly stated is kept even so.
func (t *task) opinionOf(ctx context.Context, statements []memory.Statement) string {
	const tokensEach = 60
	inDoubt := slices.ContainsFunc(statements, func(s memory.Statement) bool { return !s.Plain })
	if !t.config.Memory.Extract || !inDoubt && t.config.Small == "" { // labels alone are not worth the main model's prompt cache
		return ""
	}
	defer t.log.busyWith("Remembering")()
	_ = t.log.save() // a crash during the wait must not lose the answer; the next save reports a fault
	reply, _ := t.session.aside(ctx, memoryGuard, model.Aside{
		System: memoryPrompt, Question: memory.Numbered(statements), Schema: json.RawMessage(memory.SiftSchema), MaxTokens: tokensEach * (len(statements) + 1),
	})
	return check.JSONIn(reply.Text)
}

// keep adds a fact, and journals each change that this makes.
func (t *task) keep(fact Fact) (Fact, error) {
	fact.Session = t.log.task().Session
	kept, err := t.bank().Add(fact)
	if err != nil || kept.Known {
		return kept.Fact, err
	}
	event := remembered(kept.Fact)
	if len(kept.Replaced) > 0 {
		event.Replaced, kept.Forgotten = kept.Replaced[0].Text, append(kept.Forgotten, kept.Replaced[1:]...)
	}
	t.log.record(event)
	t.recordForgotten(kept.Forgotten)
	return kept.Fact, nil
}

func (t *task) forget(descriptions []string) (all []Fact, err error) {
	for _, description := range descriptions {
		forgotten, err := t.bank().Forget(description)
		if err != nil {
			return all, err
		}
		t.recordForgotten(forgotten)
		all = append(all, forgotten...)
	}
	return all, nil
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

func (t *task) outcomeOf(session journal.Session) memory.Outcome {
	outcome := memory.Outcome{Workspace: t.origin(), Messages: session.Messages}
	for _, step := range session.Steps {
		if step.Result != nil && step.Name != memoryTool {
			outcome.Read = append(outcome.Read, step.Result.Output)
		}
	}
	return outcome
}

func lastAnswer(session journal.Session) string {
	for _, event := range slices.Backward(session.Conversation) {
		if reply, isReply := event.Body.(journal.Reply); isReply {
			return reply.Text
		}
	}
	return ""
}
