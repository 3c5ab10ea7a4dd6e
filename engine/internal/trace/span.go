package trace

import (
	"strings"

	"go.opentelemetry.io/otel/attribute"
	api "go.opentelemetry.io/otel/trace"
)

const (
	agentName = "reins"
	// conventions is the version of OpenTelemetry's GenAI conventions that the names here follow. What they lack is under "reins.".
	conventions = "https://opentelemetry.io/schemas/1.41.0"
)

// span is what is sent of a step, content aside.
type span struct {
	name       string
	kind       api.SpanKind
	attributes []attribute.KeyValue
}

func (s *span) add(attributes ...attribute.KeyValue) {
	s.attributes = append(s.attributes, attributes...)
}

// text leaves out an empty value.
func (s *span) text(key, value string) {
	if value != "" {
		s.add(attribute.String(key, valid(value)))
	}
}

func (s *span) operation(name, of string) {
	s.name = valid(strings.TrimSpace(name + " " + of))
	s.text("gen_ai.operation.name", name)
}

// valid keeps one bad byte from failing a whole batch, as protobuf's strings must be UTF-8.
func valid(text string) string {
	return strings.ToValidUTF8(text, "\uFFFD")
}

func spanOf(step Step, provider string) (s span, worthOne bool) {
	s = span{name: string(step.Type), kind: api.SpanKindInternal}
	switch step.Type {
	case Model, Aside:
		s.chat(step, provider)
	case Tool:
		s.operation("execute_tool", step.publicName())
		s.text("gen_ai.tool.name", step.publicName())
		s.text("gen_ai.tool.call.id", step.Call)
		s.text("gen_ai.tool.type", "function")
		s.add(attribute.Bool("reins.repaired", step.Repairs != ""))
	case Approval, Guard, Escalation:
		s.name += " " + valid(step.Name)
	case Compaction:
		s.add(attribute.Int("reins.tokens.before", step.Before), attribute.Int("reins.tokens.after", step.After))
	case Checks:
	default:
		if !step.endsRun() {
			return s, false
		}
		s.operation("invoke_agent", agentName)
		s.text("gen_ai.agent.name", agentName)
		s.text("gen_ai.provider.name", provider)
		s.text("gen_ai.request.model", step.run.model)
		s.text("reins.state", step.Name)
	}
	s.text("gen_ai.conversation.id", step.Session)
	s.text("reins.outcome", step.Outcome)
	s.add(attribute.Int("reins.round", step.Round))
	return s, true
}

func (s *span) chat(step Step, provider string) {
	s.operation("chat", step.Name)
	s.kind = api.SpanKindClient
	s.text("gen_ai.provider.name", provider)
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
