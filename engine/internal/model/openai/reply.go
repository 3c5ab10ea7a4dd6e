package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// Chat implements wire.Wire.
func (c *Client) Chat(ctx context.Context, r wire.Request, out *wire.Stream) error {
	at := c.base.JoinPath(transport.ChatPath)
	body, err := c.body(r)
	if err != nil {
		return err
	}
	response, err := transport.Post(ctx, c.http.ChatClient(out.Watchdog), at, body)
	if err != nil {
		return c.blameModel(c.http.Explain(at, transport.StallOr(ctx, err)))
	}
	defer response.Body.Close()
	err = readEvents(response.Body, func(event []byte) error { return takeEvent(event, out) })
	// Once the model has finished, a broken connection loses only the token counts.
	if out.Finished && !transport.Is[*transport.Refusal](err) && !errors.Is(err, transport.ErrTooLarge) && !errors.Is(err, transport.ErrBabbled) {
		return nil
	}
	return c.http.Explain(at, transport.StallOr(ctx, cmp.Or(err, transport.ErrCutShort)))
}

// blameModel changes the advice for a 404 in the API's own form, from a server that lists its models at the same base.
func (c *Client) blameModel(err error) error {
	f, refused := transport.AsRefusal(err)
	if refused && c.listed && errors.Is(f, transport.ErrNoPage) && f.Refusal.Status == http.StatusNotFound && transport.Mentions(f.Refusal.Body, `"message"`) {
		f.Kind, f.Advice = nil, "The server lists its models here, but does not chat with this one. Name another with --model."
	}
	return err
}

// errDone stops the reading of a stream that has said [DONE], since its server may hold it open.
var errDone = errors.New("done")

// takeEvent adds one event of a response to a stream.
func takeEvent(event []byte, out *wire.Stream) error {
	if string(event) == doneEvent {
		out.Finished = true
		return errDone
	}
	if !bytes.HasPrefix(event, []byte("{")) {
		return nil // a keep-alive
	}
	var chunk chatChunk
	if json.Unmarshal(event, &chunk) != nil {
		return transport.ErrCutShort // to skip it might lose part of a file
	}
	if rawjson.Present(chunk.Error) || chunk.Object == "error" {
		return transport.RefusalIn(event)
	}
	chunk.addUsage(&out.Usage)
	first := out.Empty()
	if p := chunk.Progress; p.Total > p.Cache && first {
		out.Progress(wire.Draft{Reading: int(p.Total - p.Cache), Read: int(max(0, min(p.Processed, p.Total)-p.Cache))})
	}
	// reins asks for one choice, so several are parts of one reply: a gateway may send text and a call apart.
	for _, choice := range chunk.Choices {
		if err := choice.addTo(out, first); err != nil {
			return err
		}
	}
	return nil
}

type choice struct {
	Delta, Message  *messageDelta
	FinishReason    rawjson.Text `json:"finish_reason"`
	Error, Logprobs json.RawMessage
}

// addTo takes whether the choice's event is the first to bring any of the reply.
func (c choice) addTo(out *wire.Stream, first bool) error {
	if rawjson.Present(c.Error) {
		return transport.RefusalIn(c.Error)
	}
	if rawjson.Present(c.Logprobs) {
		var logprobs struct{ Content json.RawMessage }
		_ = json.Unmarshal(c.Logprobs, &logprobs) // another shape gives no tokens
		out.AddTokens(logprobs.Content)
	}
	// A message is the whole reply, which may follow the same in deltas.
	whole := c.Delta == nil && c.Message != nil && first
	if whole {
		c.Delta = c.Message
		for i := range c.Delta.Calls {
			c.Delta.Calls[i].Index = new(out.CallCount() + i)
		}
	}
	if c.Delta != nil {
		if err := out.Add(c.Delta.forStream()); err != nil {
			return err
		}
	}
	if whole || c.FinishReason != "" {
		out.Finish(string(c.FinishReason))
	}
	return nil
}

// chatChunk is an event of a stream, or a whole reply.
type chatChunk struct {
	Object  rawjson.Text
	Error   json.RawMessage
	Choices []choice
	Usage   struct {
		Prompt     rawjson.Count `json:"prompt_tokens"`
		Completion rawjson.Count `json:"completion_tokens"`
		Details    struct {
			Cached rawjson.Count `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
	Progress struct { // llama-server; each count includes Cache
		Total, Cache, Processed rawjson.Count
	} `json:"prompt_progress"`
	Timings struct { // llama-server
		Cached       rawjson.Count `json:"cache_n"`
		Prompt       rawjson.Count `json:"prompt_n"`
		Completion   rawjson.Count `json:"predicted_n"`
		Milliseconds float64       `json:"predicted_ms"`
	}
}

// addUsage updates usage with the counts in this chunk.
func (c *chatChunk) addUsage(usage *journal.Usage) {
	usage.Prompt = cmp.Or(int(c.Usage.Prompt), int(c.Timings.Cached+c.Timings.Prompt), usage.Prompt)
	usage.Cached = cmp.Or(int(c.Usage.Details.Cached), int(c.Timings.Cached), usage.Cached)
	usage.Completion = cmp.Or(int(c.Usage.Completion), int(c.Timings.Completion), usage.Completion)
	usage.Writing = cmp.Or(time.Duration(c.Timings.Milliseconds*float64(time.Millisecond)), usage.Writing)
}

type messageDelta struct {
	Content, Refusal content
	Reasoning        content
	ReasoningContent content          `json:"reasoning_content"`
	Details          json.RawMessage  `json:"reasoning_details"`
	Calls            []wire.CallDelta `json:"tool_calls"`
	opaque           wire.Opaque
}

// UnmarshalJSON sets aside the fields that it does not know. The standard ones that only a reply may have are dropped.
func (d *messageDelta) UnmarshalJSON(data []byte) error {
	type known messageDelta
	d.opaque = wire.OpaqueIn(data, "role", "content", "refusal", reasoningPlain, reasoningContent, "reasoning_details", "tool_calls",
		"index", "name", "tool_call_id", "function_call", "annotations", "audio", "images")
	return json.Unmarshal(data, (*known)(d))
}

func (d *messageDelta) forStream() wire.Delta {
	delta := wire.Delta{Text: d.Content.text + d.Refusal.text, Calls: d.Calls, Opaque: d.opaque}
	switch { // a server that sends several sends the same text
	case d.ReasoningContent.text != "":
		delta.Reasoning, delta.ReasoningField = d.ReasoningContent.text, reasoningContent
	case d.Reasoning.text != "":
		delta.Reasoning, delta.ReasoningField = d.Reasoning.text, reasoningPlain
	default:
		delta.Reasoning, delta.ReasoningField = d.Content.thinking, reasoningParts
	}
	if len(d.Details) > 0 && json.Unmarshal(d.Details, &delta.Details) != nil {
		delta.Details = nil
	}
	return delta
}

// content comes as a string, or as a list of parts of which some may be thinking.
type content struct{ text, thinking string }

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct {
		Text     string
		Thinking json.RawMessage
	}
	if json.Unmarshal(data, &c.text) != nil && json.Unmarshal(data, &parts) == nil {
		var text, thinking strings.Builder
		for _, part := range parts {
			text.WriteString(part.Text)
			thinking.WriteString(thinkingIn(part.Thinking))
		}
		c.text, c.thinking = text.String(), thinking.String()
	}
	return nil
}

// thinkingIn reads a part's thinking, which is a string or a list of text parts.
func thinkingIn(data json.RawMessage) (text string) {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &text) == nil || json.Unmarshal(data, &parts) != nil {
		return text
	}
	var joined strings.Builder
	for _, part := range parts {
		joined.WriteString(part.Text)
	}
	return joined.String()
}
