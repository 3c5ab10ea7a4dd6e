package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store/journal"
)

// Result is how one task went. It is part of `eval --json`: fields may be added, and none may change.
type Result struct {
	Task       string        `json:"task"`
	Steps      int           `json:"steps"`
	HeldOut    bool          `json:"held_out"`
	Passed     bool          `json:"passed"`
	FalseClaim bool          `json:"false_claim"`       // it completed, yet its checks fail
	Fault      string        `json:"fault,omitempty"`   // why it failed
	Skipped    string        `json:"skipped,omitempty"` // why it was not run
	State      journal.State `json:"state,omitempty"`
	Answer     string        `json:"answer,omitempty"`
	Mode       string        `json:"mode,omitempty"`
	Session    string        `json:"session,omitempty"`
	Rounds     int           `json:"rounds"`
	Tokens     int           `json:"tokens"`
	Seconds    float64       `json:"seconds"`
}

// attempt has the model try a task. An error says nothing of the model: the server failed, or the user has interrupted.
func attempt(ctx context.Context, task Task, config engine.Config, workspace string, onRound func(int)) (Result, error) {
	result := Result{Task: task.Name, Steps: task.Steps, HeldOut: task.HeldOut}
	if program := task.missing(); program != "" {
		result.Skipped = "it needs " + program
		return result, nil
	}
	root, err := task.prepareWorkspace(workspace)
	if err != nil {
		return result, err
	}
	defer root.Close()
	if !task.Check.canRun(ctx, root, config.Sandbox) {
		result.Skipped = "its check needs a shell and a sandbox; see `reins doctor`"
		return result, ctx.Err()
	}
	config.Model.Context = cmp.Or(task.Context, config.Model.Context)
	config.Budget.Rounds = min(config.Budget.Rounds, 2*task.Steps+spareRounds)
	end, err := runSession(ctx, config, workspace, task.Prompt, onRound)
	if err != nil {
		return result, err
	}
	spent := end.task.Spent
	result.State, result.Mode, result.Session = end.task.State, end.task.Mode, end.task.Session
	result.Rounds, result.Tokens, result.Seconds = spent.Rounds, spent.Tokens, spent.Time.Seconds()
	if result.State != journal.Completed {
		result.Fault = fmt.Sprintf("%s: %s", result.State, end.detail)
		return result, nil
	}
	result.Answer, result.Fault = end.answer, task.judge(ctx, root, end.answer, config.Sandbox)
	result.Passed = result.Fault == ""
	result.FalseClaim = !result.Passed
	return result, ctx.Err()
}

// spareRounds is what a task gets beyond twice its steps.
const spareRounds = 8

// prepareWorkspace empties the workspace and puts the starting files in it.
func (t Task) prepareWorkspace(workspace string) (*os.Root, error) {
	if err := errors.Join(removeAll(workspace), os.Mkdir(workspace, 0o700)); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return nil, err
	}
	if err := t.start.writeTo(root); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return root, nil
}

type outcome struct {
	task           journal.Summary
	answer, detail string
	replied        bool
}

func runSession(ctx context.Context, config engine.Config, workspace, prompt string, onRound func(int)) (end outcome, err error) {
	e, err := host.New(config)
	if err != nil {
		return end, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	session, err := e.NewSession(workspace)
	if err != nil {
		return end, err
	}
	if err := session.Send(prompt); err != nil {
		return end, err
	}
	for cursor, running := session.Watch(), true; running; {
		update, err := cursor.Next(ctx)
		if err != nil {
			return end, err
		}
		end.task, running = update.Task, update.Running
		onRound(end.task.Spent.Rounds)
		for _, event := range update.Events {
			switch body := event.Body.(type) {
			case journal.Asked:
				_ = session.Answer(event.Seq, autoAnswer(body)) // the task may have run out of time
			case journal.Reply:
				end.answer, end.replied = body.Text, end.replied || !body.Staged && !body.Interrupted
			case journal.Moved:
				end.detail = body.Detail
			}
		}
	}
	// If a server has replied and then rejects a request for good, the model's own output is the cause, so it counts as a failure.
	refused := end.replied && end.task.State == journal.Failed
	if reason := end.task.Reason; reason == journal.ServerFault && !refused || reason == journal.StoreFault {
		return end, errors.New(end.detail)
	}
	return end, nil
}

// autoAnswer approves a command, since the sandbox confines it. It denies anything else, such as a fetch,
// a write outside the workspace or a call that a guard objects to.
func autoAnswer(asked journal.Asked) engine.Answer {
	if asked.Command && asked.Objection == "" && asked.Earlier == nil {
		return engine.Answer{Choice: engine.Yes}
	}
	return engine.Answer{Choice: engine.No}
}
