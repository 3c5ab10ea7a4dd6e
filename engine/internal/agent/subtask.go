package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/changes"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/toolset"
	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// This file hands a job to a session of its own. That has its parent's rights and asks through it, and its changes are its parent's too.

// maxJob is the size of the longest job, in bytes.
const maxJob = 32 << 10

// Subtask is a job, and what the session that does it takes from its parent.
type Subtask struct {
	Prompt string
	Config engine.Config

	parent *approver
	caller workspace.Caller
}

// Adopt makes a new session the one that does a job.
func (s *Session) Adopt(job Subtask) {
	s.parent, s.Settings.parent, s.Files.Parent = job.parent, job.parent.Settings, &job.caller
	s.Router.Follow(job.parent.Router)
}

// toolsFor is what the model can call. A sub-task cannot start another.
func (g *gate) toolsFor(call journal.Call) *tools.Registry {
	if call.Name != toolset.TaskTool.Name || !g.Tools.AllowsSubtasks() {
		return g.Tools.ForModel()
	}
	tool := toolset.TaskTool
	tool.Prepare = func(_ context.Context, _ tools.Env, raw json.RawMessage) (tools.Action, error) {
		var arguments struct{ Prompt string }
		_ = json.Unmarshal(raw, &arguments) // they have passed the schema
		prompt := strings.TrimSpace(arguments.Prompt)
		if prompt == "" || len(prompt) > maxJob {
			return tools.Action{}, errors.New("prompt must say in a few sentences what to do, and what to report.")
		}
		return tools.Action{Effect: tools.Read, Subject: prompt, Run: func(ctx context.Context) tools.Result { return g.delegate(ctx, call.ID, prompt) }}, nil
	}
	return tools.NewRegistry([]tools.Tool{tool})
}

func (g *gate) delegate(ctx context.Context, call, prompt string) tools.Result {
	if err := g.Log.Commit(); err != nil { // a crash must not hide what it does
		return tools.Result{Failed: true, Note: "not started", Output: err.Error()}
	}
	g.acting <- struct{}{}
	defer func() { <-g.acting }()
	child, err := g.RunSubtask(ctx, Subtask{Prompt: prompt, Config: g.subtaskConfig(), parent: g.approver, caller: g.Files.Caller(call)})
	done := changes.Done(g.Files.Collect(time.Now()).Changes)
	if child.Task.Task == "" {
		return tools.Result{Failed: true, Note: "not started", Output: fmt.Sprintf("The helper could not start: %v. Do the job yourself.", err)}
	}
	evidence := child.Evidence()
	g.subtask = &journal.Subtask{Session: child.Task.Session, Spent: child.Task.Spent, Command: evidence.Command, Status: evidence.Status, Uncovered: evidence.Uncovered}
	result := tools.Result{Output: lastAnswer(child), Note: string(child.Task.State), Failed: child.Task.State != journal.Completed}
	if result.Failed {
		result.Output = fmt.Sprintf("[The helper stopped before it had finished: %s.]\n%s", child.Task.Reason, result.Output)
	}
	if done != "" {
		result.Output += "\n[It " + done + ".]"
	}
	return result
}

func lastAnswer(session journal.Session) string {
	for _, event := range slices.Backward(session.Conversation) {
		if reply, isReply := event.Body.(journal.Reply); isReply && isAnswer(reply) {
			return reply.Text
		}
	}
	return ""
}

// subtaskConfig gives a job half of what is left of the budget. The task's checks and attempts stay with the task.
func (g *gate) subtaskConfig() engine.Config {
	config, session := *g.Config, g.Log.State()
	limit, spent := session.Task.Limit, session.Task.Spent
	config.Budget = journal.Budget{
		Rounds: max((limit.Rounds-spent.Rounds)/2, 1), Tokens: max((limit.Tokens-spent.Tokens)/2, 1), Calls: max((limit.Calls-spent.Calls)/2, 1),
		Time: max((limit.Time-spent.Time)/2, time.Second),
	}
	if limit.Cost > 0 {
		config.Budget.Cost = max((limit.Cost-spent.Cost)/2, 1/costUnits)
	}
	config.Checks, config.Attempts, config.Protect, config.Memory = journal.Required{}, 1, session.Protect, engine.MemoryConfig{}
	return config
}

// askThroughParent puts a sub-task's question where the user is looking.
func (a *approver) askThroughParent(ctx context.Context, asked journal.Asked) (engine.Answer, error) {
	defer a.Log.Busy("Waiting for approval in its parent")()
	a.budget.stopClock()
	defer a.budget.startClock()
	asked.Why, asked.Earlier = strings.TrimSuffix("for a sub-task: "+asked.Why, ": "), nil
	since, limit := time.Now(), a.Log.Task().Limit
	<-a.parent.acting // the user may quit rather than answer
	answer, err := a.parent.askUser(ctx, "", asked)
	a.parent.acting <- struct{}{}
	limit.Time += time.Since(since) // the wait is not its own time
	a.Log.Record(journal.Granted{Limit: limit})
	if a.parent.ctx.Err() != nil {
		err = Cancelled
	}
	approved := err == nil && answer.Choice.Accepts() && (answer.Choice != engine.Edited || asked.Command)
	a.parent.Log.Record(journal.Decided{Action: asked.Action, Authority: journal.Authority{By: byUser, From: answer.From}, Approved: approved})
	a.parent.Log.Move(journal.Executing)
	return answer, err
}

// ruleLog is the journal that has the session's rules.
func (a *approver) ruleLog() *eventlog.Log {
	if a.parent != nil {
		return a.parent.Log
	}
	return a.Log
}
