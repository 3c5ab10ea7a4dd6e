package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/guard"
	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/router"
	"agent/reins/engine/internal/taskmemory"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/shell"
)

const (
	mostOutput    = 30_000 // bytes of one result, however large the window
	leastOutput   = 600    // however many share a round
	bytesPerToken = 4
)

const formPurpose = "form"

// run is the state that the parts of a running task share.
type run struct {
	*Session
	ctx    context.Context
	budget *budget
	memory *taskmemory.Memory

	// These change together, when another model takes over.
	choice       *router.Choice
	model        *model.Model
	guards       *guard.Set
	failedChecks int // how often an answer has been sent back for one
}

// loadModel puts the session's present model to work, with fresh guards.
func (r *run) loadModel(ctx context.Context) error {
	r.choice = r.Router.Choice()
	found, err := r.Router.Main(ctx)
	if err != nil {
		return err
	}
	r.model, r.guards, r.failedChecks = found, guard.New(r.Config.Guards, r.Log.State()), 0
	r.Prompt.Update(ctx, found)
	return nil
}

// updateTools brings the tools on offer, and the folders that may be read, up to date with skills and plugins.
func (r *run) updateTools() {
	if len(r.Config.Skills)+len(r.Config.Plugins) == 0 {
		return
	}
	r.Tools.OpenSkillFolders()
	r.Tools.ReportPlugins()
	if r.model != nil {
		r.Prompt.Update(r.ctx, r.model)
	}
}

// applyGuard carries out a guard's verdict. The first that would pause the task hands it to the large model instead.
func (r *run) applyGuard(ctx context.Context, verdict guard.Verdict) error {
	if verdict.Hint != "" {
		hint := journal.Hint{Guard: verdict.Guard, Text: verdict.Hint}
		if !verdict.Pause { // else the pause itself says so
			hint.Note = verdict.Note
		}
		r.Log.Record(hint)
	}
	switch {
	case !verdict.Pause:
		return nil
	case r.Router.Escalate(ctx, verdict.Note):
		return r.loadModel(ctx)
	case verdict.Reason != "": // no setting would mend it, so none is named
		return eventlog.Pause(verdict.Reason, verdict.Note)
	}
	return eventlog.Pause(journal.Guarded, fmt.Sprintf("%s (guards.%s)", verdict.Note, verdict.Guard))
}

// form says what the task's messages want. It asks the model if any of them has had no form, and so once for each at most.
// A form that cannot be had or read is the zero one, which stops nothing.
func (r *run) form(ctx context.Context) journal.Request {
	session := r.Log.State()
	if r.model == nil || session.Request.Formed >= len(session.Messages) {
		return session.Request
	}
	defer r.Log.Busy("Reading the request")()
	_ = r.Log.Save() // a crash during the wait must not lose an answer; the next save reports a fault
	question := model.Question{Prefix: session.Prefix, Conversation: withoutOpenCalls(session)}
	form, reply, err := r.model.FillForm(ctx, question, strings.Join(session.Messages[session.Request.Formed:], "\n\n"))
	if ctx.Err() != nil {
		return session.Request
	} else if err != nil {
		r.Log.Notice("The model could not be asked what the request wants: " + err.Error())
	}
	if !slices.ContainsFunc(session.Messages, func(message string) bool { return strings.Contains(message, form.Check) }) ||
		!shell.Starts(form.Check, session.Task.Workspace) {
		form.Check = "" // only the user's own command is their measure, and a small model takes a file's name for one
	}
	reply.Usage.Cost = r.Router.Cost(session.Prefix.Model, reply.Usage)
	r.Log.Record(journal.Aside{Purpose: formPurpose, Model: session.Prefix.Model, Text: reply.Text, Usage: reply.Usage, Form: &form})
	return r.Log.State().Request
}

// withoutOpenCalls ends the conversation before a reply whose calls are still at the gate, as a server wants a result for each.
func withoutOpenCalls(session journal.Session) []journal.Event {
	if steps := session.Steps; len(steps) > 0 && steps[len(steps)-1].Result == nil {
		for i, event := range slices.Backward(session.Conversation) {
			if _, isReply := event.Body.(journal.Reply); isReply {
				return session.Conversation[:i]
			}
		}
	}
	return session.Conversation
}

// env is what a tool gets to work with.
func (r *run) env() tools.Env {
	session := r.Log.State()
	return tools.Env{
		Workspace: session.Task.Workspace, Environ: r.Environ(), Timeout: r.Config.ToolTimeout, MaxOutput: r.outputLimit(),
		Seen: session.Seen, Shown: func() []tools.Shown { return shownIn(r.Log.Events()) },
		Mask: r.Log.Mask, Sandbox: r.Config.Sandbox, Session: r.Tools.State, Memory: r.memory.ForTool(), Live: r.Log.ShowOutput,
	}
}

// outputLimit is the room for the next result, in bytes: an eighth of the window, or its share of what
// the round's earlier results have left of a quarter.
func (r *run) outputLimit() int {
	session := r.Log.State()
	size := session.Prefix.Window
	if size == 0 {
		return mostOutput
	}
	eighth := int(float64(size/8*bytesPerToken) / min(max(session.Scale, 1), 2))
	left, waiting := 2*eighth, 0
	for _, step := range slices.Backward(session.Steps) {
		if step.Round != session.Task.Spent.Rounds {
			break
		}
		if step.Result == nil {
			waiting++
		} else if !step.Staged {
			left -= len(step.Result.Output)
		}
	}
	if waiting == 0 { // a check's output
		left = eighth
	}
	return min(mostOutput, eighth, max(leastOutput, left/max(waiting, 1)))
}

// shownIn lists what the session's calls have let the model know of files, oldest first.
// A read counts once the model has replied to it: a write in the same reply was made without it.
func shownIn(events []journal.Event) (history []tools.Shown) {
	var recent []journal.Event // the results since the model's last reply
	for _, event := range events {
		switch body := event.Body.(type) {
		case journal.Result:
			if body.Shown != nil {
				recent = append(recent, event)
			}
		case journal.Compacted:
			recent = slices.DeleteFunc(recent, func(result journal.Event) bool {
				return isRead(shownBy(result)) && (body.Trimmed[result.Seq] != "" || slices.Contains(body.Dropped, result.Seq))
			})
		case journal.Reply:
			if !body.Staged {
				for _, result := range recent {
					history = append(history, shownBy(result))
				}
				recent = nil
			}
		}
	}
	for _, result := range recent {
		if shown := shownBy(result); !isRead(shown) {
			history = append(history, shown)
		}
	}
	return history
}

func shownBy(result journal.Event) tools.Shown {
	return tools.Shown(*result.Body.(journal.Result).Shown)
}

func isRead(shown tools.Shown) bool { return shown.First > 0 }
