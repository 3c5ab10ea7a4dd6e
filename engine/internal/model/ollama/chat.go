package ollama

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

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// OptionalFields implements wire.Wire.
func (c *Client) OptionalFields(r wire.Request) (fields []string) {
	if r.Think != "" && r.Sends("think") {
		fields = append(fields, "think")
	}
	if r.Logprobs && r.Sends(wire.LogprobsField) {
		fields = append(fields, wire.LogprobsField)
	}
	return fields
}

// Chat implements wire.Wire.
func (c *Client) Chat(ctx context.Context, r wire.Request, out *wire.Stream) error {
	body, err := c.body(r)
	if err != nil {
		return err
	}
	var lines rawLines
	err = api.NewClient(c.root, c.http.ChatClient(io.MultiWriter(&lines, out.Watchdog))).Chat(ctx, body, func(chunk api.ChatResponse) error {
		return takeChunk(chunk, lines.next(), out)
	})
	if out.Finished {
		return nil
	}
	return c.http.Explain(c.root.JoinPath("api/chat"), transport.StallOr(ctx, lines.failure(err)))
}

func takeChunk(chunk api.ChatResponse, line []byte, out *wire.Stream) error {
	d := wire.Delta{Text: chunk.Message.Content, Reasoning: chunk.Message.Thinking, ReasoningField: "thinking"}
	if len(chunk.Message.ToolCalls) > 0 {
		var raw struct {
			Message struct {
				Calls []wire.CallDelta `json:"tool_calls"`
			}
		}
		if err := json.Unmarshal(line, &raw); err != nil {
			return err
		}
		for i, call := range raw.Message.Calls {
			call.Index = new(out.CallCount() + i) // each comes whole
			d.Calls = append(d.Calls, call)
		}
	}
	if len(chunk.Logprobs) > 0 {
		var raw struct{ Logprobs json.RawMessage }
		_ = json.Unmarshal(line, &raw) // the client has already decoded this line
		out.AddTokens(raw.Logprobs)
	}
	if err := out.Add(d); err != nil || !chunk.Done {
		return err
	}
	out.Usage = journal.Usage{Prompt: chunk.PromptEvalCount, Completion: chunk.EvalCount, Writing: chunk.EvalDuration}
	if chunk.PromptEvalCachedCount != nil {
		out.Usage.Cached = *chunk.PromptEvalCachedCount
	}
	out.Finish(chunk.DoneReason)
	return nil
}

// rawLines keeps a stream's lines in step with Ollama's client, which decodes one for each callback.
// They are needed because the client rounds large numbers in a call, and cannot tell a server's error from a broken line.
type rawLines struct{ bytes.Buffer }

func (l *rawLines) next() []byte {
	line, _ := l.ReadBytes('\n') // the last may have no line end
	return line
}

// failure says why a stream ended unfinished, given what the client returned.
func (l *rawLines) failure(err error) error {
	if transport.Is[*url.Error](err) || errors.Is(err, transport.ErrTooLarge) || errors.Is(err, transport.ErrBabbled) || errors.Is(err, bufio.ErrTooLong) {
		return err
	}
	if bytes.HasPrefix(bytes.TrimSpace(l.Bytes()), []byte("<")) {
		return &transport.Refusal{Status: http.StatusOK, Body: l.Next(transport.MaxErrorBody)}
	}
	var event struct{ Error json.RawMessage }
	if line := l.next(); json.Unmarshal(line, &event) == nil && rawjson.Present(event.Error) {
		return transport.RefusalIn(line)
	}
	return transport.ErrCutShort
}

// body sends the same load options every time, since a change would reload the model and lose its cache.
// It turns off truncate and shift, which would silently drop the oldest messages, the user's goal among them.
func (c *Client) body(r wire.Request) (*api.ChatRequest, error) {
	body := &api.ChatRequest{
		Model: r.Model, Stream: new(true), Format: r.Schema, Truncate: new(false), Shift: new(false),
		KeepAlive: &api.Duration{Duration: c.keepAlive},
		Options:   map[string]any{"num_ctx": r.ServerWindow, "num_predict": r.Limited(cmp.Or(r.MaxTokens, r.Window/2))},
	}
	if r.Schema != nil { // Ollama's default penalty makes a small model misspell the text that it copies into an edit
		body.Options["repeat_penalty"] = 1
	}
	if r.Logprobs && r.Sends(wire.LogprobsField) {
		body.Logprobs, body.TopLogprobs = true, wire.TopLogprobs
	}
	if r.Temperature != nil {
		body.Options["temperature"] = *r.Temperature
	}
	switch {
	case r.Think == "" || !r.Sends("think"):
	case r.ThinkingOff() && r.LeastThink != "": // it would ignore false, and think at its usual level
		body.Think = &api.ThinkValue{Value: r.LeastThink}
	case r.Think == "on" || r.ThinkingOff():
		body.Think = &api.ThinkValue{Value: r.Think == "on"}
	default:
		body.Think = &api.ThinkValue{Value: r.Think}
	}
	for _, tool := range r.Tools {
		function := api.ToolFunction{Name: tool.Name, Description: tool.Description}
		if err := json.Unmarshal(tool.Schema, &function.Parameters); err != nil {
			return nil, fmt.Errorf("Ollama cannot take the schema of the tool %s: %w", tool.Name, err)
		}
		body.Tools = append(body.Tools, api.Tool{Type: "function", Function: function})
	}
	for _, t := range r.Turns {
		message := api.Message{Role: t.Role, Content: t.Text, Thinking: t.Reasoning, ToolName: t.Answers.Name, ToolCallID: t.Answers.SentID()}
		for _, image := range t.Images {
			message.Images = append(message.Images, image.Data)
		}
		for i, call := range t.Calls {
			function := api.ToolCallFunction{Index: i, Name: call.Name, Arguments: orderedArguments(call.Arguments)}
			message.ToolCalls = append(message.ToolCalls, api.ToolCall{ID: call.SentID(), Function: function})
		}
		body.Messages = append(body.Messages, message)
	}
	return body, nil
}

// orderedArguments keeps the order of a JSON object's keys, and its values as they were written.
func orderedArguments(text string) api.ToolCallFunctionArguments {
	arguments := api.NewToolCallFunctionArguments()
	object, _ := rawjson.ParseObject(text) // a turn's arguments are always an object
	for _, member := range object {
		arguments.Set(member.Name, json.RawMessage(member.Value))
	}
	return arguments
}
