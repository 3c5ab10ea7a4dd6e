package model

import (
	"slices"

	"agent/reins/store/journal"
)

// Provider names the model's kind of server.
func (m *Model) Provider() string {
	if m.server.IsOllama() {
		return "ollama"
	}
	return "openai"
}

// Shape returns what, beside the journal, has decided the turns of the question that was just asked.
func (m *Model) Shape(q Question) journal.Shape {
	shape := journal.Shape{Constrained: q.Constrain}
	for _, lesson := range m.lessons.all() {
		if slices.ContainsFunc(remedies, func(r remedy) bool { return r.name == lesson }) {
			shape.Remedies = append(shape.Remedies, lesson)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, event := range q.Conversation {
		if result, _ := event.Body.(journal.Result); result.Image != nil && (m.Blind() || slices.Contains(m.refused, result.Image)) {
			shape.Unseen = append(shape.Unseen, event.Call)
		}
	}
	return shape
}

// Turn is one message of a request or a reply, in no wire's terms.
type Turn struct {
	Role      string   `json:"role"`
	Text      string   `json:"text"`
	Reasoning string   `json:"reasoning,omitempty"`
	Calls     []Call   `json:"calls,omitempty"`
	Answers   string   `json:"answers,omitempty"` // in a tool's turn, the ID of its call
	Images    []string `json:"images,omitempty"`  // their types
}

// Call is a call in the server's own field for those.
type Call struct {
	ID        string `json:"id,omitempty"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Replay makes a past request again, by the steps that Ask takes. It fails only for a mode that this version lacks.
func Replay(session journal.Session, shape journal.Shape) (turns []Turn, tools []journal.Tool, known bool) {
	mode := modes[session.Prefix.Mode]
	if mode == nil {
		return nil, nil, false
	}
	m := new(Model)
	for _, event := range session.Conversation {
		if result, isResult := event.Body.(journal.Result); isResult && slices.Contains(shape.Unseen, event.Call) {
			m.refused = append(m.refused, result.Image)
		}
	}
	r := mode.request(request{}, Question{Prefix: session.Prefix, Conversation: session.Conversation, Constrain: shape.Constrained})
	m.leaveOutUnseen(r.turns)
	for _, t := range r.minding(shape.Remedies...).reshaped().turns {
		shown := Turn{Role: t.role, Text: t.text, Reasoning: t.reasoning, Calls: callsOf(t.calls), Answers: t.answers.ID}
		for _, image := range t.images {
			shown.Images = append(shown.Images, image.Type)
		}
		turns = append(turns, shown)
	}
	return turns, r.tools, true
}

// Said returns a reply as the model wrote it, before reins read calls out of it or mended them.
func Said(reply journal.Reply) Turn {
	said := Turn{Role: roleAssistant, Text: reply.Text, Reasoning: reply.Reasoning, Calls: callsOf(reply.Unmended)}
	if reply.Written != "" {
		said.Text = reply.Written
	}
	if reply.Unmended == nil && !reply.InText {
		for _, call := range reply.Calls {
			said.Calls = append(said.Calls, Call{call.ID, call.Name, withReason(call.Arguments, call.Reason)})
		}
	}
	return said
}

func callsOf(calls []journal.Call) (shown []Call) {
	for _, call := range calls {
		shown = append(shown, Call{call.ID, call.Name, call.Arguments})
	}
	return shown
}
