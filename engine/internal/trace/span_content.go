package trace

import (
	"encoding/json"

	"go.opentelemetry.io/otel/attribute"

	"agent/reins/store/journal"
)

// mostText is how much of any one text a span holds, in bytes.
const mostText = 32 << 10

// message and part are the conventions' forms, sent as JSON in a string.
type message struct {
	Role         string `json:"role"`
	Parts        []part `json:"parts"`
	FinishReason string `json:"finish_reason,omitempty"`
}

type part struct {
	Type      string          `json:"type"`
	Content   *string         `json:"content,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Response  *string         `json:"response,omitempty"`
}

// contentOf is all of a span that holds anyone's words.
func (e *Exporter) contentOf(step Step) []attribute.KeyValue {
	var s span
	c := step.content
	if step.Type != Aside {
		s.text("reins.subject", e.fit(step.Subject))
	}
	s.text("reins.note", e.fit(step.Note))
	s.text("reins.why", e.fit(step.Why))
	s.text("reins.repairs", e.fit(step.Repairs))
	s.text("gen_ai.tool.call.arguments", e.fit(c.arguments))
	s.text("gen_ai.tool.call.result", e.fit(c.output))
	if c.system != "" {
		s.text("gen_ai.system_instructions", encoded([]part{e.words("text", c.system)}))
	}
	if c.input != nil {
		s.text("gen_ai.input.messages", encoded(e.input(c.input)))
	}
	if c.reply != nil {
		s.text("gen_ai.output.messages", encoded([]message{{"assistant", e.output(*c.reply), finishReason(step)}}))
	}
	return s.attributes
}

func (e *Exporter) input(events []journal.Event) (messages []message) {
	for _, event := range events {
		switch body := event.Body.(type) {
		case journal.Message:
			messages = append(messages, message{Role: "user", Parts: []part{e.words("text", body.Text)}})
		case journal.Hint:
			messages = append(messages, message{Role: "user", Parts: []part{e.words("text", body.Text)}})
		case journal.Result:
			messages = append(messages, message{Role: "tool", Parts: []part{{Type: "tool_call_response", ID: event.Call, Response: new(e.fit(body.Output))}}})
		}
	}
	return messages
}

func (e *Exporter) output(reply journal.Reply) (parts []part) {
	if reply.Reasoning != "" {
		parts = append(parts, e.words("reasoning", reply.Reasoning))
	}
	if reply.Text != "" || len(reply.Calls) == 0 {
		parts = append(parts, e.words("text", reply.Text))
	}
	for _, call := range reply.Calls {
		arguments := []byte(e.fit(call.Arguments))
		if !json.Valid(arguments) {
			arguments, _ = json.Marshal(string(arguments)) // a string always encodes
		}
		parts = append(parts, part{Type: "tool_call", ID: call.ID, Name: call.Name, Arguments: arguments})
	}
	return parts
}

func (e *Exporter) words(kind, text string) part {
	return part{Type: kind, Content: new(e.fit(text))}
}

func (e *Exporter) fit(text string) string {
	if text = e.collector.Hide(text); len(text) > mostText {
		return text[:mostText] + "…"
	}
	return text
}

func encoded[T part | message](list []T) string {
	data, _ := json.Marshal(list) // it holds only strings and valid JSON
	return string(data)
}
