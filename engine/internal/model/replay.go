package model

import (
	"slices"

	"agent/reins/engine/internal/model/mode"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// Shape returns what, beside the journal, decided the turns of the question that was just asked. Replay needs it.
func (m *Model) Shape(q Question) journal.Shape {
	shape := journal.Shape{Constrained: q.Constrain}
	for _, name := range m.notes.all() {
		if isRewrite(name) {
			shape.Remedies = append(shape.Remedies, name)
		}
	}
	for _, event := range q.Conversation {
		if result, _ := event.Body.(journal.Result); slices.ContainsFunc(result.Images(), m.images.drops) {
			shape.Unseen = append(shape.Unseen, event.Call)
		}
	}
	return shape
}

// Turn is one message of a request or a reply, as a trace shows it.
type Turn struct {
	Role      string   `json:"role"`
	Text      string   `json:"text"`
	Reasoning string   `json:"reasoning,omitempty"`
	Calls     []Call   `json:"calls,omitempty"`
	Answers   string   `json:"answers,omitempty"` // in a tool's turn, the ID of its call
	Images    []string `json:"images,omitempty"`  // their types
}

// Call is a call that travelled in the server's own field for calls.
type Call struct {
	ID        string `json:"id,omitempty"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Replay rebuilds a past request, by the steps that Ask takes. known is false for a mode that this version lacks.
func Replay(session journal.Session, shape journal.Shape) (turns []Turn, tools []journal.Tool, known bool) {
	calling := mode.ByName[session.Prefix.Mode]
	if calling == nil {
		return nil, nil, false
	}
	var images imageFilter
	for _, event := range session.Conversation {
		if result, isResult := event.Body.(journal.Result); isResult && slices.Contains(shape.Unseen, event.Call) {
			images.refused = append(images.refused, result.Images()...)
		}
	}
	r := calling.Request(wire.Request{Workarounds: shape.Remedies}, Question{Prefix: session.Prefix, Conversation: session.Conversation, Constrain: shape.Constrained})
	images.apply(r.Turns)
	for _, t := range applyWorkarounds(r).Turns {
		shown := Turn{Role: t.Role, Text: t.Text, Reasoning: t.Reasoning, Calls: callsOf(t.Calls), Answers: t.Answers.SentID()}
		for _, image := range t.Images {
			shown.Images = append(shown.Images, image.Type)
		}
		turns = append(turns, shown)
	}
	return turns, r.Tools, true
}

// RawReply returns a reply as the model wrote it, before reins read calls out of it or mended them.
func RawReply(reply journal.Reply) Turn {
	said := Turn{Role: wire.RoleAssistant, Text: reply.Text, Reasoning: reply.Reasoning, Calls: callsOf(reply.Unmended)}
	if reply.Written != "" {
		said.Text = reply.Written
	}
	if reply.Unmended == nil && !reply.InText {
		for _, call := range reply.Calls {
			said.Calls = append(said.Calls, Call{call.SentID(), call.Name, mode.WithReason(call.Arguments, call.Reason)})
		}
	}
	return said
}

func callsOf(calls []journal.Call) (shown []Call) {
	for _, call := range calls {
		shown = append(shown, Call{call.SentID(), call.Name, call.Arguments})
	}
	return shown
}
