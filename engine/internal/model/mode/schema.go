package mode

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/store/journal"
)

// replySchema is what this round's reply must fit. The model never sees it, so changing it keeps the cache.
// It is built as text because the order of properties is the order in which the model must write them.
func replySchema(q Question, rawPatterns bool) json.RawMessage {
	var choices []string
	for _, tool := range q.Prefix.Tools {
		noFiles := opensFile(tool.Name) && q.Paths != nil && len(q.Paths) == 0
		if !noFiles && !slices.Contains(q.RepeatedTools, tool.Name) && !slices.Contains(q.UnneededTools, tool.Name) {
			choices = append(choices, callSchema(tool, q, rawPatterns))
		}
	}
	choices = append(choices, callSchema(answerToolFor(q.Prefix.Tools), q, rawPatterns)) // always a choice: forced to call a tool, a model makes changes that no one asked for
	return json.RawMessage(`{"anyOf":[` + strings.Join(choices, ",") + `]}`)
}

func callSchema(tool journal.Tool, q Question, rawPatterns bool) string {
	var arguments []parameter
	for _, p := range parameters(tool) {
		if rawPatterns && slices.Contains(codeArguments, [2]string{tool.Name, p.name}) {
			p.schema = codeString()
		}
		if need, hidden := hiddenUntilNeeded[[2]string{tool.Name, p.name}]; p.required || !hidden || wasNeeded(q.Conversation, need) {
			p.schema = argumentSchema(tool.Name, p, q)
			arguments = append(arguments, p)
		}
	}
	return objectSchema([]parameter{
		{name: "name", required: true, schema: json.RawMessage(`{"const":` + rawjson.Quote(tool.Name) + `}`)},
		{name: "arguments", required: true, schema: json.RawMessage(objectSchema(arguments))},
	})
}

// argumentSchema narrows an argument to the values that can be right, where those are known.
func argumentSchema(tool string, p parameter, q Question) json.RawMessage {
	switch {
	case p.name == "path" && opensFile(tool) && q.Paths != nil:
		paths, _ := json.Marshal(q.Paths) // strings always encode
		return fmt.Appendf(nil, `{"enum":%s}`, paths)
	case tool == "edit_file" && p.name == "old_string" && closestText(q.Conversation) != "":
		return json.RawMessage(`{"const":` + rawjson.Quote(closestText(q.Conversation)) + `}`)
	case tool == answerTool.Name && p.name == "text" && q.AnswerSchema != nil && !bytes.Contains(q.AnswerSchema, []byte(`"$ref"`)): // a $ref would not resolve once nested
		return q.AnswerSchema
	default:
		return p.schema
	}
}

// hiddenUntilNeeded lists, by tool and name, the optional arguments that a small model misuses: to read a file a line at a time, say.
// The schema allows each once a result's Needs has named the argument that it maps to.
var hiddenUntilNeeded = map[[2]string]string{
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

// codeString is the schema of a string that cannot end after a space or an opening bracket, where a quote in code would open.
// A small model forgets to escape that quote, which would end its code there. Under this pattern it has to escape it.
func codeString() json.RawMessage {
	const escape = `[\\]["\\/bfnrt]|[\\]u[0-9a-fA-F]{4}`
	const pattern = `^(([^"\\\x00-\x1F]|` + escape + `)*([^"\\\x00-\x1F (\x5B]|` + escape + `))?$`
	return json.RawMessage(`{"type":"string","pattern":` + rawjson.Quote(pattern) + `}`)
}

// codeArguments lists, by tool and name, the arguments that often hold quotes.
var codeArguments = [][2]string{{"shell", "command"}, {"write_file", "content"}, {"edit_file", "old_string"}, {"edit_file", "new_string"}}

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
		properties = append(properties, fmt.Sprintf("%s:%s", rawjson.Quote(p.name), p.schema))
		if p.required {
			required = append(required, rawjson.Quote(p.name))
		}
	}
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(properties, ","), strings.Join(required, ","))
}
