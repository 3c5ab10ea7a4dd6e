package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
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
	response, err := transport.Post(ctx, c.http.StreamClient(out.Watchdog), at, body)
	if err != nil {
		return c.http.Explain(at, transport.StallOr(ctx, err))
	}
	defer response.Body.Close()
	err = readReply(response.Body, out)
	// Once the model has finished, a broken connection loses only the token counts.
	if out.Finished && !transport.Is[*transport.Refusal](err) && !errors.Is(err, transport.ErrTooLarge) && !errors.Is(err, transport.ErrBabbled) {
		return nil
	}
	return c.http.Explain(at, transport.StallOr(ctx, cmp.Or(err, transport.ErrCutShort)))
}

func readReply(body io.Reader, out *wire.Stream) error {
	reader := replyReader{out: out}
	err := readEvents(body, reader.take)
	out.Details = joinDetails(reader.details)
	return err
}

// replyReader adds the events of one response to a stream.
type replyReader struct {
	out     *wire.Stream
	details []detail
}

// errDone stops the reading of a stream that has said [DONE], since its server may hold it open.
var errDone = errors.New("done")

func (r *replyReader) take(event []byte) error {
	out := r.out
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
	if p := chunk.Progress; p.Total > p.Cache && out.Empty() {
		out.Progress(wire.Draft{Reading: int(p.Total - p.Cache), Read: int(max(0, min(p.Processed, p.Total)-p.Cache))})
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	if rawjson.Present(choice.Error) {
		return transport.RefusalIn(choice.Error)
	}
	if rawjson.Present(choice.Logprobs) {
		var logprobs struct{ Content json.RawMessage }
		_ = json.Unmarshal(choice.Logprobs, &logprobs) // another shape gives no tokens
		out.AddTokens(logprobs.Content)
	}
	// A message is the whole reply, which may follow the same in deltas.
	whole := choice.Delta == nil && choice.Message != nil && out.Empty()
	if whole {
		choice.Delta = choice.Message
		for i := range choice.Delta.Calls {
			choice.Delta.Calls[i].Index = &i
		}
	}
	if choice.Delta != nil {
		if err := r.add(choice.Delta); err != nil {
			return err
		}
	}
	if whole || choice.FinishReason != "" {
		out.Finish(string(choice.FinishReason))
	}
	return nil
}

func (r *replyReader) add(d *messageDelta) error {
	delta := wire.Delta{Text: string(d.Content + d.Refusal), Reasoning: string(d.Reasoning), ReasoningField: reasoningPlain, Calls: d.Calls}
	if d.ReasoningContent != "" { // a server that sends both sends the same text
		delta.Reasoning, delta.ReasoningField = string(d.ReasoningContent), reasoningContent
	}
	var pieces []detail
	if json.Unmarshal(d.Details, &pieces) == nil { // most replies have none
		for _, piece := range slices.DeleteFunc(pieces, func(piece detail) bool { return len(piece) == 0 }) {
			r.details = append(r.details, piece)
			for _, value := range piece {
				delta.DetailsSize += len(value)
			}
		}
	}
	return r.out.Add(delta)
}

// chatChunk is an event of a stream, or a whole reply.
type chatChunk struct {
	Object  rawjson.Text
	Error   json.RawMessage
	Choices []struct {
		Delta, Message  *messageDelta
		FinishReason    rawjson.Text `json:"finish_reason"`
		Error, Logprobs json.RawMessage
	}
	Usage struct {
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
}

// content is text that comes as a string, or as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, (*string)(c)) != nil && json.Unmarshal(data, &parts) == nil {
		var text strings.Builder
		for _, part := range parts {
			text.WriteString(part.Text)
		}
		*c = content(text.String())
	}
	return nil
}
