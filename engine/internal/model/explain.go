package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// A call's reason is one more argument, which the model is offered and the tool never gets.
// Repair drops a stray argument of this name, so a model that keeps the habit after --explain does no harm.
const (
	reasonName   = "reason"
	reasonSchema = `{"type":"string","description":"Why you make this call, in one short line"}`
	mostReason   = 200 // characters
)

// Explained returns the tools with a reason as their first argument, but for any that has its own of that name.
func Explained(tools []journal.Tool) []journal.Tool {
	tools = slices.Clone(tools)
	for i, tool := range tools {
		schema, isObject := membersOf(string(tool.Schema))
		properties, _ := membersOf(schema.value("properties"))
		if !isObject || properties.value(reasonName) != "" {
			continue
		}
		properties = append(members{{reasonName, reasonSchema}}, properties...)
		tools[i].Schema, tools[i].Explained = withArguments(schema, properties, append([]string{reasonName}, requiredBy(schema)...)), true
	}
	return tools
}

// Explains reports whether a model that is offered these tools is asked for its reasons.
func Explains(tools []journal.Tool) bool {
	return slices.ContainsFunc(tools, func(tool journal.Tool) bool { return tool.Explained })
}

// reasonOptional returns the tools to read a reply by: text that lacks only a reason is still a call.
func reasonOptional(tools []journal.Tool) []journal.Tool {
	tools = slices.Clone(tools)
	for i, tool := range tools {
		if tool.Explained {
			schema, _ := membersOf(string(tool.Schema))
			properties, _ := membersOf(schema.value("properties"))
			required := slices.DeleteFunc(requiredBy(schema), func(name string) bool { return name == reasonName })
			tools[i].Schema = withArguments(schema, properties, required)
		}
	}
	return tools
}

func requiredBy(schema members) []string {
	required := []string{}
	_ = json.Unmarshal([]byte(schema.value("required")), &required) // it may have none
	return required
}

func withArguments(schema, properties members, required []string) json.RawMessage {
	names, _ := json.Marshal(required) // strings always encode
	schema = append(schema.without("properties").without("required"), member{"properties", properties.String()}, member{"required", string(names)})
	var compact bytes.Buffer
	_ = json.Compact(&compact, []byte(schema.String())) // as the store will give it back; each part is valid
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
		// A plugin's tool may be called before it is on offer, and then has shown no reason of its own.
		hasOwn := slices.ContainsFunc(q.Prefix.Tools, func(tool journal.Tool) bool { return tool.Name == call.Name && !tool.Explained })
		if Explains(q.Prefix.Tools) && !hasOwn {
			reply.Calls[i].Arguments, reply.Calls[i].Reason = takeReason(call.Arguments)
		}
	}
	if Explains(q.Prefix.Tools) && len(reply.Calls) == 0 {
		return takeStopLine(reply)
	}
	return reply
}

// takeReason leaves every other argument as it was written.
func takeReason(arguments string) (rest, reason string) {
	given, _ := membersOf(arguments)
	if given.value(reasonName) == "" {
		return arguments, ""
	}
	_ = json.Unmarshal([]byte(given.value(reasonName)), &reason) // what is not text is no reason
	return given.without(reasonName).String(), oneLine(reason)
}

// withReason undoes takeReason, since a model that saw its calls without reasons would stop giving them.
func withReason(arguments, reason string) string {
	if reason == "" {
		return arguments
	}
	given, _ := membersOf(arguments)
	return append(members{{reasonName, jsonText(reason)}}, given...).String()
}

func oneLine(reason string) string {
	return fmt.Sprintf("%.*s", mostReason, strings.Join(strings.Fields(reason), " "))
}
