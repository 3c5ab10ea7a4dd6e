package mode

import (
	"cmp"
	"encoding/json"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// maxBadReply is how much of a garbled or babbled reply goes back, in bytes: enough for the model
// to see its mistake, and too little to fill the window or to teach it the habit.
const maxBadReply = 400

// replyEncoder writes a reply as turns. It gets the outputs of the reply's calls, in order.
type replyEncoder func(reply journal.Reply, outputs []string) []wire.Turn

// history writes the prefix and the conversation as turns.
func history(q Question, encode replyEncoder) []wire.Turn {
	var turns []wire.Turn
	if q.Prefix.System != "" {
		turns = append(turns, wire.Turn{Role: wire.RoleSystem, Text: q.Prefix.System})
	}
	for _, example := range q.Prefix.Examples {
		turns = append(turns, wire.Turn{Role: example.Role, Text: example.Text})
	}
	results := map[string]journal.Result{}
	for _, event := range q.Conversation {
		if result, ok := event.Body.(journal.Result); ok {
			results[event.Call] = result
		}
	}
	for _, event := range q.Conversation {
		switch body := event.Body.(type) {
		case journal.Message:
			turns = append(turns, wire.Turn{Role: wire.RoleUser, Text: body.Text})
		case journal.Hint:
			if last := len(turns) - 1; last >= 0 && turns[last].Role == wire.RoleTool {
				turns[last].Text += "\n\n" + body.Text
			} else {
				turns = append(turns, wire.Turn{Role: wire.RoleUser, Text: body.Text})
			}
		case journal.Reply:
			turns = append(turns, replyTurns(body, results, encode)...)
		}
	}
	return alternate(turns)
}

func replyTurns(reply journal.Reply, results map[string]journal.Result, encode replyEncoder) []wire.Turn {
	if reply.Staged && len(reply.Calls) == 1 {
		if result := results[reply.Calls[0].ID]; result.Image != nil { // servers take images only from the user
			return []wire.Turn{{Role: wire.RoleUser, Text: result.Output, Images: []*journal.Image{result.Image}}}
		}
	}
	if reply.Garbled != "" || reply.Babbled {
		text := strings.TrimSpace(cmp.Or(reply.Written, reply.Text))
		if text == "" {
			return nil
		}
		return []wire.Turn{{Role: wire.RoleAssistant, Text: strings.ToValidUTF8(text[:min(len(text), maxBadReply)], "")}}
	}
	if strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0 {
		return nil
	}
	calls, outputs := make([]journal.Call, len(reply.Calls)), make([]string, len(reply.Calls))
	for i, call := range reply.Calls {
		// One malformed call in the history would have the server refuse every later request.
		call.Name = cmp.Or(call.Name, "unnamed")
		if !rawjson.StartsObject(call.Arguments) || !json.Valid([]byte(call.Arguments)) {
			call.Arguments = "{}"
		}
		call.Arguments = WithReason(call.Arguments, call.Reason)
		calls[i], outputs[i] = call, results[call.ID].Output
	}
	reply.Calls = calls
	return append(encode(reply, outputs), pictureTurns(calls, results)...)
}

// assistantTurn is a reply's own turn, with the given text.
func assistantTurn(reply journal.Reply, text string) wire.Turn {
	return wire.Turn{Role: wire.RoleAssistant, Text: text, Reasoning: reply.Reasoning, ReasoningField: reply.ReasoningField, Opaque: reply.Opaque}
}

// Fixed turns that keep user and assistant alternating, as strict templates demand.
const (
	afterResults = "OK."
	afterAnswer  = "Go on."
)

// alternate makes turns acceptable to any template: neighbouring user turns become one,
// none follows a tool's result, and the assistant never speaks twice running or last.
func alternate(turns []wire.Turn) []wire.Turn {
	out := make([]wire.Turn, 0, len(turns)+1)
	lastIs := func(role string) bool { return len(out) > 0 && out[len(out)-1].Role == role }
	for len(turns) > 0 {
		next, taken := turns[0], 1
		switch {
		case next.Role == wire.RoleUser:
			next, taken = wire.JoinUserTurns(turns)
			if lastIs(wire.RoleTool) {
				out = append(out, wire.Turn{Role: wire.RoleAssistant, Text: afterResults})
			}
		case next.Role == wire.RoleAssistant && lastIs(wire.RoleAssistant):
			out = append(out, wire.Turn{Role: wire.RoleUser, Text: afterAnswer})
		}
		out, turns = append(out, next), turns[taken:]
	}
	if lastIs(wire.RoleAssistant) {
		out = append(out, wire.Turn{Role: wire.RoleUser, Text: afterAnswer})
	}
	return out
}
