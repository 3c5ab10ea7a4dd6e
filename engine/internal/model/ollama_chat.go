package model

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/ollama/ollama/api"

	"agent/reins/store/journal"
)

func (o *ollama) optional(r request) (fields []string) {
	if r.think != "" && r.sends("think") {
		fields = append(fields, "think")
	}
	if r.odds && r.sends(oddsField) {
		fields = append(fields, oddsField)
	}
	return fields
}

func (o *ollama) chat(ctx context.Context, r request, out *stream) error {
	body, err := o.body(r)
	if err != nil {
		return err
	}
	var lines rawLines
	err = api.NewClient(o.root, o.link.streams(io.MultiWriter(&lines, out.watch))).Chat(ctx, body, func(chunk api.ChatResponse) error {
		return takeOllamaChunk(chunk, lines.next(), out)
	})
	if out.finished {
		return nil
	}
	return o.link.explain(o.root.JoinPath("api/chat"), stalled(ctx, lines.failure(err)))
}

func takeOllamaChunk(chunk api.ChatResponse, line []byte, out *stream) error {
	d := delta{text: chunk.Message.Content, reasoning: chunk.Message.Thinking, reasoningField: "thinking"}
	if len(chunk.Message.ToolCalls) > 0 {
		var raw struct {
			Message struct {
				Calls []callDelta `json:"tool_calls"`
			}
		}
		if err := json.Unmarshal(line, &raw); err != nil {
			return err
		}
		for i, call := range raw.Message.Calls {
			call.Index = new(len(out.calls) + i) // each comes whole
			d.calls = append(d.calls, call)
		}
	}
	if len(chunk.Logprobs) > 0 {
		var raw struct{ Logprobs json.RawMessage }
		_ = json.Unmarshal(line, &raw) // the client has read it
		out.tokens = append(out.tokens, tokensIn(raw.Logprobs)...)
	}
	if err := out.add(d); err != nil || !chunk.Done {
		return err
	}
	out.usage = journal.Usage{Prompt: chunk.PromptEvalCount, Completion: chunk.EvalCount, Writing: chunk.EvalDuration}
	if chunk.PromptEvalCachedCount != nil {
		out.usage.Cached = *chunk.PromptEvalCachedCount
	}
	out.finish(chunk.DoneReason)
	return nil
}

// rawLines keeps a stream's lines in step with Ollama's client, which decodes one for each callback.
// The client rounds large numbers in a call, and cannot tell a server's error from a broken line.
type rawLines struct{ bytes.Buffer }

func (l *rawLines) next() []byte {
	line, _ := l.ReadBytes('\n') // the last may have no line end
	return line
}

// failure says why a stream ended unfinished, given what the client returned.
func (l *rawLines) failure(err error) error {
	if is[*url.Error](err) || errors.Is(err, errTooLarge) || errors.Is(err, errBabbled) || errors.Is(err, bufio.ErrTooLong) {
		return err
	}
	if bytes.HasPrefix(bytes.TrimSpace(l.Bytes()), []byte("<")) {
		return &refusal{status: http.StatusOK, body: l.Next(maxErrorBody)}
	}
	var event struct{ Error json.RawMessage }
	if line := l.next(); json.Unmarshal(line, &event) == nil && present(event.Error) {
		return refusalIn(line)
	}
	return errCutShort
}

// body sends the same load options every time: a change would reload the model and lose its cache.
// Left on, truncate and shift drop the oldest messages, the goal among them, without a word.
func (o *ollama) body(r request) (*api.ChatRequest, error) {
	keepAlive, err := o.link.config.keepAlive()
	if err != nil {
		return nil, err
	}
	body := &api.ChatRequest{
		Model: r.model, Stream: new(true), Format: r.schema, Truncate: new(false), Shift: new(false),
		KeepAlive: &api.Duration{Duration: keepAlive},
		Options:   map[string]any{"num_ctx": r.served, "num_predict": cmp.Or(r.maxTokens, r.window/2)},
	}
	if r.schema != nil { // Ollama's default penalty makes a small model misspell the text that it copies into an edit
		body.Options["repeat_penalty"] = 1
	}
	if r.odds && r.sends(oddsField) {
		body.Logprobs, body.TopLogprobs = true, rivals
	}
	if r.temperature != nil {
		body.Options["temperature"] = *r.temperature
	}
	switch {
	case r.think == "" || !r.sends("think"):
	case r.think == "on" || r.think == "off":
		body.Think = &api.ThinkValue{Value: r.think == "on"}
	default:
		body.Think = &api.ThinkValue{Value: r.think}
	}
	for _, tool := range r.tools {
		function := api.ToolFunction{Name: tool.Name, Description: tool.Description}
		if err := json.Unmarshal(tool.Schema, &function.Parameters); err != nil {
			return nil, fmt.Errorf("Ollama cannot take the schema of the tool %s: %w", tool.Name, err)
		}
		body.Tools = append(body.Tools, api.Tool{Type: "function", Function: function})
	}
	for _, t := range r.turns {
		message := api.Message{Role: t.role, Content: t.text, Thinking: t.reasoning, ToolName: t.answers.Name, ToolCallID: t.answers.ID}
		for _, image := range t.images {
			message.Images = append(message.Images, image.Data)
		}
		for i, call := range t.calls {
			function := api.ToolCallFunction{Index: i, Name: call.Name, Arguments: ollamaArguments(call.Arguments)}
			message.ToolCalls = append(message.ToolCalls, api.ToolCall{ID: call.ID, Function: function})
		}
		body.Messages = append(body.Messages, message)
	}
	return body, nil
}

// ollamaArguments keeps the order of a JSON object's keys, and its values as they were written.
func ollamaArguments(object string) api.ToolCallFunctionArguments {
	arguments := api.NewToolCallFunctionArguments()
	decoder := json.NewDecoder(bytes.NewBufferString(object))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var value json.RawMessage
		key, _ := decoder.Token()
		if err = decoder.Decode(&value); err == nil {
			arguments.Set(fmt.Sprint(key), value)
		}
	}
	return arguments
}
