package model

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/model/dialect"
	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
)

// Draft is the whole of a reply so far.
type Draft struct {
	Text, Reasoning string
	Calling         string    // the tool whose call is being written
	Queued          bool      // it waits for other requests to the same server
	Loading         bool      // the server is loading the model
	Reading         int       // how many tokens of the prompt the server has to read, as they are not cached
	Read            int       // how many of those it has read, if it says
	Mute            bool      // it may have read them, and be writing a call that it will only send whole
	Retry           string    // why the last try failed
	RetryAt         time.Time // when the next one begins
}

// stream gathers one reply as a wire reads it.
type stream struct {
	show   func(Draft) // takes the reply as the server wrote it
	report func(Draft) // takes the server's own word on the silence before that
	watch  *watchdog
	babble *babbleWatch // nil if there is none

	text, reasoning strings.Builder // a Builder gives its string without copying, so a Draft is cheap
	reasoningField  string
	details         []detail
	calls           callList
	calling         string
	size            int
	tokens          []token

	finished, cutOff bool
	reason           string        // for finishing, as the server gave it
	usage            journal.Usage // as far as the server has given it
	sent, began      time.Time
}

// delta is what one event adds to a reply.
type delta struct {
	text, reasoning, reasoningField string
	details                         []detail
	calls                           []callDelta
}

func (s *stream) add(d delta) error {
	before := s.size
	s.size += len(d.text) + len(d.reasoning)
	s.text.WriteString(d.text)
	if d.reasoning != "" {
		s.reasoning.WriteString(d.reasoning)
		s.reasoningField = d.reasoningField
	}
	for _, piece := range d.details {
		s.details = append(s.details, piece)
		for _, value := range piece {
			s.size += len(value)
		}
	}
	for _, call := range d.calls {
		if s.calling = s.calls.add(call); len(s.calls) > maxCalls {
			return errTooLarge
		}
		s.size += cmp.Or(len(call.Function.Arguments), len(call.Function.Name))
	}
	switch {
	case s.size > maxReply:
		return errTooLarge
	case s.size == before:
		return nil
	case before == 0:
		s.began = time.Now()
	}
	s.watch.progressed()
	s.show(Draft{Text: s.text.String(), Reasoning: s.reasoning.String(), Calling: s.calling})
	if s.babble != nil && s.babble.sees(s, d) {
		return errBabbled
	}
	return nil
}

// finish notes that the model has stopped, for the given reason. Only its counts may follow.
func (s *stream) finish(reason string) {
	s.finished, s.reason = true, reason
	s.cutOff = s.cutOff || slices.Contains([]string{"length", "max_tokens", "model_length", "content_filter"}, reason)
	s.watch.finishing()
}

// falseFinish says how a finished reply shows that it was not, if it does.
func (s *stream) falseFinish(tools []journal.Tool) string {
	switch {
	case s.cutOff:
		return ""
	case s.reason == "error", s.reason == "abort":
		return "ended the reply with an error"
	case slices.ContainsFunc(s.calls, (*partialCall).brokeOff):
		return "ended the reply in the middle of a call"
	case s.reason == "tool_calls" && len(s.calls.calls(false)) == 0 && !triesToCall(s.text.String(), tools):
		return "announced a call and sent none"
	default:
		return ""
	}
}

func triesToCall(text string, tools []journal.Tool) bool {
	reading := dialect.Read(text, tools, nil, false)
	return len(reading.Calls) > 0 || reading.Garbled != ""
}

// reply returns what has come, with estimates where the server gave no counts.
func (s *stream) reply(r request) journal.Reply {
	reply := journal.Reply{
		Text: s.text.String(), Reasoning: s.reasoning.String(), ReasoningField: s.reasoningField,
		ReasoningDetails: joinDetails(s.details), Calls: s.calls.calls(s.cutOff), CutOff: s.cutOff, Usage: s.usage,
	}
	usage := &reply.Usage
	if usage.Prompt <= 0 {
		usage.Prompt = r.size
	}
	if usage.Completion <= 0 {
		usage.Completion = estimate([]turn{{text: reply.Text, reasoning: reply.Reasoning, calls: reply.Calls}}, nil)
	}
	usage.Cached = min(max(usage.Cached, 0), usage.Prompt)
	began := cmp.Or(s.began, time.Now())
	if usage.Writing <= 0 {
		usage.Writing = time.Since(began)
	}
	// Ollama is silent while it writes a call, and that time is not part of the wait.
	usage.FirstToken = max(0, min(began.Sub(s.sent), time.Since(s.sent)-usage.Writing))
	return reply
}

func estimate(turns []turn, tools []journal.Tool) (total int) {
	for _, t := range turns {
		total += tokens.Count(t.text, t.reasoning)
		for _, call := range t.calls {
			total += tokens.Count(call.Name, call.Arguments)
		}
	}
	for _, tool := range tools {
		total += tokens.Count(tool.Name, tool.Description, string(tool.Schema))
	}
	return total
}
