// Package mode holds the calling modes, the ways of letting a model call tools. The journal keeps calls and results
// in one form. A mode turns them into a request, and turns what the model wrote back into that form.
//
//   - native uses the server's own field for tools (native.go);
//   - prompt describes the tools in the system message, and reads calls from the text (prompt.go);
//   - guided is like prompt, but the server holds each reply to a schema (guided.go, schema.go, thought.go), and
//     code is asked for apart from the call (blocks.go, fence.go).
//
// history.go writes the conversation for all three, and explain.go adds the reasons that --explain asks for.
// A new mode implements Mode, and is listed in ByName.
package mode

import (
	"encoding/json"
	"strings"

	"agent/reins/engine/internal/model/dialect"
	"agent/reins/engine/internal/model/repair"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// Mode is one way of letting a model call tools.
type Mode interface {
	// Prefix returns the prefix as it will be sent.
	Prefix(plain journal.Prefix) journal.Prefix
	// Request completes r, which holds the user's settings. A longer conversation must only add to it, to keep the server's cache.
	Request(r wire.Request, q Question) wire.Request
	// Drafter returns a function that says what to show of one reply as it grows.
	Drafter(q Question) func(raw wire.Draft) wire.Draft
	// Reply returns a reply in the journal's form, except that its calls have no IDs yet.
	Reply(raw journal.Reply, q Question) journal.Reply
}

// The names of the modes, in the config and in the journal.
const (
	Native = "native"
	Prompt = "prompt"
	Guided = "guided"
)

// ByName holds every mode that the config may name.
var ByName = map[string]Mode{
	Native: native{},
	Prompt: prompt{},
	Guided: guided{},
}

// Question is one round's request, in the journal's terms.
type Question struct {
	Prefix       journal.Prefix
	Conversation []journal.Event // of which each Message, Reply, Result and Hint is read
	Size         int             // of the request in tokens, as well as the caller can tell; 0 leaves it to a rough count

	// Constrain holds this one reply to a schema whatever the mode, for a model that keeps garbling its calls.
	Constrain bool
	// Paths is every file in a small workspace, else nil. Under a schema, a path to read or edit is one of them.
	Paths []string
	// RepeatedTools names the tools that have just repeated themselves. Under a schema they are left out.
	RepeatedTools []string
	// UnneededTools names other tools that a schema leaves out.
	UnneededTools []string
	// Only, if set, is the one tool that a schema allows.
	Only string
	// Functions holds, by path, the functions that the model has seen. Under a schema, one to rewrite is among them.
	Functions map[string][]string
	// MayAdd lets that name be a new one.
	MayAdd bool
	// Thinks has a schema open the reply with a line of thought.
	Thinks bool
	// Diagnoses has a guided model say what is wrong in a function before it writes the new one.
	Diagnoses bool
	// WithoutBody, if set, may return a file without a function's body. The model then writes that from this text alone.
	WithoutBody func(path, name string) string
	// Varied asks for another reply than the likeliest, which an earlier attempt has had.
	Varied bool
	// AnswerSchema, if set, is what the final answer must fit.
	AnswerSchema json.RawMessage
	// Babbling, if set, makes a new detector for each try.
	Babbling func() wire.BabbleDetector
}

// WithoutMarkup cleans the reply to a request that offered no tools, and moves think tags' content to its reasoning.
func WithoutMarkup(raw journal.Reply) journal.Reply {
	return readText(raw, nil, Question{})
}

// WithoutThinking drops the think tags that open a reply, and leaves the rest exactly as it is.
func WithoutThinking(raw journal.Reply) journal.Reply {
	if strings.HasPrefix(strings.TrimSpace(raw.Text), "<think>") {
		_, raw.Text, _ = strings.Cut(raw.Text, "</think>")
	}
	return raw
}

// TriesToCall reports whether a text holds a call, readable or not.
func TriesToCall(text string, tools []journal.Tool) bool {
	reading := dialect.Read(text, tools, nil, false)
	return len(reading.Calls) > 0 || reading.Garbled != ""
}

// readText finds the calls and the reasoning that a reply holds as text, and mends every call.
// Calls that the server has parsed come first: with any of those, the text is only cleaned.
func readText(reply journal.Reply, tools []journal.Tool, q Question) journal.Reply {
	if reply.Text != "" {
		results, messages := quotable(q)
		reading := dialect.Read(reply.Text, tools, results, reply.CutOff, messages...)
		if reading.Text != reply.Text {
			reply.Written, reply.Text = reply.Text, reading.Text
		}
		reply.Reasoning += reading.Reasoning
		if len(reply.Calls) == 0 && !reply.Babbled && reply.Garbled == "" {
			reply.Calls, reply.Garbled = reading.Calls, reading.Garbled
		}
	}
	for i, call := range reply.Calls {
		reply.Calls[i] = repair.Call(call, tools, reply.CutOff)
	}
	return reply
}

// quotable returns the texts from which the model might only be quoting a call.
func quotable(q Question) (results []string, messages []dialect.Request) {
	results = []string{q.Prefix.System} // for the project's instructions
	sentBack := false
	for _, event := range q.Conversation {
		switch body := event.Body.(type) {
		case journal.Result:
			results = append(results, body.Output)
		case journal.Message:
			messages, sentBack = append(messages, dialect.Request{Text: body.Text}), false
		case journal.Reply:
			sentBack = body.Garbled != ""
		}
	}
	for i := range messages {
		messages[i].Queried = sentBack
	}
	return results, messages
}

// draftText hides calls and markup from a reply that is still being written.
func draftText(tools []journal.Tool) func(wire.Draft) wire.Draft {
	stream := dialect.NewStream(tools)
	return func(draft wire.Draft) wire.Draft {
		text, reasoning, calling := stream.Show(draft.Text)
		draft.Text = text
		if strings.TrimSpace(draft.Reasoning) == "" {
			draft.Reasoning = reasoning
		}
		if draft.Calling == "" {
			draft.Calling = calling
		}
		return draft
	}
}
