package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/model/mode"
	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

const (
	summarySchema = `{"type":"object","properties":{"notes":{"type":"array","items":{"type":"string"}}},"required":["notes"],"additionalProperties":false}`
	summaryShape  = `Reply as {"notes": ["…", "…"]}.`
)

// Summarise adds one turn, which asks for notes, to the conversation as Ask would send it, so the server keeps its cache.
// The reply's text is the notes, a line each. It is empty if the model made a call instead.
func (m *Model) Summarise(ctx context.Context, q Question, ask string, maxTokens int) (journal.Reply, error) {
	calling := mode.ByName[q.Prefix.Mode]
	if calling == nil {
		return journal.Reply{}, fmt.Errorf("there is no calling mode %q", q.Prefix.Mode)
	}
	// Only a schema keeps a model from calling, unless the tools are in the server's own field and it has tool_choice.
	var schema json.RawMessage
	if q.Prefix.Mode != mode.Native || m.server.IsOllama() {
		schema, ask = json.RawMessage(summarySchema), ask+" "+summaryShape
	}
	r := calling.Request(m.newRequest(q.Prefix.Window), withTurn(q, ask))
	if mayThink(r) { // turning it off would change the prompt in some templates
		maxTokens += maxSideTokens
	}
	r.Schema, r.NoCalls, r.MaxTokens = schema, true, min(cmp.Or(r.MaxTokens, maxTokens), maxTokens)
	r = withSize(r, q.Size)
	m.images.apply(r.Turns)

	raw, err := sideExchange(m).run(ctx, r)
	if err != nil {
		return journal.Reply{}, err
	}
	reply := journal.Reply{Usage: raw.Usage, CutOff: raw.CutOff}
	if text := mode.WithoutMarkup(raw).Text; rawjson.StartsObject(text) {
		reply.Text = readNotes(text)
	} else if len(raw.Calls) == 0 && !mode.TriesToCall(raw.Text, q.Prefix.Tools) {
		reply.Text = text
	}
	return reply, nil
}

// withTurn adds a user's turn that is not in the journal.
func withTurn(q Question, text string) Question {
	q.Conversation = append(slices.Clip(q.Conversation), journal.Event{Body: journal.Message{Text: text}})
	return q
}

func mayThink(r wire.Request) bool {
	hasThought := slices.ContainsFunc(r.Turns, func(t wire.Turn) bool { return t.Reasoning != "" })
	return !r.SkipsThinking() && (r.Think != "" || hasThought)
}

// readNotes takes the notes that are whole, since the limit on the reply may have cut the last.
func readNotes(object string) string {
	_, list, _ := strings.Cut(object, `"notes"`)
	decoder := json.NewDecoder(strings.NewReader(strings.TrimLeft(list, ": \t\r\n")))
	var notes []string
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if note, isText := token.(string); isText {
			notes = append(notes, note)
		}
	}
	return strings.Join(notes, "\n")
}
