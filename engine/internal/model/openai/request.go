package openai

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// The names under which reasoning comes, and must go back.
const (
	reasoningContent = "reasoning_content"
	reasoningPlain   = "reasoning"
	reasoningParts   = "content" // as a part of it
)

// object is a JSON object whose fields vary by server. Its keys are encoded sorted, so equal requests give equal bytes.
type object = map[string]any

// OptionalFields implements wire.Wire.
func (c *Client) OptionalFields(r wire.Request) []string {
	const mostOpaque = 16 // each may cost a request after a refusal
	opaque := object{}
	for _, t := range r.Turns {
		addOpaque(opaque, t.Opaque, r)
		for _, call := range t.Calls {
			addOpaque(opaque, call.Opaque, r)
		}
	}
	names := slices.Sorted(maps.Keys(opaque))
	return append(slices.Sorted(maps.Keys(c.settings(r))), names[:min(len(names), mostOpaque)]...)
}

// addOpaque adds the fields that came with a message or a call, without those that the server has refused.
func addOpaque(to object, opaque string, r wire.Request) {
	fields, _ := rawjson.ParseObject(opaque) // most have none
	for _, field := range fields {
		if r.Sends(field.Name) {
			to[field.Name] = json.RawMessage(field.Value)
		}
	}
}

// settings returns the optional fields of a request, without those that the server has refused.
func (c *Client) settings(r wire.Request) object {
	fields := object{"stream_options": object{"include_usage": true}}
	if r.MaxTokens > 0 && r.Sends("max_tokens") {
		fields["max_tokens"] = r.Limited(r.MaxTokens)
	} else if r.MaxTokens > 0 {
		fields["max_completion_tokens"] = r.Limited(r.MaxTokens)
	}
	if r.NoCalls && len(r.Tools) > 0 {
		fields["tool_choice"] = "none"
	}
	if r.Logprobs {
		fields[wire.LogprobsField] = true
	}
	if c.isLlama.Load() { // only llama-server reports as it reads the prompt
		fields["return_progress"] = true
	}
	if r.Temperature != nil {
		fields["temperature"] = *r.Temperature
	}
	if r.Think == "on" || r.Think == "off" {
		fields["chat_template_kwargs"] = object{"enable_thinking": r.Think == "on"}
	} else if r.Think != "" {
		fields["reasoning_effort"] = r.Think
	}
	maps.DeleteFunc(fields, func(name string, _ any) bool { return !r.Sends(name) })
	return fields
}

func (c *Client) body(r wire.Request) ([]byte, error) {
	body := c.settings(r)
	body["model"], body["stream"] = r.Model, true
	if body[wire.LogprobsField] != nil {
		body["top_logprobs"] = wire.TopLogprobs
	}
	if r.Schema != nil {
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "reply", "schema": r.Schema}}
	}
	var messages, tools []object
	for _, t := range r.Turns {
		messages = append(messages, encodeTurn(t, r))
	}
	body["messages"] = messages
	for _, tool := range r.Tools {
		tools = append(tools, object{"type": "function", "function": function{tool.Name, tool.Description, tool.Schema}})
	}
	if tools != nil {
		body["tools"] = tools
	}
	return json.Marshal(body)
}

// function is a struct so that its fields keep the order that models were trained on: a template may print them as they come.
type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

func encodeTurn(t wire.Turn, r wire.Request) object {
	message := object{"role": t.Role, "content": t.Text}
	addOpaque(message, t.Opaque, r)
	if len(t.Images) > 0 {
		message["content"] = encodeParts(t)
	}
	if t.Role == wire.RoleTool {
		message["tool_call_id"] = t.Answers.SentID()
	}
	if t.Named {
		message["name"] = t.Answers.Name
	}
	if t.NullText {
		message["content"] = nil
	}
	if t.Reasoning != "" && t.ReasoningField == reasoningParts {
		message["content"] = encodeThinking(t)
	} else if t.Reasoning != "" {
		message[reasoningName(t)] = t.Reasoning
	}
	if t.Details != nil {
		message["reasoning_details"] = t.Details
	}
	var calls []object
	for _, call := range t.Calls {
		calls = append(calls, encodeCall(call, r))
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	return message
}

func encodeCall(call journal.Call, r wire.Request) object {
	encoded, function := object{"id": call.SentID(), "type": "function"}, object{"name": call.Name, "arguments": call.Arguments}
	addOpaque(encoded, call.Opaque, r)
	inFunction, _ := encoded["function"].(json.RawMessage)
	addOpaque(function, string(inFunction), r)
	encoded["function"] = function
	return encoded
}

// reasoningName is the field in which a turn's reasoning goes back. The turn may have come from Ollama, earlier in the session.
func reasoningName(t wire.Turn) string {
	if t.ReasoningField == reasoningPlain {
		return reasoningPlain
	}
	return reasoningContent
}

// encodeThinking is the content of a turn whose reasoning came as a part of it.
func encodeThinking(t wire.Turn) []object {
	parts := []object{{"type": "thinking", "thinking": []object{{"type": "text", "text": t.Reasoning}}}}
	if t.Text != "" {
		parts = append(parts, object{"type": "text", "text": t.Text})
	}
	return parts
}

// encodeParts is the content of a turn that has images.
func encodeParts(t wire.Turn) []object {
	parts := []object{{"type": "text", "text": t.Text}}
	for _, image := range t.Images {
		url := "data:" + image.Type + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		parts = append(parts, object{"type": "image_url", "image_url": object{"url": url}})
	}
	return parts
}
