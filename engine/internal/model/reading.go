package model

import (
	"strings"

	"agent/reins/engine/internal/model/dialect"
	"agent/reins/engine/internal/model/repair"
	"agent/reins/store/journal"
)

// readText finds the calls and the reasoning that a reply holds as text, and mends every call.
// Calls that the server has parsed come first: with any of those, the text is only cleaned.
func readText(reply journal.Reply, tools []journal.Tool, q Question) journal.Reply {
	if reply.Text != "" {
		results, messages := sources(q)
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

// sources returns the texts from which a model might only be quoting a call.
func sources(q Question) (results []string, messages []dialect.Request) {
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
func draftText(tools []journal.Tool) func(Draft) Draft {
	stream := dialect.NewStream(tools)
	return func(draft Draft) Draft {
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
