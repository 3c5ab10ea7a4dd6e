package trace

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	api "go.opentelemetry.io/otel/trace"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
)

const (
	agentName = "reins"
	// conventions is the version of OpenTelemetry's GenAI conventions that the names here follow. What they lack is under "reins.".
	conventions = "https://opentelemetry.io/schemas/1.41.0"
)

// Server is the model server that a step's requests go to.
type Server struct{ Provider, URL string }

// span is what is sent of a step.
type span struct {
	name       string
	kind       api.SpanKind
	attributes []attribute.KeyValue
}

func (s *span) add(attributes ...attribute.KeyValue) {
	s.attributes = append(s.attributes, attributes...)
}

// text adds an attribute, unless its value is empty.
func (s *span) text(key, value string) {
	if value != "" {
		s.add(attribute.String(key, validUTF8(value)))
	}
}

func (s *span) operation(name, of string) {
	s.name = validUTF8(strings.TrimSpace(name + " " + of))
	s.text("gen_ai.operation.name", name)
}

// validUTF8 keeps one bad byte from failing a whole batch, as protobuf's strings must be UTF-8.
func validUTF8(text string) string {
	return strings.ToValidUTF8(text, "\uFFFD")
}

func spanOf(step Step, server Server) (s span, ok bool) {
	s = span{name: string(step.Type), kind: api.SpanKindInternal}
	switch step.Type {
	case Model, SideRequest:
		s.chat(step, server)
	case Tool:
		s.operation("execute_tool", step.publicName())
		s.text("gen_ai.tool.name", step.publicName())
		s.text("gen_ai.tool.call.id", step.Call)
		s.text("gen_ai.tool.type", "function")
		s.add(attribute.Bool("reins.repaired", step.Repairs != ""))
	case Approval, Guard, Escalation:
		s.name += " " + validUTF8(step.Name)
	case Compaction:
		s.add(attribute.Int("reins.tokens.before", step.Before), attribute.Int("reins.tokens.after", step.After))
	case Checks:
	default:
		if !step.endsRun() {
			return s, false
		}
		s.operation("invoke_agent", agentName)
		s.text("gen_ai.agent.name", agentName)
		s.text("gen_ai.provider.name", server.Provider)
		s.text("gen_ai.request.model", step.run.model)
		s.text("reins.state", step.Name)
	}
	s.text("gen_ai.conversation.id", step.Session)
	s.text("reins.outcome", step.Outcome)
	s.add(attribute.Int("reins.round", step.Round))
	return s, true
}

func (s *span) chat(step Step, server Server) {
	s.operation("chat", step.Name)
	s.kind = api.SpanKindClient
	s.text("gen_ai.provider.name", server.Provider)
	if address, err := url.Parse(server.URL); err == nil && address.Hostname() != "" {
		port, _ := strconv.Atoi(cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme])) // Parse has checked it
		s.text("server.address", address.Hostname())
		s.add(attribute.Int("server.port", port))
	}
	s.text("gen_ai.request.model", step.Name)
	s.text("reins.mode", step.Mode)
	s.text("reins.purpose", step.Subject)
	s.add(attribute.Bool("gen_ai.request.stream", true))
	if usage := step.Usage; usage != nil {
		if usage.Cached > 0 { // some servers never say
			s.add(attribute.Int("gen_ai.usage.cache_read.input_tokens", usage.Cached))
		}
		s.add(
			attribute.Int("gen_ai.usage.input_tokens", usage.Prompt),
			attribute.Int("gen_ai.usage.output_tokens", usage.Completion), attribute.Float64("gen_ai.response.time_to_first_chunk", usage.FirstToken),
			attribute.StringSlice("gen_ai.response.finish_reasons", []string{finishReason(step)}))
	}
	if step.Usage != nil && step.Usage.Cost > 0 {
		s.add(attribute.Float64("reins.cost", step.Usage.Cost))
	}
}

func finishReason(step Step) string {
	switch step.Outcome {
	case "calls":
		return "tool_call"
	case "cut_off":
		return "length"
	case "answer", "":
		return "stop"
	default:
		return "error"
	}
}

// maxText is how much of any one text a span holds, in bytes.
const maxText = 32 << 10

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

// contentOf returns the attributes that hold the user's, the model's or a tool's words.
func (e *Exporter) contentOf(step Step) []attribute.KeyValue {
	var s span
	c := step.content
	if step.Type != SideRequest {
		s.text("reins.subject", e.hideAndCut(step.Subject))
	}
	s.text("reins.note", e.hideAndCut(step.Note))
	s.text("reins.why", e.hideAndCut(step.Why))
	s.text("reins.repairs", e.hideAndCut(step.Repairs))
	s.text("gen_ai.tool.call.arguments", e.hideAndCut(c.arguments))
	s.text("gen_ai.tool.call.result", e.hideAndCut(c.output))
	if c.system != "" {
		s.text("gen_ai.system_instructions", encoded([]part{e.textPart("text", c.system)}))
	}
	if c.input != nil {
		s.text("gen_ai.input.messages", encoded(e.input(c.input)))
	}
	if c.reply != nil {
		s.text("gen_ai.output.messages", encoded([]message{{"assistant", e.output(*c.reply), finishReason(step)}}))
	}
	return s.attributes
}

func (e *Exporter) input(entries []*transcript.Entry) (messages []message) {
	for _, entry := range entries {
		switch entry.Kind {
		case transcript.Message:
			messages = append(messages, message{Role: "user", Parts: []part{e.textPart("text", entry.Text)}})
		case transcript.Guard, transcript.Context:
			messages = append(messages, message{Role: "user", Parts: []part{e.textPart("text", entry.Hint.Text)}})
		case transcript.ToolCall:
			response := part{Type: "tool_call_response", ID: entry.Call.ID, Response: new(e.hideAndCut(entry.Call.Result.Output))}
			messages = append(messages, message{Role: "tool", Parts: []part{response}})
		}
	}
	return messages
}

func (e *Exporter) output(reply journal.Reply) (parts []part) {
	if reply.Reasoning != "" {
		parts = append(parts, e.textPart("reasoning", reply.Reasoning))
	}
	if reply.Text != "" || len(reply.Calls) == 0 {
		parts = append(parts, e.textPart("text", reply.Text))
	}
	for _, call := range reply.Calls {
		arguments := []byte(e.hideAndCut(call.Arguments))
		if !json.Valid(arguments) {
			arguments, _ = json.Marshal(string(arguments)) // a string always encodes
		}
		parts = append(parts, part{Type: "tool_call", ID: call.ID, Name: call.Name, Arguments: arguments})
	}
	return parts
}

func (e *Exporter) textPart(kind, text string) part {
	return part{Type: kind, Content: new(e.hideAndCut(text))}
}

func (e *Exporter) hideAndCut(text string) string {
	if text = e.collector.Hide(text); len(text) > maxText {
		return text[:maxText] + "…"
	}
	return text
}

func encoded[T part | message](list []T) string {
	data, _ := json.Marshal(list) // it holds only strings and valid JSON
	return string(data)
}
