package mode

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

//go:embed prompts/prompt.md
var promptInstructions string

// prompt describes the tools in the system message and reads calls from the text, for a model or server with no tool support.
type prompt struct{ native }

func (prompt) Prefix(plain journal.Prefix) journal.Prefix {
	plain.System = withTools(withStopInstructions(plain).System, promptInstructions, plain.Tools)
	return plain
}

func (prompt) Request(r wire.Request, q Question) wire.Request {
	r.Turns = history(q, promptTurns)
	if q.Constrain {
		r.Schema = replySchema(q, r.RawPatterns, true)
	}
	return r
}

func (p prompt) Reply(raw journal.Reply, q Question) journal.Reply {
	return dropReadFromText(p.native.Reply(raw, q))
}

// dropReadFromText removes the repair note "read from text", in the modes where text is the right place for a call.
func dropReadFromText(reply journal.Reply) journal.Reply {
	for i, call := range reply.Calls {
		if strings.HasPrefix(call.Repairs, "read from text") {
			_, reply.Calls[i].Repairs, _ = strings.Cut(call.Repairs, "; ")
		}
	}
	return reply
}

func promptTurns(reply journal.Reply, outputs []string) []wire.Turn {
	text, results := withStopLine(reply), []wire.Turn{}
	for i, call := range reply.Calls {
		text += "\n<tool_call>\n" + callJSON(call.Name, call.Arguments) + "\n</tool_call>"
		results = append(results, resultTurn(outputs[i]))
	}
	return append([]wire.Turn{assistantTurn(reply, strings.TrimSpace(text))}, results...)
}

func callJSON(name, arguments string) string {
	return fmt.Sprintf(`{"name": %s, "arguments": %s}`, rawjson.Quote(name), arguments)
}

// resultTurn wraps a tool's output in a tag. It escapes the closing tag, so that output cannot pass for the user's words.
func resultTurn(output string) wire.Turn {
	output = strings.ReplaceAll(strings.TrimSuffix(output, "\n"), "</tool_response>", `<\/tool_response>`)
	return wire.Turn{Role: wire.RoleUser, Text: "<tool_response>\n" + output + "\n</tool_response>"}
}

// withTools adds instructions and a description of each tool to a system message.
func withTools(system, instructions string, tools []journal.Tool) string {
	if len(tools) == 0 {
		return system
	}
	var text strings.Builder
	text.WriteString(system + "\n\n" + instructions)
	for _, tool := range tools {
		text.WriteString(describe(tool))
	}
	return strings.TrimSpace(text.String())
}

func describe(tool journal.Tool) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", tool.Name, tool.Description)
	for _, p := range parameters(tool) {
		fmt.Fprintf(&text, "  %s%s: %s\n", p.name, p.notes(), p.Description)
	}
	return text.String()
}

// parameter is one argument of a tool.
type parameter struct {
	name        string
	required    bool
	schema      json.RawMessage
	Type        json.RawMessage
	Description string
}

// notes says that an argument is optional or is not a string. The model assumes the opposite.
func (p parameter) notes() string {
	var notes []string
	if !p.required {
		notes = append(notes, "optional")
	}
	if kind := strings.Trim(string(p.Type), `"`); kind != "string" && kind != "" {
		notes = append(notes, kind)
	}
	if notes == nil {
		return ""
	}
	return " (" + strings.Join(notes, " ") + ")"
}

// parameters lists a tool's arguments in its schema's order, which is the order that a constrained model must write them in.
func parameters(tool journal.Tool) (all []parameter) {
	var schema struct {
		Properties json.RawMessage
		Required   []string
	}
	_ = json.Unmarshal(tool.Schema, &schema) // the gate reports a broken one
	properties, _ := rawjson.ParseObject(string(schema.Properties))
	for _, property := range properties {
		p := parameter{name: property.Name, schema: json.RawMessage(property.Value), required: slices.Contains(schema.Required, property.Name)}
		_ = json.Unmarshal(p.schema, &p) // `true` is a schema too, and says nothing
		all = append(all, p)
	}
	return all
}
