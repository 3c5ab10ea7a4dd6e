package model

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// warmer is the temperature after a repeat, which at 0 would only come again.
const warmer = 0.7

//go:embed prompts/guided.md
var guidedInstructions string

// answerTool is how a guided model ends its turn. It never reaches the gate: its text becomes the reply's.
var answerTool = journal.Tool{
	Name:        "answer",
	Description: "Give your final answer to the user.",
	Schema:      json.RawMessage(`{"type":"object","properties":{"text":{"type":"string","description":"The answer"}},"required":["text"]}`),
}

// guided is prompt, with each reply held by the server to a schema: one call, or the answer.
type guided struct{}

func (guided) open(plain journal.Prefix) journal.Prefix {
	plain.System = withTools(plain.System, guidedInstructions, withAnswer(plain.Tools))
	plain.Examples = examples(plain.Tools)
	return plain
}

func (guided) request(r request, q Question) request {
	r.turns, r.schema, r.think = history(q, guidedTurns), replySchema(q), cmp.Or(r.think, "off")
	if r.temperature == nil {
		r.temperature = new(0.0)
		if len(q.Stale) > 0 || babbledLast(q.Conversation) {
			r.temperature = new(warmer)
		}
	}
	return r
}

func (guided) drafter(q Question) func(Draft) Draft {
	answer, unconstrained := &answerStream{}, draftText(withAnswer(q.Prefix.Tools))
	return func(draft Draft) Draft {
		if !opensObject(draft.Text) {
			return unconstrained(draft)
		}
		draft.Text, draft.Calling = answer.show(draft.Text)
		return draft
	}
}

func (guided) reply(raw journal.Reply, q Question) journal.Reply {
	reply, _ := readGuided(raw, q)
	return reply
}

// readGuided reads a reply that should fit the schema. If the server has let it stray, it is read as in prompt.
func readGuided(raw journal.Reply, q Question) (reply journal.Reply, structured bool) {
	var held struct {
		Name      string
		Arguments json.RawMessage
	}
	if json.Unmarshal([]byte(raw.Text), &held) == nil && held.Name != "" && opensObject(string(held.Arguments)) && len(raw.Calls) == 0 {
		raw.Calls = []journal.Call{{Name: held.Name, Arguments: string(held.Arguments)}}
		raw.Written, raw.Text = strings.TrimSpace(raw.Text), ""
		raw.CutOff, raw.Babbled = false, false // only the padding after it ran on
	}
	reply = askedForAsText(readText(raw, withAnswer(q.Prefix.Tools), q.Conversation))

	if len(reply.Calls) == 0 {
		if text, _ := new(answerStream).show(raw.Text); text != "" { // an answer that was broken off
			reply.Written, reply.Text, reply.Garbled = "", text, ""
			return reply, true
		}
		return reply, false
	}
	if isAnswer(reply.Calls[0]) {
		reply.Text, reply.Calls = answerText(reply.Calls[0]), nil
	}
	reply.Calls = slices.DeleteFunc(reply.Calls, isAnswer) // one given before the results is no answer
	return reply, true
}

// readConstrained reads the one reply that another mode has asked for under the schema. Prose is one more failure.
func readConstrained(raw journal.Reply, q Question) journal.Reply {
	reply, structured := readGuided(raw, q)
	if !structured && !reply.Babbled {
		reply.Written, reply.Text = cmp.Or(reply.Written, reply.Text), ""
		reply.Garbled = cmp.Or(reply.Garbled, "the reply was not a tool call")
	}
	return reply
}

// guidedTurns gives each call a turn of its own. What fitted the schema goes back as written, which keeps the server's cache.
func guidedTurns(reply journal.Reply, outputs []string) (turns []turn) {
	asWritten := func(tidy string) string {
		if opensObject(reply.Written) && json.Valid([]byte(reply.Written)) && len(reply.Calls) <= 1 {
			return reply.Written
		}
		return tidy
	}
	if len(reply.Calls) == 0 {
		return []turn{spoken(reply, asWritten(answerJSON(reply.Text)))}
	}
	for i, call := range reply.Calls {
		turns = append(turns, spoken(reply, asWritten(callJSON(call.Name, call.Arguments))), resultTurn(outputs[i]))
	}
	return turns
}

func withAnswer(tools []journal.Tool) []journal.Tool {
	return append(slices.Clip(tools), answerTool)
}

func isAnswer(call journal.Call) bool {
	return call.Name == answerTool.Name
}

func answerJSON(text string) string {
	return callJSON(answerTool.Name, `{"text": `+jsonText(text)+`}`)
}

// answerText takes the one argument under any name. One that is no string is JSON that the user asked for.
func answerText(call journal.Call) string {
	var arguments map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Arguments), &arguments) != nil || len(arguments) == 0 {
		return ""
	}
	value, named := arguments["text"]
	if !named && len(arguments) > 1 {
		return call.Arguments
	}
	for _, only := range arguments {
		if !named {
			value = only
		}
	}
	text := string(value)
	_ = json.Unmarshal(value, &text)
	return text
}

func babbledLast(conversation []journal.Event) bool {
	for _, event := range slices.Backward(conversation) {
		if reply, isReply := event.Body.(journal.Reply); isReply {
			return reply.Babbled
		}
	}
	return false
}
