package mode

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"slices"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// repeatTemperature is used after the model has repeated itself, since at 0 it would do so again.
const repeatTemperature = 0.7

//go:embed prompts/guided.md
var guidedInstructions string

//go:embed prompts/examples.json
var examplesJSON []byte

// answerTool is how a guided model ends its turn. It never reaches the gate: its text becomes the reply's.
var answerTool = journal.Tool{
	Name:        "answer",
	Description: "Give your final answer to the user.",
	Schema:      json.RawMessage(`{"type":"object","properties":{"text":{"type":"string","description":"The answer"}},"required":["text"]}`),
}

// guided is prompt, with each reply held by the server to a schema: one call, or the answer.
type guided struct{}

func (guided) Prefix(plain journal.Prefix) journal.Prefix {
	plain.System = withTools(plain.System, guidedInstructions, withAnswer(plain.Tools))
	plain.Examples = examples(plain.Tools)
	return plain
}

func (guided) Request(r wire.Request, q Question) wire.Request {
	r.Turns, r.Schema, r.Think = history(q, guidedTurns), replySchema(q, r.RawPatterns), cmp.Or(r.Think, "off")
	if r.Temperature == nil {
		r.Temperature = new(0.0)
		if len(q.RepeatedTools) > 0 || babbledLast(q.Conversation) {
			r.Temperature = new(repeatTemperature)
		}
	}
	return r
}

func babbledLast(conversation []journal.Event) bool {
	for _, event := range slices.Backward(conversation) {
		if reply, isReply := event.Body.(journal.Reply); isReply {
			return reply.Babbled
		}
	}
	return false
}

func (guided) Drafter(q Question) func(wire.Draft) wire.Draft {
	answer, withoutMarkup := &answerStream{}, draftText(withAnswer(q.Prefix.Tools))
	return func(draft wire.Draft) wire.Draft {
		if rawjson.StartsObject(draft.Text) {
			draft.Text, draft.Calling = answer.show(draft.Text)
		}
		return withoutMarkup(draft)
	}
}

func (guided) Reply(raw journal.Reply, q Question) journal.Reply {
	return readWithReasons(raw, q, func(raw journal.Reply, q Question) journal.Reply {
		reply, _ := readGuided(raw, q)
		return reply
	})
}

// guidedTurns gives each call a turn of its own. A reply that fitted the schema goes back as written, which keeps the server's cache.
func guidedTurns(reply journal.Reply, outputs []string) (turns []wire.Turn) {
	asWritten := func(tidy string) string {
		if rawjson.StartsObject(reply.Written) && json.Valid([]byte(reply.Written)) && len(reply.Calls) <= 1 {
			return reply.Written
		}
		return tidy
	}
	if len(reply.Calls) == 0 {
		return []wire.Turn{assistantTurn(reply, asWritten(answerJSON(reply.Text, reply.Reason)))}
	}
	for i, call := range reply.Calls {
		turns = append(turns, assistantTurn(reply, asWritten(callJSON(call.Name, call.Arguments))), resultTurn(outputs[i]))
	}
	return turns
}

func withAnswer(tools []journal.Tool) []journal.Tool {
	return append(slices.Clip(tools), answerToolFor(tools))
}

func answerToolFor(tools []journal.Tool) journal.Tool {
	if explains(tools) {
		return explainedAnswer
	}
	return answerTool
}

func isAnswer(call journal.Call) bool {
	return call.Name == answerTool.Name
}

func answerJSON(text, reason string) string {
	arguments := rawjson.Object{{Name: "text", Value: rawjson.Quote(text)}}
	if reason != "" {
		arguments = append(arguments, rawjson.Member{Name: reasonName, Value: rawjson.Quote(reason)})
	}
	return callJSON(answerTool.Name, arguments.String())
}

type exampleStep struct {
	Name      string
	Arguments json.RawMessage
	Reason    string
	Result    string
}

// examples returns the worked examples as turns. It leaves out any that uses a tool that is not on offer.
func examples(tools []journal.Tool) (turns []journal.Turn) {
	var all []struct {
		Ask, Answer, Reason string
		Steps               []exampleStep
	}
	if err := json.Unmarshal(examplesJSON, &all); err != nil {
		panic(err) // the file is embedded
	}
	notOffered := func(step exampleStep) bool {
		return !slices.ContainsFunc(tools, func(tool journal.Tool) bool { return tool.Name == step.Name })
	}
	ifAsked := func(reason string) string {
		if explains(tools) {
			return reason
		}
		return ""
	}
	for _, example := range all {
		if slices.ContainsFunc(example.Steps, notOffered) {
			continue
		}
		turns = append(turns, journal.Turn{Role: wire.RoleUser, Text: example.Ask})
		for _, step := range example.Steps {
			turns = append(turns,
				journal.Turn{Role: wire.RoleAssistant, Text: callJSON(step.Name, WithReason(string(step.Arguments), ifAsked(step.Reason)))},
				journal.Turn{Role: wire.RoleUser, Text: resultTurn(step.Result).Text})
		}
		turns = append(turns, journal.Turn{Role: wire.RoleAssistant, Text: answerJSON(example.Answer, ifAsked(example.Reason))})
	}
	return turns
}
