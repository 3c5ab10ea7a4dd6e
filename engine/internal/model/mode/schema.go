package mode

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/store/journal"
)

// replySchema is what this round's reply must fit. The model never sees it, so changing it keeps the cache.
// It is built as text because the order of properties is the order in which the model must write them.
func replySchema(q Question, rawPatterns, withBlocks bool) json.RawMessage {
	var choices []string
	for _, tool := range withAnswer(q.Prefix.Tools) {
		if isOnOffer(tool.Name, q) {
			choices = append(choices, callSchema(tool, q, rawPatterns, withBlocks))
		}
	}
	return json.RawMessage(`{"anyOf":[` + strings.Join(choices, ",") + `]}`)
}

func callSchema(tool journal.Tool, q Question, rawPatterns, withBlocks bool) string {
	var arguments []parameter
	for _, p := range parameters(tool) {
		if rawPatterns && (isBlock(tool.Name, p.name) || p.name == "old_string" || p.name == "new_string") {
			p.schema = codeString()
		}
		need, hidden := hiddenUntilNeeded[[2]string{tool.Name, p.name}]
		if (p.required || !hidden || wasNeeded(q.Conversation, need)) && (withBlocks || !isBlock(tool.Name, p.name)) {
			p.schema = argumentSchema(tool.Name, p, q)
			arguments = append(arguments, p)
		}
	}
	members := []parameter{
		{name: "name", required: true, schema: json.RawMessage(`{"const":` + rawjson.Quote(tool.Name) + `}`)},
		{name: "arguments", required: true, schema: json.RawMessage(withOtherKeys(objectSchema(arguments), tool))},
	}
	if q.Thinks {
		members = append([]parameter{thoughtParameter}, members...)
	}
	return objectSchema(members)
}

func isOnOffer(tool string, q Question) bool {
	switch {
	case q.Only != "":
		return tool == q.Only
	case tool == answerTool.Name: // forced to call a tool, a model makes changes that no one asked for
		return true
	case slices.Contains(q.RepeatedTools, tool), slices.Contains(q.UnneededTools, tool):
		return false
	case tool == "edit_function":
		return len(q.Functions) > 0
	}
	return !opensFile(tool) || q.Paths == nil || len(q.Paths) > 0
}

func enumOf(values []string) json.RawMessage {
	encoded, _ := json.Marshal(values) // strings always encode
	return fmt.Appendf(nil, `{"enum":%s}`, encoded)
}

// argumentSchema narrows an argument to the values that can be right, where those are known.
func argumentSchema(tool string, p parameter, q Question) json.RawMessage {
	switch {
	case p.name == "path" && opensFile(tool) && q.Paths != nil:
		return enumOf(q.Paths)
	case tool == "edit_function" && p.name == "path":
		return enumOf(slices.Sorted(maps.Keys(q.Functions)))
	case tool == "edit_function" && p.name == "name" && !q.MayAdd:
		return enumOf(slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(q.Functions))...)))))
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
	{"search", "glob"}: "glob", {"search", "context"}: "context",
	{"edit_file", "replace_all"}: "replace_all",
	{"shell", "timeout"}:         "timeout", {"shell", "background"}: "background",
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

// closestText is what edit_file has just quoted in place of an old_string that it did not find.
// A small model that has misremembered a text does so again, whatever it is shown.
func closestText(conversation []journal.Event) string {
	for _, event := range slices.Backward(conversation) {
		switch body := event.Body.(type) {
		case journal.Hint:
		case journal.Result:
			return body.Quoted()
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
