package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"agent/reins/store/journal"
)

func (o *openAI) chat(ctx context.Context, r request, out *stream) error {
	at := o.base.JoinPath(chatPath)
	body, err := openAIBody(o.withProgress(r))
	if err != nil {
		return err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, at.String(), bytes.NewReader(body))
	if err != nil {
		return o.link.explain(at, err)
	}
	post.Header.Set("Content-Type", "application/json")
	response, err := o.link.streams(out.watch).Do(post)
	if err != nil {
		return o.link.explain(at, stalled(ctx, err))
	}
	defer response.Body.Close()
	err = readEvents(response.Body, func(event []byte) error { return takeOpenAIEvent(event, out) })
	// Once the model has finished, a broken connection costs only the counts.
	if out.finished && !is[*refusal](err) && !errors.Is(err, errTooLarge) && !errors.Is(err, errBabbled) {
		return nil
	}
	return o.link.explain(at, stalled(ctx, cmp.Or(err, errCutShort)))
}

// withProgress asks for reports on the prompt only from a server that is known to be llama-server.
func (o *openAI) withProgress(r request) request {
	r.progress = o.isLlama.Load()
	return r
}

// openAIChunk is an event of a stream, or a whole reply.
type openAIChunk struct {
	Object  looseText
	Error   json.RawMessage
	Choices []struct {
		Delta, Message  *openAIDelta
		FinishReason    looseText `json:"finish_reason"`
		Error, Logprobs json.RawMessage
	}
	Usage struct {
		Prompt     count `json:"prompt_tokens"`
		Completion count `json:"completion_tokens"`
		Details    struct {
			Cached count `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
	Progress struct { // llama-server; each count includes Cache
		Total, Cache, Processed count
	} `json:"prompt_progress"`
	Timings struct { // llama-server
		Cached       count   `json:"cache_n"`
		Prompt       count   `json:"prompt_n"`
		Completion   count   `json:"predicted_n"`
		Milliseconds float64 `json:"predicted_ms"`
	}
}

type openAIDelta struct {
	Content, Refusal content
	Reasoning        content
	ReasoningContent content         `json:"reasoning_content"`
	Details          json.RawMessage `json:"reasoning_details"`
	Calls            []callDelta     `json:"tool_calls"`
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

// errDone stops the reading of a stream that has said [DONE], since its server may hold it open.
var errDone = errors.New("done")

func takeOpenAIEvent(event []byte, out *stream) error {
	if string(event) == doneEvent {
		out.finished = true
		return errDone
	}
	if !bytes.HasPrefix(event, []byte("{")) {
		return nil // a keep-alive
	}
	var chunk openAIChunk
	if json.Unmarshal(event, &chunk) != nil {
		return errCutShort // to skip it might lose part of a file
	}
	if present(chunk.Error) || chunk.Object == "error" {
		return refusalIn(event)
	}
	chunk.count(&out.usage)
	if p := chunk.Progress; p.Total > p.Cache && out.size == 0 {
		out.report(Draft{Reading: int(p.Total - p.Cache), Read: int(max(0, min(p.Processed, p.Total)-p.Cache))})
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	if present(choice.Error) {
		return refusalIn(choice.Error)
	}
	if present(choice.Logprobs) {
		var odds struct{ Content json.RawMessage }
		_ = json.Unmarshal(choice.Logprobs, &odds) // another shape gives no tokens
		out.tokens = append(out.tokens, tokensIn(odds.Content)...)
	}
	// A message is the whole reply, which may follow the same in deltas.
	whole := choice.Delta == nil && choice.Message != nil && out.size == 0
	if whole {
		choice.Delta = choice.Message
		for i := range choice.Delta.Calls {
			choice.Delta.Calls[i].Index = &i
		}
	}
	if choice.Delta != nil {
		if err := out.add(choice.Delta.neutral()); err != nil {
			return err
		}
	}
	if whole || choice.FinishReason != "" {
		out.finish(string(choice.FinishReason))
	}
	return nil
}

func (d *openAIDelta) neutral() delta {
	out := delta{text: string(d.Content + d.Refusal), reasoning: string(d.Reasoning), reasoningField: reasoningPlain, calls: d.Calls}
	if json.Unmarshal(d.Details, &out.details) != nil {
		out.details = nil // mostly there are none
	}
	out.details = slices.DeleteFunc(out.details, func(d detail) bool { return len(d) == 0 })
	if d.ReasoningContent != "" { // a server that sends both sends the same text
		out.reasoning, out.reasoningField = string(d.ReasoningContent), reasoningContent
	}
	return out
}

// count adds to usage whatever this chunk says of it.
func (c *openAIChunk) count(usage *journal.Usage) {
	usage.Prompt = cmp.Or(int(c.Usage.Prompt), int(c.Timings.Cached+c.Timings.Prompt), usage.Prompt)
	usage.Cached = cmp.Or(int(c.Usage.Details.Cached), int(c.Timings.Cached), usage.Cached)
	usage.Completion = cmp.Or(int(c.Usage.Completion), int(c.Timings.Completion), usage.Completion)
	usage.Writing = cmp.Or(time.Duration(c.Timings.Milliseconds*float64(time.Millisecond)), usage.Writing)
}
