package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// replySchema is what this round's reply must fit. The model never sees it, so changing it keeps the cache.
// It is written by hand since the order of properties is the order in which the model must write them.
func replySchema(q Question, rawPatterns bool) json.RawMessage {
	var choices []string
	for _, tool := range q.Prefix.Tools {
		nothingToOpen := opensFile(tool.Name) && q.Paths != nil && len(q.Paths) == 0
		if !nothingToOpen && !slices.Contains(q.Stale, tool.Name) && !slices.Contains(q.Needless, tool.Name) {
			choices = append(choices, callSchema(tool, q, rawPatterns))
		}
	}
	choices = append(choices, callSchema(answerBeside(q.Prefix.Tools), q, rawPatterns)) // forced to call a tool, a model makes changes that no one asked for
	return json.RawMessage(`{"anyOf":[` + strings.Join(choices, ",") + `]}`)
}

// heldBack is the optional arguments that a small model sets to no purpose, reading a file a line at a time, say.
// Each is allowed once a result has asked for the argument beside it.
var heldBack = map[[2]string]string{
	{"read_file", "offset"}: "offset", {"read_file", "limit"}: "offset", {"read_file", "encoding"}: "encoding",
	{"shell", "timeout"}: "timeout", {"shell", "background"}: "background",
}

func wasNeeded(conversation []journal.Event, argument string) bool {
	return slices.ContainsFunc(conversation, func(event journal.Event) bool {
		result, isResult := event.Body.(journal.Result)
		return isResult && slices.Contains(result.Needs, argument)
	})
}

func opensFile(tool string) bool {
	return tool == "read_file" || tool == "edit_file"
}

// unbroken is a string that does not stop where a quotation would open: after a space or an opening bracket.
// A small model forgets to escape that quote, which would end its code there. Barred from that, it escapes it.
var unbroken = json.RawMessage(`{"type":"string","pattern":` +
	jsonText(`^(([^"\\\x00-\x1F]|`+escape+`)*([^"\\\x00-\x1F (\x5B]|`+escape+`))?$`) + `}`)

const escape = `[\\]["\\/bfnrt]|[\\]u[0-9a-fA-F]{4}`

// holdingCode is the arguments that are apt to hold quotes.
var holdingCode = [][2]string{{"shell", "command"}, {"write_file", "content"}, {"edit_file", "old_string"}, {"edit_file", "new_string"}}

func callSchema(tool journal.Tool, q Question, rawPatterns bool) string {
	var arguments []parameter
	for _, p := range parameters(tool) {
		if rawPatterns && slices.Contains(holdingCode, [2]string{tool.Name, p.name}) {
			p.schema = unbroken
		}
		if need, held := heldBack[[2]string{tool.Name, p.name}]; p.required || !held || wasNeeded(q.Conversation, need) {
			p.schema = narrowed(tool.Name, p, q)
			arguments = append(arguments, p)
		}
	}
	return objectSchema([]parameter{
		{name: "name", required: true, schema: json.RawMessage(`{"const":` + jsonText(tool.Name) + `}`)},
		{name: "arguments", required: true, schema: json.RawMessage(objectSchema(arguments))},
	})
}

func narrowed(tool string, p parameter, q Question) json.RawMessage {
	switch {
	case p.name == "path" && opensFile(tool) && q.Paths != nil:
		paths, _ := json.Marshal(q.Paths) // strings always encode
		return fmt.Appendf(nil, `{"enum":%s}`, paths)
	case tool == "edit_file" && p.name == "old_string" && closestText(q.Conversation) != "":
		return json.RawMessage(`{"const":` + jsonText(closestText(q.Conversation)) + `}`)
	case tool == answerTool.Name && p.name == "text" && q.AnswerSchema != nil && !bytes.Contains(q.AnswerSchema, []byte(`"$ref"`)): // nested, a $ref would point astray
		return q.AnswerSchema
	default:
		return p.schema
	}
}

// closestText is what edit_file has just quoted in place of an old_string that it did not find.
// A small model that has misremembered a text does so again, whatever it is shown.
func closestText(conversation []journal.Event) string {
	for _, event := range slices.Backward(conversation) {
		switch body := event.Body.(type) {
		case journal.Hint:
		case journal.Result:
			if _, quoted, _ := strings.Cut(body.Output, "\n"); body.Quotes {
				return quoted
			}
			return ""
		default:
			return ""
		}
	}
	return ""
}

func objectSchema(members []parameter) string {
	var properties, required []string
	for _, p := range members {
		properties = append(properties, fmt.Sprintf("%s:%s", jsonText(p.name), p.schema))
		if p.required {
			required = append(required, jsonText(p.name))
		}
	}
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(properties, ","), strings.Join(required, ","))
}
