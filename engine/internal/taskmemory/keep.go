// Package taskmemory is a task's use of memory. It recalls facts for each message (recall.go), keeps what the form says
// to keep (keep.go), and holds the memory tool to what the user has asked for (tool.go).
package taskmemory

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"

	"agent/reins/engine"
	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/memory"
	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/router"
	"agent/reins/store/journal"

	_ "embed"
)

//go:embed labels.md
var labelsPrompt string

// WordsOnly starts the warning that the model for embeddings could not be used.
const WordsOnly = "Memory is searched by words only, as model.embed failed: "

// Memory recalls and saves facts on behalf of one task.
type Memory struct {
	Config  *engine.Config
	Log     *eventlog.Log
	Router  *router.Router
	Bank    func(embedFailed func(error)) memory.Bank // the workspace's facts
	Request func(context.Context) journal.Request     // the form, which it may have to ask for
}

func (m *Memory) bank() memory.Bank {
	return m.Bank(func(err error) { m.Log.NoticeOnce(WordsOnly, err) })
}

// reportFault tells the user, and no more: a task does not need memory to finish.
func (m *Memory) reportFault(err error) {
	if err != nil {
		m.Log.NoticeOnce("Memory could not be used: ", err)
	}
}

// ApplyForm keeps or forgets what the form says that the latest message asks for, unless the memory tool has dealt with it.
func (m *Memory) ApplyForm(ctx context.Context) {
	if !m.Config.Memory.Enabled {
		return
	}
	// A task that the user's checks settle costs no form. But in the console they stand for every message, also one that is only talk.
	if work := m.Log.State().Work; !work.Required.Settles() || !m.Config.Unattended && len(work.Steps) == 0 {
		m.Request(ctx)
	}
	session := m.Log.State()
	own, more := ownWords(session)
	switch form := latestForm(session); {
	case form.Surely(journal.Remember) && !hasUsedMemory(session, "remember"):
		m.keepMessage(ctx, own, more)
	case form.Surely(journal.Forget) && !hasUsedMemory(session, "forget"):
		m.forgetDescribed(own)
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
func (m *Memory) stated(text string) engine.Fact {
	return engine.Fact{Text: text, Workspace: m.bank().Workspace, Source: memory.Stated, Standing: true}
}

func (m *Memory) keepMessage(ctx context.Context, own string, more bool) {
	fact, err := m.bank().Vet(m.stated(own))
	if err != nil {
		m.Log.Notice("Memory: " + err.Error())
		return
	}
	var labels memory.Labels
	if m.Config.Small != "" || !m.Config.Memory.Extract { // labels alone are not worth the main model's prompt cache
		labels = m.labelsOf(ctx, fact)
	}
	if !m.Config.Memory.Extract && !labels.Asked {
		m.Log.Notice("Nothing was remembered, as memory.extract is false. `reins memory add` keeps a fact.")
		return
	}
	if err = m.keep(labels.Apply(fact)); errors.Is(err, memory.ErrUnfit) { // its text has passed, so the fault is in the labels
		err = m.keep(fact)
	}
	if m.reportFault(err); err == nil && more {
		m.Log.Notice("Only the first paragraph was remembered. `reins memory add` keeps more.")
	}
}

// labelsOf returns the zero labels if the model cannot be asked.
func (m *Memory) labelsOf(ctx context.Context, fact engine.Fact) memory.Labels {
	const mostTokens = 120
	defer m.Log.Busy("Remembering")()
	_ = m.Log.Save() // a crash during the wait must not lose the answer; the next save reports a fault
	reply, _ := m.Router.SideRequest(ctx, memoryGuard, model.SideRequest{
		System: labelsPrompt, Question: fact.Text, Schema: json.RawMessage(memory.LabelSchema), MaxTokens: mostTokens,
	})
	return memory.ReadLabels(check.JSONIn(reply.Text))
}

func (m *Memory) forgetDescribed(own string) {
	fact, err := m.bank().Described(own)
	if fact.ID != 0 {
		err = m.forget(fact)
	} else if err == nil {
		m.Log.Notice("Nothing was forgotten, as no one fact clearly matches. `reins memory` lists them, and `reins memory rm` removes one.")
	}
	m.reportFault(err)
}

// keep adds a fact, and journals each change that this makes.
func (m *Memory) keep(fact engine.Fact) error {
	fact.Session = m.Log.Task().Session
	kept, err := m.bank().Add(fact)
	if err != nil || kept.Known {
		return err
	}
	event := remembered(kept.Fact)
	if len(kept.Replaced) > 0 {
		event.Replaced, kept.Forgotten = kept.Replaced[0].Text, append(kept.Forgotten, kept.Replaced[1:]...)
	}
	m.Log.Record(event)
	m.recordForgotten(kept.Forgotten)
	return nil
}

func (m *Memory) forget(fact engine.Fact) error {
	removed, err := m.bank().Remove(fact.ID)
	if err == nil {
		m.recordForgotten([]engine.Fact{removed})
	}
	return err
}

func (m *Memory) recordForgotten(facts []engine.Fact) {
	for _, fact := range facts {
		event := remembered(fact)
		event.Forgotten = true
		m.Log.Record(event)
	}
}

func remembered(fact engine.Fact) journal.Remembered {
	return journal.Remembered{Fact: strconv.Itoa(fact.ID), Text: fact.Text, Everywhere: fact.Workspace == ""}
}
