package mode

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/store/journal"
)

// readGuided reads a reply that should fit the schema. If the server did not enforce it, the reply is read as in prompt mode.
// structured is false for plain prose.
func readGuided(raw journal.Reply, q Question) (reply journal.Reply, structured bool) {
	if whole, found := withoutPadding(raw); found {
		raw.Text, raw.CutOff, raw.Babbled = whole, false, false
	}
	if call, found := withoutThought(raw.Text); found {
		written := raw.Text
		raw.Text = call
		reply, structured = readGuided(raw, q)
		reply.Written = written
		return reply, structured
	}
	if text, found := parseAnswer(raw.Text, q); found && len(raw.Calls) == 0 {
		object, _ := rawjson.ParseObject(raw.Text)
		raw.Reason = answerReason(object.Get("arguments"), q)
		return withAnswerText(raw, raw.Text, text, q), true
	}
	reply = dropReadFromText(readText(raw, reasonOptional(withAnswer(q.Prefix.Tools)), q))
	if len(reply.Calls) > 0 && isAnswer(reply.Calls[0]) {
		reply.Reason = answerReason(reply.Calls[0].Arguments, q)
		return withAnswerText(reply, "", answerText(reply.Calls[0].Arguments, q), q), true
	}
	if reply.Calls = slices.DeleteFunc(reply.Calls, isAnswer); len(reply.Calls) > 0 { // an answer cannot come before its calls' results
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

// readConstrained reads a reply to Question.Constrain. There, prose counts as one more garbled call.
func readConstrained(raw journal.Reply, q Question) journal.Reply {
	reply, structured := readGuided(raw, q)
	if !structured && !reply.Babbled && !reply.Interrupted {
		reply.Written, reply.Text = cmp.Or(reply.Written, reply.Text), ""
		reply.Garbled = cmp.Or(reply.Garbled, "the reply was not a tool call")
	}
	return reply
}

// withoutPadding recovers a reply that ended in endless white space, which the grammar allows between any two tokens.
// It closes the arguments only of an answer, since a call might have had more of them.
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
		if rawjson.StartsObject(text) && json.Valid([]byte(text+ending)) {
			return text + ending, true
		}
	}
	return "", false
}

// parseAnswer reads an answer in the schema's form, or as {"answer": "…"}.
func parseAnswer(reply string, q Question) (text string, found bool) {
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(reply), &object) != nil {
		return "", false
	}
	if string(object["name"]) == rawjson.Quote(answerTool.Name) && rawjson.StartsObject(string(object["arguments"])) {
		return answerText(string(object["arguments"]), q), true
	}
	found = len(object) == 1 && q.AnswerSchema == nil && json.Unmarshal(object[answerTool.Name], &text) == nil
	return text, found
}

// answerText returns the answer's one argument, whatever its name. If the user asked for JSON, it returns JSON.
func answerText(arguments string, q Question) string {
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(arguments), &object) != nil || len(object) == 0 {
		return ""
	}
	if explains(q.Prefix.Tools) && q.AnswerSchema == nil && len(object) > 1 {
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
	if json.Unmarshal(value, &text) != nil || q.AnswerSchema != nil && !rawjson.StartsObject(text) && !strings.HasPrefix(text, "[") {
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

// headSize is how far into a guided reply its tool's name and the start of an answer are looked for.
const headSize = 1024

var guidedHead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*\{\s*(?:"thought"\s*:\s*"(?:[^"\\]|\\.)*"\s*,\s*)?"name"\s*:\s*"([^"]*)"(\s*,\s*"arguments"\s*:\s*\{\s*"text"\s*:\s*")?`)
})

// answerStream decodes the answer in a guided reply as that grows, so that it streams and no JSON shows.
type answerStream struct {
	next int // where decoding goes on; 0 until the answer's string has begun
	text strings.Builder
}

// show returns the answer so far, or the name of the tool that is being called instead.
func (s *answerStream) show(soFar string) (text, calling string) {
	if s.next == 0 {
		head := guidedHead().FindStringSubmatch(soFar[:min(len(soFar), headSize)])
		switch {
		case head != nil && head[1] != answerTool.Name:
			return "", head[1]
		case head == nil || head[2] == "":
			return "", ""
		}
		s.next = len(head[0])
	}
	for {
		piece, size := nextInString(soFar[s.next:])
		if size == 0 {
			return s.text.String(), ""
		}
		s.text.WriteString(piece)
		s.next += size
	}
}

// nextInString decodes one character of a JSON string. The size is 0 at its end, or if more must come first.
func nextInString(rest string) (piece string, size int) {
	switch {
	case !utf8.FullRuneInString(rest) || rest[0] == '"':
		return "", 0
	case rest[0] != '\\':
		_, size = utf8.DecodeRuneInString(rest)
		return rest[:size], size
	}
	size = len(`\n`)
	if strings.HasPrefix(rest, `\u`) {
		size = len(`\u00e9`)
		if len(rest) >= size && strings.ContainsAny(rest[2:3], "dD") && strings.ContainsAny(rest[3:4], "89abAB") {
			size *= 2 // a surrogate pair
		}
	}
	if len(rest) < size {
		return "", 0
	}
	if json.Unmarshal([]byte(`"`+rest[:size]+`"`), &piece) != nil {
		return `\`, 1
	}
	return piece, size
}
