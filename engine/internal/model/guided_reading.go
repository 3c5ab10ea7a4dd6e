package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// readGuided reads a reply that should fit the schema. If the server has let it stray, it is read as in prompt.
func readGuided(raw journal.Reply, q Question) (reply journal.Reply, structured bool) {
	if whole, found := withoutPadding(raw); found {
		raw.Text, raw.CutOff, raw.Babbled = whole, false, false
	}
	if text, found := heldAnswer(raw.Text, q); found && len(raw.Calls) == 0 {
		held, _ := membersOf(raw.Text)
		raw.Reason = answerReason(held.value("arguments"), q)
		return withAnswerText(raw, raw.Text, text, q), true
	}
	reply = askedForAsText(readText(raw, reasonOptional(withAnswer(q.Prefix.Tools)), q))
	if len(reply.Calls) > 0 && isAnswer(reply.Calls[0]) {
		reply.Reason = answerReason(reply.Calls[0].Arguments, q)
		return withAnswerText(reply, "", answerText(reply.Calls[0].Arguments, q), q), true
	}
	if reply.Calls = slices.DeleteFunc(reply.Calls, isAnswer); len(reply.Calls) > 0 { // an answer before the results is none
		return reply, true
	}
	begun, _ := new(answerStream).show(raw.Text)
	switch {
	case begun == "":
	case raw.CutOff || raw.Babbled || raw.Interrupted:
		reply.Written, reply.Text, reply.Garbled = "", begun, ""
	default:
		reply.Written, reply.Text, reply.Garbled = raw.Text, "", "the answer is not valid JSON"
	}
	return reply, begun != ""
}

// readConstrained reads the one reply that another mode has asked for under the schema. Prose is one more failure.
func readConstrained(raw journal.Reply, q Question) journal.Reply {
	reply, structured := readGuided(raw, q)
	if !structured && !reply.Babbled && !reply.Interrupted {
		reply.Written, reply.Text = cmp.Or(reply.Written, reply.Text), ""
		reply.Garbled = cmp.Or(reply.Garbled, "the reply was not a tool call")
	}
	return reply
}

// withoutPadding finds a whole reply before white space that ran on, which the grammar allows between any two tokens.
// It closes a call's arguments only if they are an answer's, since more of them might have followed.
func withoutPadding(raw journal.Reply) (whole string, found bool) {
	text := strings.TrimSpace(raw.Text)
	endings := []string{""}
	if raw.Babbled {
		endings = append(endings, "}")
		if begun, _ := new(answerStream).show(text); begun != "" {
			endings = append(endings, "}}")
		}
	}
	for _, ending := range endings {
		if opensObject(text) && json.Valid([]byte(text+ending)) {
			return text + ending, true
		}
	}
	return "", false
}

// heldAnswer reads an answer in the schema's form, or as {"answer": "…"}.
func heldAnswer(reply string, q Question) (text string, found bool) {
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(reply), &object) != nil {
		return "", false
	}
	if string(object["name"]) == jsonText(answerTool.Name) && opensObject(string(object["arguments"])) {
		return answerText(string(object["arguments"]), q), true
	}
	found = len(object) == 1 && q.AnswerSchema == nil && json.Unmarshal(object[answerTool.Name], &text) == nil
	return text, found
}

// answerText takes the one argument under any name. Where the user asked for JSON, it gives JSON.
func answerText(arguments string, q Question) string {
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(arguments), &object) != nil || len(object) == 0 {
		return ""
	}
	if Explains(q.Prefix.Tools) && q.AnswerSchema == nil && len(object) > 1 {
		delete(object, reasonName)
	}
	value, named := object["text"]
	if !named && (len(object) > 1 || q.AnswerSchema != nil) {
		return arguments
	}
	for _, only := range object {
		if !named {
			value = only
		}
	}
	var text string
	if json.Unmarshal(value, &text) != nil || q.AnswerSchema != nil && !opensObject(text) && !strings.HasPrefix(text, "[") {
		return string(value)
	}
	return text
}

// withAnswerText makes the reply an answer. Markup inside it is not shown, and a call inside it is not run.
func withAnswerText(reply journal.Reply, written, text string, q Question) journal.Reply {
	reply.Text, reply.Calls = text, nil
	if q.AnswerSchema == nil {
		if reply = readText(reply, q.Prefix.Tools, q); len(reply.Calls) > 0 {
			reply.Calls, reply.Garbled = nil, "the call was inside an answer"
		}
	}
	reply.Written = written
	return reply
}
