package wire

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/model/habits"
	"agent/reins/engine/internal/model/transport"
	"agent/reins/store/journal"
)

// Draft is the whole of a reply so far, or the reason why there is none yet.
type Draft struct {
	Text, Reasoning string
	Calling         string    // the tool whose call is being written
	Queued          bool      // it waits for other requests to the same server
	Loading         bool      // the server is loading the model; Retry is set too if it refuses requests meanwhile
	Reading         int       // how many tokens of the prompt the server has to read, as they are not cached
	Read            int       // how many of those it has read, if it says
	Mute            bool      // it may be past reading, and writing a call that it sends only once complete
	Retry           string    // why the last try failed
	RetryAt         time.Time // when the next one begins
}

// Delta is what one event from the server adds to a reply.
type Delta struct {
	Text, Reasoning string
	ReasoningField  string
	Calls           []CallDelta
	Details         []Opaque // entries of reasoning_details, or pieces of them
	Opaque          Opaque
}

// Token is one that the model wrote, with its probability.
type Token struct {
	Text         string  `json:"token"`
	Logprob      float64 `json:"logprob"`
	Alternatives []Token `json:"top_logprobs"` // the likeliest at this place, itself among them
}

// BabbleDetector sees all the text and reasoning so far, and returns true to end the reply.
type BabbleDetector = func(text, reasoning string) bool

// Stream gathers one reply as a wire reads it.
type Stream struct {
	Show     func(Draft) // takes the reply as the server wrote it
	Progress func(Draft) // takes the server's reports on reading the prompt
	Watchdog *transport.Watchdog

	// The wire sets these, as far as the server gives them.
	Finished bool
	Usage    journal.Usage

	text, reasoning strings.Builder // a Builder gives its string without copying, so a Draft is cheap
	reasoningField  string
	calls           callList
	details, opaque []Opaque
	calling         string
	size            int
	tokens          []Token
	ending          habits.Ending
	finishReason    string
	sent, began     time.Time

	textBabbles, callsBabble BabbleDetector  // nil if babble is not looked for
	arguments                strings.Builder // of every call so far, for callsBabble
}

// Start notes that the request is about to be sent. newDetector may be nil, and may return nil.
func (s *Stream) Start(newDetector func() BabbleDetector) {
	s.sent = time.Now()
	if newDetector != nil {
		s.textBabbles, s.callsBabble = newDetector(), newDetector()
	}
}

// Empty reports whether no part of the reply has come.
func (s *Stream) Empty() bool { return s.size == 0 }

// CallCount is how many calls have begun.
func (s *Stream) CallCount() int { return len(s.calls) }

// Add takes in a delta and shows the reply so far. After an error, the wire must stop reading.
func (s *Stream) Add(d Delta) error {
	before := s.size
	s.size += len(d.Text) + len(d.Reasoning) + d.Opaque.size()
	if len(d.Opaque) > 0 {
		s.opaque = append(s.opaque, d.Opaque)
	}
	for _, detail := range d.Details {
		if len(detail) > 0 {
			s.details, s.size = append(s.details, detail), s.size+detail.size()
		}
	}
	s.text.WriteString(d.Text)
	if d.Reasoning != "" {
		s.reasoning.WriteString(d.Reasoning)
		s.reasoningField = d.ReasoningField
	}
	for _, call := range d.Calls {
		if s.calling = s.calls.add(call); len(s.calls) > transport.MaxCalls {
			return transport.ErrTooLarge
		}
		s.size += cmp.Or(len(call.Function.Arguments), len(call.Function.Name)) + call.Opaque.size()
	}
	switch {
	case s.size > transport.MaxReply:
		return transport.ErrTooLarge
	case s.size == before:
		return nil
	case before == 0:
		s.began = time.Now()
	}
	s.Watchdog.Progressed()
	s.Show(Draft{Text: s.text.String(), Reasoning: s.reasoning.String(), Calling: s.calling})
	if s.textBabbles != nil && s.babbles(d) {
		return transport.ErrBabbled
	}
	return nil
}

// babbles reports whether the reply should be ended, now that d has been added to it.
func (s *Stream) babbles(d Delta) bool {
	for _, call := range d.Calls {
		s.arguments.WriteString(string(call.Function.Arguments))
	}
	// A single call that is complete did not run away, whatever it holds.
	writing := len(d.Calls) > 0 && (len(s.calls) > 1 || !s.calls[0].closed())
	spoke := d.Text != "" || d.Reasoning != ""
	return writing && s.callsBabble(s.arguments.String(), "") || spoke && s.textBabbles(s.text.String(), s.reasoning.String())
}

// AddTokens takes a JSON list of tokens. It ignores any other shape.
func (s *Stream) AddTokens(list json.RawMessage) {
	var more []Token
	if json.Unmarshal(list, &more) == nil {
		s.tokens = append(s.tokens, more...)
	}
}

// Tokens is empty unless the request asked for Logprobs and the server gave them.
func (s *Stream) Tokens() []Token { return s.tokens }

// Finish notes that the model has stopped, for the server's reason. Only the token counts may follow.
func (s *Stream) Finish(reason string) {
	if ending := habits.EndingOf(reason); ending >= s.ending { // of several reasons, the worst counts
		s.ending, s.finishReason = ending, reason
	}
	s.Finished = true
	s.Watchdog.Finishing()
}

// Ending returns what the server's reason for finishing means, and that reason.
func (s *Stream) Ending() (habits.Ending, string) { return s.ending, s.finishReason }

// FalseFinish says what shows that a finished reply is incomplete, or returns "".
// holdsCall reports whether the reply's text has a call in it.
func (s *Stream) FalseFinish(holdsCall func(text string) bool) string {
	switch {
	case s.ending == habits.CutOff:
		return ""
	case s.ending == habits.Broken:
		return "ended the reply with an error"
	case slices.ContainsFunc(s.calls, (*partialCall).truncated):
		return "ended the reply in the middle of a call"
	case s.finishReason == "tool_calls" && len(s.calls.calls(false)) == 0 && !holdsCall(s.text.String()):
		return "announced a call and sent none"
	default:
		return ""
	}
}

// Reply returns what has come, with estimates where the server gave no counts.
func (s *Stream) Reply(r Request) journal.Reply {
	cutOff := s.ending == habits.CutOff
	reply := journal.Reply{
		Text: s.text.String(), Reasoning: s.reasoning.String(), ReasoningField: s.reasoningField,
		ReasoningDetails: joinDetails(s.details), Opaque: joinOpaque(s.opaque, 0), Calls: s.calls.calls(cutOff), CutOff: cutOff, Usage: s.Usage,
	}
	usage := &reply.Usage
	if usage.Prompt <= 0 {
		usage.Prompt = r.Size
	}
	if usage.Completion <= 0 {
		usage.Completion = Estimate([]Turn{{Text: reply.Text, Reasoning: reply.Reasoning, Calls: reply.Calls}}, nil)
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
