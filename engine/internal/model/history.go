package model

import (
	"cmp"
	"encoding/json"
	"strings"

	"agent/reins/store/journal"
)

// keptOfBadReply is how much of a garbled or babbled reply goes back, in bytes: enough for the model
// to see its mistake, and too little to fill the window or to teach it the habit.
const keptOfBadReply = 400

// history writes the prefix and the conversation as turns. spell writes a reply, with its calls' outputs in order.
func history(q Question, spell func(reply journal.Reply, outputs []string) []turn) []turn {
	var turns []turn
	if q.Prefix.System != "" {
		turns = append(turns, turn{role: roleSystem, text: q.Prefix.System})
	}
	for _, example := range q.Prefix.Examples {
		turns = append(turns, turn{role: example.Role, text: example.Text})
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
			turns = append(turns, turn{role: roleUser, text: body.Text})
		case journal.Hint:
			if last := len(turns) - 1; last >= 0 && turns[last].role == roleTool {
				turns[last].text += "\n\n" + body.Text
			} else {
				turns = append(turns, turn{role: roleUser, text: body.Text})
			}
		case journal.Reply:
			turns = append(turns, replyTurns(body, results, spell)...)
		}
	}
	return alternate(turns)
}

func replyTurns(reply journal.Reply, results map[string]journal.Result, spell func(journal.Reply, []string) []turn) []turn {
	if reply.Staged && len(reply.Calls) == 1 {
		if result := results[reply.Calls[0].ID]; result.Image != nil { // servers take images only from the user
			return []turn{{role: roleUser, text: result.Output, images: []*journal.Image{result.Image}}}
		}
	}
	if reply.Garbled != "" || reply.Babbled {
		text := strings.TrimSpace(cmp.Or(reply.Written, reply.Text))
		if text == "" {
			return nil
		}
		return []turn{{role: roleAssistant, text: strings.ToValidUTF8(text[:min(len(text), keptOfBadReply)], "")}}
	}
	if strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0 {
		return nil
	}
	calls, outputs := make([]journal.Call, len(reply.Calls)), make([]string, len(reply.Calls))
	for i, call := range reply.Calls {
		// One malformed call in the history would have the server refuse every later request.
		call.Name = cmp.Or(call.Name, "unnamed")
		if !opensObject(call.Arguments) || !json.Valid([]byte(call.Arguments)) {
			call.Arguments = "{}"
		}
		call.Arguments = withReason(call.Arguments, call.Reason)
		calls[i], outputs[i] = call, results[call.ID].Output
	}
	reply.Calls = calls
	return spell(reply, outputs)
}

// spoken is a reply's own turn, with the given text.
func spoken(reply journal.Reply, text string) turn {
	return turn{role: roleAssistant, text: text, reasoning: reply.Reasoning, reasoningField: reply.ReasoningField}
}
