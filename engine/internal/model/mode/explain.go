package mode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// Under --explain, a call's reason is one more argument, which the model is offered and the tool never gets.
// Package repair drops a stray argument of this name, so a model that keeps the habit afterwards does no harm.
const (
	reasonName   = "reason"
	reasonSchema = `{"type":"string","description":"Why you make this call, in one short line"}`
	maxReason    = 200 // characters
)

// Explained returns the tools with a reason as their first argument. A tool that has its own of that name is left alone.
func Explained(tools []journal.Tool) []journal.Tool {
	tools = slices.Clone(tools)
	for i, tool := range tools {
		schema, isObject := rawjson.ParseObject(string(tool.Schema))
		properties, _ := rawjson.ParseObject(schema.Get("properties"))
		if !isObject || properties.Get(reasonName) != "" {
			continue
		}
		properties = append(rawjson.Object{{Name: reasonName, Value: reasonSchema}}, properties...)
		tools[i].Schema, tools[i].Explained = withArguments(schema, properties, append([]string{reasonName}, requiredBy(schema)...)), true
	}
	return tools
}

// explains reports whether a model that is offered these tools is asked for its reasons.
func explains(tools []journal.Tool) bool {
	return slices.ContainsFunc(tools, func(tool journal.Tool) bool { return tool.Explained })
}

// reasonOptional returns the tools with their reason no longer required, so that a call without one is still read as a call.
func reasonOptional(tools []journal.Tool) []journal.Tool {
	tools = slices.Clone(tools)
	for i, tool := range tools {
		if tool.Explained {
			tools[i].Schema = withOptional(tool.Schema, func(argument string) bool { return argument == reasonName })
		}
	}
	return tools
}

// withOptional returns a tool's schema with some arguments no longer required.
func withOptional(toolSchema json.RawMessage, isOptional func(argument string) bool) json.RawMessage {
	schema, _ := rawjson.ParseObject(string(toolSchema))
	if !slices.ContainsFunc(requiredBy(schema), isOptional) {
		return toolSchema
	}
	properties, _ := rawjson.ParseObject(schema.Get("properties"))
	return withArguments(schema, properties, slices.DeleteFunc(requiredBy(schema), isOptional))
}

func requiredBy(schema rawjson.Object) []string {
	required := []string{}
	_ = json.Unmarshal([]byte(schema.Get("required")), &required) // it may have none
	return required
}

func withArguments(schema, properties rawjson.Object, required []string) json.RawMessage {
	names, _ := json.Marshal(required) // strings always encode
	schema = append(schema.Without("properties").Without("required"), rawjson.Member{Name: "properties", Value: properties.String()}, rawjson.Member{Name: "required", Value: string(names)})
	var compact bytes.Buffer
	_ = json.Compact(&compact, []byte(schema.String())) // the store gives it back compacted; each part is valid JSON
	return compact.Bytes()
}

// readWithReasons reads a reply, takes its reasons out, and keeps the calls as they came if any had to be mended.
func readWithReasons(raw journal.Reply, q Question, read func(journal.Reply, Question) journal.Reply) journal.Reply {
	unmended := slices.Clone(raw.Calls)
	q.Prefix.Tools = reasonOptional(q.Prefix.Tools)
	reply := read(raw, q)
	reply.InText = len(unmended) == 0 && len(reply.Calls) > 0
	for i, call := range reply.Calls {
		if call.Repairs != "" {
			reply.Unmended = unmended
		}
		// A plugin's tool may be called before it is on offer, and is then taken to have no reason of its own.
		hasOwn := slices.ContainsFunc(q.Prefix.Tools, func(tool journal.Tool) bool { return tool.Name == call.Name && !tool.Explained })
		if explains(q.Prefix.Tools) && !hasOwn {
			reply.Calls[i].Arguments, reply.Calls[i].Reason = takeReason(call.Arguments)
		}
	}
	if explains(q.Prefix.Tools) && len(reply.Calls) == 0 {
		return takeStopLine(reply)
	}
	return reply
}

// takeReason removes the reason from a call's arguments, and leaves the others as they were written.
func takeReason(arguments string) (rest, reason string) {
	given, _ := rawjson.ParseObject(arguments)
	if given.Get(reasonName) == "" {
		return arguments, ""
	}
	_ = json.Unmarshal([]byte(given.Get(reasonName)), &reason) // what is not text is no reason
	return given.Without(reasonName).String(), oneLine(reason)
}

// WithReason undoes takeReason, since a model that saw its calls without reasons would stop giving them.
func WithReason(arguments, reason string) string {
	if reason == "" {
		return arguments
	}
	given, _ := rawjson.ParseObject(arguments)
	return append(rawjson.Object{{Name: reasonName, Value: rawjson.Quote(reason)}}, given...).String()
}

func oneLine(reason string) string {
	return fmt.Sprintf("%.*s", maxReason, strings.Join(strings.Fields(reason), " "))
}

// The reason for stopping is an argument of a guided answer. Any other answer has it as its last line.
const (
	stopPrefix       = "Stopping because:"
	stopInstructions = "Give each tool call its reason. End your final answer with a line of its own that starts \"" + stopPrefix +
		"\" and says in a few words why no more work is needed."
	maxStopLine = 1000 // bytes from an answer's end within which that line begins
)

// explainedAnswer has its reason last, so that the text streams at once.
var explainedAnswer = journal.Tool{
	Name: answerTool.Name, Description: answerTool.Description, Explained: true,
	Schema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string","description":"The answer"},` +
		`"reason":{"type":"string","description":"Why no more work is needed, in one short line"}},"required":["text","reason"]}`),
}

var stopLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[*_]*stopping because[*_]*:[*_]*([^\n]*)\s*$`)
})

func withStopInstructions(plain journal.Prefix) journal.Prefix {
	if explains(plain.Tools) {
		plain.System += "\n\n" + stopInstructions
	}
	return plain
}

// cutStopLine splits a text into the answer and the reason for stopping.
func cutStopLine(text string) (answer, reason string, found bool) {
	from := max(0, len(text)-maxStopLine)
	at := stopLine().FindStringSubmatchIndex(text[from:])
	if at == nil || withinSentence(text[:from+at[0]], text[from+at[0]:]) {
		return text, "", false
	}
	return strings.TrimRight(text[:from+at[0]], " \t\r\n"), oneLine(strings.TrimRight(text[from+at[2]:from+at[3]], "*_ \r")), true
}

// withinSentence reports whether the words are part of the answer, as in "it keeps stopping because: …", or are quoted.
func withinSentence(before, line string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, " "))
	opensQuote := strings.HasSuffix(before, `"`) || strings.HasSuffix(before, "`")
	return opensQuote || unicode.IsLetter(last) && strings.HasPrefix(line, "s")
}

// takeStopLine moves the stop line to the reply's Reason, unless it is all that the reply says.
func takeStopLine(reply journal.Reply) journal.Reply {
	if answer, reason, _ := cutStopLine(reply.Text); answer != "" && reason != "" {
		reply.Written, reply.Text, reply.Reason = cmp.Or(reply.Written, reply.Text), answer, reason
	}
	return reply
}

// withStopLine undoes takeStopLine, for a reply that goes back to the model.
func withStopLine(reply journal.Reply) string {
	if reply.Reason == "" {
		return reply.Text
	}
	return reply.Text + "\n\n" + stopPrefix + " " + reply.Reason
}

// hideStopLine keeps the stop line, and text that may become it, out of a draft.
func hideStopLine(drafter func(wire.Draft) wire.Draft) func(wire.Draft) wire.Draft {
	return func(raw wire.Draft) wire.Draft {
		draft := drafter(raw)
		if answer, _, found := cutStopLine(draft.Text); found {
			draft.Text = answer
		} else if end := strings.LastIndexByte(draft.Text, '\n'); end >= 0 && strings.HasPrefix(stopPrefix, draft.Text[end+1:]) {
			draft.Text = draft.Text[:end+1]
		}
		return draft
	}
}

// answerReason returns the reason of a guided answer. Under an AnswerSchema, arguments with no "text" are
// the user's own JSON, so a "reason" among them is left alone.
func answerReason(arguments string, q Question) string {
	given, _ := rawjson.ParseObject(arguments)
	if !explains(q.Prefix.Tools) || q.AnswerSchema != nil && given.Get("text") == "" {
		return ""
	}
	_, reason := takeReason(arguments)
	return reason
}
