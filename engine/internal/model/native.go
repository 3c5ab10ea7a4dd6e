package model

import (
	"cmp"
	"encoding/json"
	"strings"

	"agent/reins/store/journal"
)

// native offers tools in the server's own field, and takes the calls that the server has parsed.
type native struct{}

func (native) open(plain journal.Prefix) journal.Prefix {
	return plain
}

func (native) drafter(Question) func(Draft) Draft { return func(raw Draft) Draft { return raw } }

func (native) reply(raw journal.Reply, _ Question) journal.Reply { return raw }

func (native) request(r request, q Question) request {
	prefix, conversation := q.Prefix, q.Conversation
	outputs := map[string]string{}
	for _, event := range conversation {
		if result, ok := event.Body.(journal.Result); ok {
			outputs[event.Call] = result.Output
		}
	}
	var turns []turn
	if prefix.System != "" {
		turns = append(turns, turn{role: roleSystem, text: prefix.System})
	}
	for _, event := range conversation {
		switch body := event.Body.(type) {
		case journal.Message:
			turns = append(turns, turn{role: roleUser, text: body.Text})
		case journal.Reply:
			turns = append(turns, replyTurns(body, outputs)...)
		}
	}
	r.turns, r.tools = alternate(turns), prefix.Tools
	return r
}

// replyTurns returns a reply, and its results in the order of its calls: most templates pair them by place.
func replyTurns(reply journal.Reply, outputs map[string]string) []turn {
	if strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0 {
		return nil
	}
	turns := []turn{{role: roleAssistant, text: reply.Text, reasoning: reply.Reasoning, reasoningField: reply.ReasoningField}}
	for _, call := range reply.Calls {
		// One malformed call in the history would have the server refuse every later request.
		call.Name = cmp.Or(call.Name, "unnamed")
		if !opensObject(call.Arguments) || !json.Valid([]byte(call.Arguments)) {
			call.Arguments = "{}"
		}
		turns[0].calls = append(turns[0].calls, call)
		turns = append(turns, turn{role: roleTool, text: outputs[call.ID], answers: call})
	}
	return turns
}
