package model

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"slices"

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
	r.turns, r.schema, r.think = history(q, guidedTurns), replySchema(q, r.rawPatterns), cmp.Or(r.think, "off")
	if r.temperature == nil {
		r.temperature = new(0.0)
		if len(q.Stale) > 0 || babbledLast(q.Conversation) {
			r.temperature = new(warmer)
		}
	}
	return r
}

func (guided) drafter(q Question) func(Draft) Draft {
	answer, withoutMarkup := &answerStream{}, draftText(withAnswer(q.Prefix.Tools))
	return func(draft Draft) Draft {
		if opensObject(draft.Text) {
			draft.Text, draft.Calling = answer.show(draft.Text)
		}
		return withoutMarkup(draft)
	}
}

func (guided) reply(raw journal.Reply, q Question) journal.Reply {
	return readWithReasons(raw, q, func(raw journal.Reply, q Question) journal.Reply {
		reply, _ := readGuided(raw, q)
		return reply
	})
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
		return []turn{spoken(reply, asWritten(answerJSON(reply.Text, reply.Reason)))}
	}
	for i, call := range reply.Calls {
		turns = append(turns, spoken(reply, asWritten(callJSON(call.Name, call.Arguments))), resultTurn(outputs[i]))
	}
	return turns
}

func withAnswer(tools []journal.Tool) []journal.Tool {
	return append(slices.Clip(tools), answerBeside(tools))
}

func answerBeside(tools []journal.Tool) journal.Tool {
	if Explains(tools) {
		return explainedAnswer
	}
	return answerTool
}

func isAnswer(call journal.Call) bool {
	return call.Name == answerTool.Name
}

func answerJSON(text, reason string) string {
	arguments := members{{"text", jsonText(text)}}
	if reason != "" {
		arguments = append(arguments, member{reasonName, jsonText(reason)})
	}
	return callJSON(answerTool.Name, arguments.String())
}

func babbledLast(conversation []journal.Event) bool {
	for _, event := range slices.Backward(conversation) {
		if reply, isReply := event.Body.(journal.Reply); isReply {
			return reply.Babbled
		}
	}
	return false
}
