package model

import (
	"encoding/json"
	"maps"
	"slices"
)

// The names under which reasoning comes, and must go back.
const (
	reasoningContent = "reasoning_content"
	reasoningPlain   = "reasoning"
)

// object is a JSON object whose fields vary by server. Its keys are written in order, so equal ones give equal bytes.
type object = map[string]any

// settings returns the fields of a request that a server may refuse, less those that it has.
func settings(r request) object {
	fields := object{"stream_options": object{"include_usage": true}}
	if r.maxTokens > 0 && r.sends("max_tokens") {
		fields["max_tokens"] = r.maxTokens
	} else if r.maxTokens > 0 {
		fields["max_completion_tokens"] = r.maxTokens
	}
	if r.odds {
		fields[oddsField] = true
	}
	if r.progress {
		fields["return_progress"] = true
	}
	if r.temperature != nil {
		fields["temperature"] = *r.temperature
	}
	if r.think == "on" || r.think == "off" {
		fields["chat_template_kwargs"] = object{"enable_thinking": r.think == "on"}
	} else if r.think != "" {
		fields["reasoning_effort"] = r.think
	}
	maps.DeleteFunc(fields, func(name string, _ any) bool { return !r.sends(name) })
	return fields
}

func (o *openAI) optional(r request) []string {
	return slices.Sorted(maps.Keys(settings(o.withProgress(r))))
}

// reasoningName also serves a turn that came over Ollama's wire, earlier in the session.
func (t turn) reasoningName() string {
	if t.reasoningField == reasoningPlain {
		return reasoningPlain
	}
	return reasoningContent
}

func openAIBody(r request) ([]byte, error) {
	body := settings(r)
	body["model"], body["stream"] = r.model, true
	if body[oddsField] != nil {
		body["top_logprobs"] = rivals
	}
	if r.schema != nil {
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "reply", "schema": r.schema}}
	}
	var messages, tools []object
	for _, t := range r.turns {
		messages = append(messages, openAIMessage(t))
	}
	body["messages"] = messages
	for _, tool := range r.tools {
		tools = append(tools, object{"type": "function", "function": openAIFunction{tool.Name, tool.Description, tool.Schema}})
	}
	if tools != nil {
		body["tools"] = tools
	}
	return json.Marshal(body)
}

// openAIFunction keeps the order that models were trained on, since a template may print it as it comes.
type openAIFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

func openAIMessage(t turn) object {
	message := object{"role": t.role, "content": t.text}
	if len(t.images) > 0 {
		message["content"] = openAIParts(t)
	}
	if t.role == roleTool {
		message["tool_call_id"] = t.answers.ID
	}
	if t.named {
		message["name"] = t.answers.Name
	}
	if t.nullText {
		message["content"] = nil
	}
	if t.reasoning != "" {
		message[t.reasoningName()] = t.reasoning
	}
	if t.details != nil {
		message["reasoning_details"] = t.details
	}
	var calls []object
	for _, call := range t.calls {
		calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}})
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	return message
}
