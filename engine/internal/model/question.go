package model

import (
	"encoding/json"

	"agent/reins/store/journal"
)

// Question is one round's request, in the journal's terms.
type Question struct {
	Prefix       journal.Prefix
	Conversation []journal.Event // of which each Message, Reply, Result and Hint is read
	Size         int             // of the request in tokens, as well as the caller can tell; 0 leaves it to a rough count

	// Constrain holds this one reply to a schema whatever the mode, for a model that keeps garbling its calls.
	Constrain bool
	// Paths is every file in a small workspace, else nil. Under a schema, a path to read or edit is one of them.
	Paths []string
	// Stale names the tools that have just repeated themselves. Under a schema they are left out.
	Stale []string
	// Needless names other tools that a schema leaves out.
	Needless []string
	// AnswerSchema, if set, is what the final answer must fit.
	AnswerSchema json.RawMessage
	// Babbling, if set, makes a watcher for each try. It sees the raw text and reasoning so far, and true ends the reply.
	Babbling func() func(text, reasoning string) bool
}

// Aside is a question outside any conversation.
type Aside struct {
	System, Question string
	Schema           json.RawMessage // may be nil; a server may ignore it, so check the reply
	MaxTokens        int             // of the reply; 0 is a quarter of the window, up to maxAside
}
