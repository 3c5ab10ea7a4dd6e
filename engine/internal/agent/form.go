package agent

import (
	"context"
	"slices"
	"strings"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/mention"
	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
	"agent/reins/tools/shell"
)

const formPurpose = "form"

// form says what the task's messages want. It asks the model if any of them has had no form, and so once for each at most.
// A form that cannot be had or read is the zero one, which stops nothing.
func (s *state) form(ctx context.Context) journal.Request {
	session := s.Log.State()
	if s.model == nil || session.Request.Formed >= len(session.Messages) {
		return session.Request
	}
	defer s.Log.Busy("Reading the request")()
	_ = s.Log.Save() // a crash during the wait must not lose an answer; the next save reports a fault
	question := model.Question{Prefix: session.Prefix, Conversation: withoutOpenCalls(session)}
	form, reply, err := s.model.FillForm(ctx, question, strings.Join(session.Messages[session.Request.Formed:], "\n\n"))
	if s.isGuided() {
		form = withTestsKept(s.withHiddenChange(ctx, form), session.Messages[session.Request.Formed:], session.Task.Workspace)
	}
	if ctx.Err() != nil {
		return session.Request
	} else if err != nil {
		s.Log.Notice("The model could not be asked what the request wants: " + err.Error())
	}
	if form.Wants != journal.ChangeFiles || !slices.ContainsFunc(session.Messages, func(message string) bool { return strings.Contains(message, form.Check) }) ||
		!shell.Starts(form.Check, session.Task.Workspace) {
		form.Check = "" // only the user's own command is their measure, and a small model takes a file's name for one
	}
	s.recordSideRequest(journal.SideRequest{Purpose: formPurpose, Form: &form}, reply)
	return s.Log.State().Request
}

// withHiddenChange corrects a guided model's form. Of a change that begins with a query or a command, it says "run", or is unsure.
func (s *state) withHiddenChange(ctx context.Context, form journal.Form) journal.Form {
	isRun := form.Kind == journal.KindRun
	if !isRun && (form.Wants != journal.ChangeFiles || !form.Unsure) {
		return form
	}
	message, workspace := latestMessage(s.Log.State()), s.Log.Task().Workspace
	named := mention.Named(message, workspace, listFiles(ctx, workspace).files)
	absent, namesTest := mention.Absent(message, workspace, named), slices.ContainsFunc(named, check.IsTest)
	if absent == nil && (len(named) < 2 || !isRun && !namesTest) {
		return form
	}
	written := s.sortFiles(ctx, slices.Concat(named, absent), false).Written
	if written == nil {
		return form
	}
	form.Wants, form.ChangeTests, form.Odds, form.Unsure = journal.ChangeFiles, slices.ContainsFunc(written, check.IsTest), 0, false
	switch mendsOne := slices.ContainsFunc(written, func(name string) bool { return slices.Contains(named, name) }); {
	case mendsOne && namesTest && !form.ChangeTests:
		form.Kind = journal.KindFix
	case mendsOne && isRun:
		form.Kind = journal.KindModify
	case isRun: // the command makes the new file's content, and is no measure of it
		form.Kind, form.Check = journal.KindCreate, ""
	}
	return form
}

// withTestsKept corrects a guided model's form. It often says that tests are to change, of one fix in files that are no tests.
func withTestsKept(form journal.Form, messages []string, workspace string) journal.Form {
	if message := strings.Join(messages, "\n"); form.Kind == journal.KindFix && form.Steps < 2 && mention.Named(message, workspace, nil) != nil {
		form.ChangeTests = form.ChangeTests && slices.ContainsFunc(mention.Words(message), check.IsTest)
	}
	return form
}

// wantsTestsMended asks the model whether the request is to make failing tests pass. If it cannot say, it is not.
func (s *state) wantsTestsMended(ctx context.Context) bool {
	session := s.Log.State()
	yes, reply, err := s.model.WantsTestsMended(ctx, model.Question{Prefix: session.Prefix, Conversation: session.Conversation})
	if err == nil {
		s.recordSideRequest(journal.SideRequest{Purpose: "tests"}, reply)
	}
	return yes
}

// recordSideRequest journals a question to the main model about the request, with its reply.
func (s *state) recordSideRequest(request journal.SideRequest, reply journal.Reply) {
	request.Model, request.Text, request.Usage = s.Log.State().Prefix.Model, reply.Text, reply.Usage
	request.Usage.Cost = s.Router.Cost(request.Model, reply.Usage)
	s.Log.Record(request)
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
