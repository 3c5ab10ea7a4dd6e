package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/changes"
	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/guard"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

// maxSteps bounds one call, with the further steps that it leads to.
const maxSteps = 10

// slowRead is how long a read may run before other terminals are told of it.
const slowRead = 250 * time.Millisecond

var cutOffCall = journal.Result{
	Outcome: journal.Invalid, Note: "cut off",
	Output: "This call was cut off by the output limit, so it was not run. Make it again, shorter: do the work in several small calls.",
}

// gate is the one way from a call to its effect: validate, decide, record the intent, run, and record the result.
// Every call gets exactly one result. An error stops the task, which closes the calls that are left open.
type gate struct {
	*state
	approver *approver
	checking string // the latest command that was staged as a check

	subtask *journal.Subtask // of the call that has just run
}

// pass takes one of the model's calls through the gate. later is those that follow it in its reply.
func (g *gate) pass(ctx context.Context, call journal.Call, cutOff bool, later ...journal.Call) error {
	if err := cmp.Or(context.Cause(ctx), g.budget.beforeCall()); err != nil {
		return err
	}
	if cutOff {
		g.recordResult(call, cutOffCall)
		return nil
	}
	if verdict := g.guards.BeforeCall(g.Log.State(), call); verdict.Guard != "" {
		g.recordResult(call, refusal(verdict))
		return g.applyGuard(ctx, guard.Verdict{Guard: verdict.Guard, Note: verdict.Note, Pause: verdict.Pause})
	}
	defer func() {
		if g.Tools.TakeLoaded() {
			g.updateTools()
		}
	}()
	g.Log.Mask.RereadFiles()
	action, err := g.toolsFor(call).Prepare(ctx, g.env(), call.Name, call.Arguments)
	if errors.Is(err, tools.ErrInvalidCall) && engine.IsPluginTool(call.Name) {
		g.Tools.Load(call.Name) // it has guessed at one that it knows only by name
	}
	if err = cmp.Or(err, g.refusePlaceholder(action)); err != nil {
		g.recordResult(call, unusable(err))
		return nil
	}
	if action.Change != nil && g.needsInstructions(action.Change.Path) {
		g.recordResult(call, instructionsFirst)
		g.giveInstructions([]string{action.Change.Path})
		return nil
	}
	if err := g.decideAndRun(ctx, proposal{call: call, action: action, objection: g.objection(ctx, call, action), later: later}); err != nil {
		return err
	}
	g.giveInstructions(filesOf(g.step(call.ID)))
	return nil
}

func (g *gate) step(call string) journal.Step {
	session := g.Log.State()
	return *session.Step(call)
}

// stage makes a call on the model's behalf, such as a read of a file that the user has named.
func (g *gate) stage(ctx context.Context, call journal.Call) error {
	if open, found := g.openStaged(); found { // the task was handed over while it asked
		if open.Name == call.Name && open.Arguments == call.Arguments {
			return g.pass(ctx, open, false)
		}
		g.recordResult(open, NotRun)
	}
	g.Log.Record(journal.Reply{Staged: true, Calls: []journal.Call{call}})
	return g.pass(ctx, call, false)
}

func (g *gate) openStaged() (call journal.Call, found bool) {
	if steps := g.Log.State().Steps; len(steps) > 0 {
		last := steps[len(steps)-1]
		return last.Call, last.Staged && last.Result == nil
	}
	return call, false
}

// stageCheck is stage for a command that judges the task.
func (g *gate) stageCheck(ctx context.Context, command string) error {
	g.checking = command
	return g.stage(ctx, newCall("shell", "command", command))
}

// stageImage is stage for an image, which the model cannot read for itself.
func (g *gate) stageImage(ctx context.Context, name string) error {
	if err := cmp.Or(context.Cause(ctx), g.budget.beforeCall()); err != nil {
		return err
	}
	call := newCall("read_file", "path", name)
	g.Log.Record(journal.Reply{Staged: true, Calls: []journal.Call{call}})
	action, err := builtin.PrepareImage(g.env(), name)
	if err != nil {
		g.recordResult(call, unusable(err))
		return nil
	}
	return g.decideAndRun(ctx, proposal{call: call, action: action})
}

// passOwn takes a call that the user has typed through the gate. No guard sees it.
func (g *gate) passOwn(ctx context.Context, tool, arguments string) error {
	call := journal.Call{ID: newCallID(), Name: tool, Arguments: arguments}
	g.Log.Record(journal.Hint{Text: "The user made the next call themselves. It needs no reply."})
	g.Log.Record(journal.Reply{Staged: true, Calls: []journal.Call{call}})
	env := g.env()
	env.Shown = nil // the user may replace a file that no model has read
	action, err := g.Tools.ForUser(ctx, tool).Prepare(ctx, env, tool, arguments)
	if err != nil {
		g.recordResult(call, unusable(err))
		return nil
	}
	return g.decideAndRun(ctx, proposal{call: call, action: action, typed: "typed"})
}

// newCall returns a tool call with a new ID and one string argument.
func newCall(tool, argument, value string) journal.Call {
	encoded, _ := json.Marshal(value) // a string always encodes
	return journal.Call{ID: newCallID(), Name: tool, Arguments: fmt.Sprintf(`{%q: %s}`, argument, encoded)}
}

// newCallID returns a random ID of nine characters, a length that every server accepts.
func newCallID() string {
	return eventlog.NewID(5)[:9]
}

// refusePlaceholder refuses a command, fetch or plugin call that holds a secret's placeholder.
// File tools are exempt: they restore the secrets of the file that they write.
func (g *gate) refusePlaceholder(action tools.Action) error {
	if !action.Command && action.Host == "" && action.Source.Name == "" {
		return nil
	}
	if found := g.Log.Mask.Secrets(action.Subject); found != nil {
		return fmt.Errorf("Not run: %s only stands for a secret, and the real value is never put into a command or sent away. "+
			"To change a file that holds it, use edit_file. %s", found[0].Placeholder, found[0].Advice())
	}
	return nil
}

// objection is a guard's reason against a prepared call, if any has one.
func (g *gate) objection(ctx context.Context, call journal.Call, action tools.Action) guard.Verdict {
	request := func() journal.Request { return g.form(ctx) }
	if verdict := g.guards.BeforeWrite(g.Log.State(), call, action.Change, request); verdict.Guard != "" {
		return verdict
	}
	return g.guards.Breakage(g.Log.State(), action.Change, func() string { return check.Breaks(ctx, *action.Change, g.env()) })
}

// decideAndRun decides on a prepared call, runs it and any further steps that are allowed, and records its one result.
func (g *gate) decideAndRun(ctx context.Context, p proposal) error {
	decision, err := g.approver.decide(ctx, &p)
	if err != nil {
		return err
	}
	if decision.denial != nil {
		g.recordResult(p.call, p.withEdit(*decision.denial))
		return nil
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	result, next, err := g.execute(ctx, p.call.ID, p.action, p.intent(decision))
	for steps := 1; next != nil && err == nil && ctx.Err() == nil && steps < maxSteps; steps++ {
		step := proposal{call: p.call, action: *next, earlier: new(g.fitted(p.withEdit(result)))}
		result, next, err = g.takeStep(ctx, step, result)
	}
	g.recordResult(p.call, p.withEdit(result))
	return err
}

// takeStep decides on a further step of a call, such as a redirect or a run outside the sandbox. If it does not run, the earlier result stands.
func (g *gate) takeStep(ctx context.Context, p proposal, earlier journal.Result) (journal.Result, *tools.Action, error) {
	if p.action.Escapes {
		if g.Config.Unattended {
			return earlier, nil, nil
		}
		p.action.Why += lastOutputLine(p.earlier.Output)
	}
	decision, err := g.approver.decide(ctx, &p)
	if err != nil || decision.denial != nil {
		earlier.Output += denialReasonSuffix(decision.reason)
		return earlier, nil, err
	}
	result, next, err := g.execute(ctx, p.call.ID, p.action, p.intent(decision))
	if err != nil {
		return earlier, nil, err
	}
	return p.withEdit(result), next, nil
}

// lastOutputLine quotes the end of a command's own output, for a user who has not seen it yet. What reins adds is in brackets.
func lastOutputLine(output string) string {
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "[") {
			return fmt.Sprintf("; it ended with: %.200s", line)
		}
	}
	return ""
}

// execute records the intent and runs the action. It returns a result even with an error, and any further step.
func (g *gate) execute(ctx context.Context, call string, action tools.Action, intent journal.Intent) (journal.Result, *tools.Action, error) {
	if action.Effect != tools.Read {
		g.acting <- struct{}{}
		defer func() { <-g.acting }()
	}
	watch, err := g.Files.WatchCall(ctx, call, action, &intent)
	if err != nil {
		return NotRun, nil, err
	}
	defer watch.Abandon(ctx)
	g.Log.Move(journal.Executing)
	g.Log.RecordFor(call, intent)
	if action.Effect == tools.Read {
		defer time.AfterFunc(slowRead, func() { _ = g.Log.Save() }).Stop()
	} else if err := g.Log.Commit(); err != nil { // a crash must never hide a side effect
		return NotRun, nil, err
	}

	ran := action.Run(ctx)
	found, err := watch.End(ctx, ran.Job)
	if ran.Notice != "" {
		g.Log.Notice(ran.Notice)
	}
	result := resultOf(ran)
	result.Subtask, g.subtask = g.subtask, nil
	switch {
	case ran.Failed && action.Change != nil && store.OutOfRoom(ran.Output):
		return result, nil, eventlog.Pause(journal.StoreFault, "the disk is full, so "+action.Change.Path+" could not be written; make room, and go on")
	case ran.Failed && action.Change == nil && ctx.Err() != nil: // a write is made whole or not at all
		result = cutShort(found.Changes)
		result.Output = ran.Output + "\n" + result.Output
	case found.PutBack != "":
		result.Outcome, result.Note = journal.Errored, "changed a protected path"
		result.Output, result.ExitCode, ran.Next = strings.TrimSuffix(result.Output, "\n")+"\n"+found.PutBack, nil, nil
	case ran.Silent && !ran.Failed && action.Effect != tools.Read && err == nil:
		result.Output += "\n" + changes.Effect(found.Changes, len(intent.Uncovered) > 0)
	}
	if len(g.Config.AfterChange) > 0 && err == nil && ctx.Err() == nil && !g.step(call).Staged {
		err = g.runHooks(ctx, call, found.Changes, &result)
	}
	return result, ran.Next, err
}

func resultOf(ran tools.Result) journal.Result {
	result := journal.Result{Outcome: journal.OK, Output: ran.Output, Note: ran.Note, Seen: ran.Seen, Kept: ran.Kept, Image: (*journal.Image)(ran.Image)}
	result.Shown, result.ExitCode, result.Silent = (*journal.Shown)(ran.Shown), ran.ExitCode, ran.Silent
	result.Needs, result.Quotes = ran.Needs, ran.Quotes
	for _, picture := range ran.Pictures {
		result.Pictures = append(result.Pictures, (*journal.Image)(picture))
	}
	if ran.Failed {
		result.Outcome = journal.Errored
	}
	if ran.Plan != nil {
		result.Plan = []journal.PlanItem{}
		for _, item := range ran.Plan {
			result.Plan = append(result.Plan, journal.PlanItem(item))
		}
	}
	return result
}

func unusable(err error) journal.Result {
	if errors.Is(err, tools.ErrInvalidCall) {
		return journal.Result{Outcome: journal.Invalid, Output: err.Error()}
	}
	return resultOf(tools.Refused(err))
}

func refusal(verdict guard.Verdict) journal.Result {
	return journal.Result{Outcome: journal.Refused, Note: verdict.Note, Output: cmp.Or(verdict.Hint, "Not run: "+verdict.Note)}
}

func (g *gate) recordResult(call journal.Call, result journal.Result) {
	g.Log.Move(journal.Observing)
	session := g.Log.State()
	isFailedCheck := result.Outcome == journal.Errored && call.Name == "shell" && slices.Contains(append(checkCommands(session.Work), g.checking), call.Target())
	if isFailedCheck && !session.Required.Settles() { // the user's checks are compared as a whole
		g.progress.note(session, check.Failures(call.Target(), result.Output, result.ExitCode != nil && result.Kept == ""))
	}
	if result = g.fitted(result); isFailedCheck && g.isGuided() {
		result.Output = check.Excerpt(result.Output, session.Task.Workspace)
	}
	if isFirstRun := session.Task.Spent.Rounds == 0 && g.checking != "" && call.Target() == g.checking; isFirstRun && result.Outcome == journal.OK {
		result = withLastLines(result)
	}
	g.Log.RecordFor(call.ID, result)
}

// fitted hides the secrets in a result, and then cuts it to its share of the window.
func (g *gate) fitted(result journal.Result) journal.Result {
	if len(result.Pictures) > 0 && g.model != nil && g.model.RejectsImages() { // they would take room in the window
		result.Output, result.Pictures = result.Output+"\n[You cannot see images. Say so if it matters.]", nil
	}
	output, limit := g.Log.Mask.Hide(result.Output), g.outputLimit()
	if len(output) > limit && result.Shown != nil && isRead(tools.Shown(*result.Shown)) {
		result.Shown = nil // some of its lines are cut here
	}
	result.Output = tools.Cap(output, limit)
	return result
}
