package agent

import (
	"context"
	"fmt"
	"strings"

	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

// This file takes a guided model through a request of several steps, one at a time. Given them all, it does the last, or the first.
// The code calls them parts, since a journal.Step is a call.

// splitRequest has the model cut the request into parts, and sets it the first.
func (s *state) splitRequest(ctx context.Context) {
	session := s.Log.State()
	if request := session.Request.Latest; !s.Config.Guards.Steps || request.Steps < 2 || request.Wants != journal.ChangeFiles || checkCommands(session.Work) != nil {
		return
	}
	if followsPlan(session) { // a small model's plan has lines such as "Save the file", which as steps lead it to overwrite one
		return
	}
	defer s.Log.Busy("Listing the steps")()
	parts, reply, err := s.model.ListSteps(ctx, model.Question{Prefix: session.Prefix, Conversation: session.Conversation}, latestMessage(session))
	if err != nil || reply.Text == "" { // the request is then taken whole
		return
	}
	s.recordSideRequest(journal.SideRequest{Purpose: "steps", Parts: parts}, reply)
	s.nextPart(ctx)
}

// nextPart sets the model the next part of the request, and reports whether there was one.
func (s *state) nextPart(ctx context.Context) bool {
	work := s.Log.State().Work
	if work.Part >= len(work.Parts) {
		return false
	}
	number, text := work.Part+1, strings.TrimSpace(work.Parts[work.Part])
	s.formPart(ctx, text)
	s.Log.Record(journal.Hint{
		Part: number, Note: fmt.Sprintf("step %d of %d", number, len(work.Parts)),
		Text: fmt.Sprintf("Now do only step %d of %d, and then answer: %s", number, len(work.Parts), text),
	})
	return true
}

// formPart asks what one part wants. If the model cannot say, that is unknown.
func (s *state) formPart(ctx context.Context, text string) {
	defer s.Log.Busy("Reading the request")()
	session := s.Log.State()
	form, reply, _ := s.model.FillForm(ctx, model.Question{Prefix: session.Prefix, Conversation: session.Conversation}, text)
	form.Check = ""
	s.recordSideRequest(journal.SideRequest{Purpose: "step", PartForm: &form}, reply)
}

// partNeedsNoFileTool reports whether the present part only wants a reply, or is about where files are and has just been set.
// What it moves may be some lines, so the tools come back after one call.
func partNeedsNoFileTool(session journal.Session) bool {
	if session.Part == 0 || !session.Prefix.Offers("shell") {
		return false
	}
	last, _ := session.Conversation[len(session.Conversation)-1].Body.(journal.Hint)
	return session.PartForm.Wants == journal.ReplyOnly && last.Guard == "" || session.PartForm.ArrangesFiles() && last.Part > 0
}

// presentJob is the part that the model has been set, or else the latest message.
func presentJob(session journal.Session) string {
	if session.Part > 0 {
		return session.Parts[session.Part-1]
	}
	return latestMessage(session)
}
