package mode

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// freshTemperature is used for another attempt, and after the model has repeated itself or strayed: at 0 it would do the same again.
const freshTemperature = 0.7

//go:embed prompts/guided_tools.json
var guidedToolsJSON []byte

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

// guided is prompt, with each reply held by the server to a schema: one call, or the answer. A call's code follows in blocks.go.
type guided struct{}

func (guided) Prefix(plain journal.Prefix) journal.Prefix {
	var brief map[string]string // the built-in tools in a line each; the schema knows the rest
	if err := json.Unmarshal(guidedToolsJSON, &brief); err != nil {
		panic(err) // the file is embedded
	}
	plain.System += "\n\n" + guidedInstructions
	for _, tool := range withAnswer(plain.Tools) {
		if line, isBuiltIn := brief[tool.Name]; isBuiltIn {
			plain.System += tool.Name + line + "\n"
		} else {
			plain.System += describe(tool)
		}
	}
	if explains(plain.Tools) {
		plain.System += "Give each call its reason, in one short line."
	}
	plain.System, plain.Examples = strings.TrimSpace(plain.System), examples(plain.Tools)
	return plain
}

func (guided) Request(r wire.Request, q Question) wire.Request {
	r.Turns, r.Schema, r.Think = history(q, guidedTurns), replySchema(q, r.RawPatterns, false), cmp.Or(r.Think, "off")
	if r.Temperature == nil {
		r.Temperature = new(0.0)
		if len(q.RepeatedTools) > 0 || strayedLast(q.Conversation) {
			r.Temperature = new(freshTemperature)
		}
	}
	return r
}

// Varied raises a request's temperature for another attempt. One that is left to the server is high already.
func Varied(r wire.Request) wire.Request {
	if r.Temperature != nil {
		r.Temperature = new(max(*r.Temperature, freshTemperature))
	}
	return r
}

// strayedLast reports whether the last reply babbled, or had a call that could not be read.
func strayedLast(conversation []journal.Event) bool {
	for _, event := range slices.Backward(conversation) {
		if reply, isReply := event.Body.(journal.Reply); isReply {
			return reply.Babbled || reply.Garbled != ""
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
	if isOneObject(raw.Text) {
		q.Prefix.Tools = blocksOptional(q.Prefix.Tools)
	}
	return readWithReasons(raw, q, func(raw journal.Reply, q Question) journal.Reply {
		reply, _ := readGuided(raw, q)
		return reply
	})
}

// guidedTurns gives each call a turn of its own. A reply that fitted the schema goes back as written, which keeps the server's cache.
func guidedTurns(reply journal.Reply, outputs []string) (turns []wire.Turn) {
	asWritten := isOneObject(reply.Written) && len(reply.Calls) <= 1
	switch {
	case len(reply.Calls) == 0 && asWritten:
		return []wire.Turn{assistantTurn(reply, reply.Written)}
	case len(reply.Calls) == 0:
		return []wire.Turn{assistantTurn(reply, answerJSON(reply.Text, reply.Reason))}
	case asWritten:
		return append(writtenTurns(reply), resultTurn(outputs[0]))
	}
	for i, call := range reply.Calls {
		tidy := tidyTurns(call)
		tidy[0] = assistantTurn(reply, tidy[0].Text)
		turns = append(append(turns, tidy...), resultTurn(outputs[i]))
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
	Thought   string
	Reason    string
	Result    string
}

// examples returns the worked examples as turns. It leaves out any that uses a tool that is not on offer.
func examples(tools []journal.Tool) (turns []journal.Turn) {
	var all []struct {
		Ask, Thought, Answer, Reason string
		Steps                        []exampleStep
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
			call := journal.Call{Name: step.Name, Arguments: WithReason(string(step.Arguments), ifAsked(step.Reason))}
			said := tidyTurns(call)
			said[0].Text = withThought(said[0].Text, step.Thought)
			for _, turn := range append(said, resultTurn(step.Result)) {
				turns = append(turns, journal.Turn{Role: turn.Role, Text: turn.Text})
			}
		}
		turns = append(turns, journal.Turn{Role: wire.RoleAssistant, Text: withThought(answerJSON(example.Answer, ifAsked(example.Reason)), example.Thought)})
	}
	return turns
}
