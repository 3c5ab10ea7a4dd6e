package model

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

//go:embed prompts/prompt.md
var promptInstructions string

// prompt describes the tools in the system message and reads calls from the text, for a model or server with no tool support.
type prompt struct{ native }

func (prompt) open(plain journal.Prefix) journal.Prefix {
	plain.System = withTools(askingWhy(plain).System, promptInstructions, plain.Tools)
	return plain
}

func (prompt) request(r request, q Question) request {
	r.turns = history(q, promptTurns)
	if q.Constrain {
		r.schema = replySchema(q, r.rawPatterns)
	}
	return r
}

func (p prompt) reply(raw journal.Reply, q Question) journal.Reply {
	return askedForAsText(p.native.reply(raw, q))
}

// askedForAsText strikes from a reply's repairs that its calls were read from text: here, that is no slip.
func askedForAsText(reply journal.Reply) journal.Reply {
	for i, call := range reply.Calls {
		if strings.HasPrefix(call.Repairs, "read from text") {
			_, reply.Calls[i].Repairs, _ = strings.Cut(call.Repairs, "; ")
		}
	}
	return reply
}

func promptTurns(reply journal.Reply, outputs []string) []turn {
	text, results := withStopLine(reply), []turn{}
	for i, call := range reply.Calls {
		text += "\n<tool_call>\n" + callJSON(call.Name, call.Arguments) + "\n</tool_call>"
		results = append(results, resultTurn(outputs[i]))
	}
	return append([]turn{spoken(reply, strings.TrimSpace(text))}, results...)
}

func callJSON(name, arguments string) string {
	return fmt.Sprintf(`{"name": %s, "arguments": %s}`, jsonText(name), arguments)
}

// resultTurn keeps an output from closing its own tag, and so passing for the user's words.
func resultTurn(output string) turn {
	output = strings.ReplaceAll(strings.TrimSuffix(output, "\n"), "</tool_response>", `<\/tool_response>`)
	return turn{role: roleUser, text: "<tool_response>\n" + output + "\n</tool_response>"}
}

// jsonText is a string as a model would write it in JSON, with < and & as they are.
func jsonText(text string) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(encoded.String())
}

func withTools(system, instructions string, tools []journal.Tool) string {
	if len(tools) == 0 {
		return system
	}
	var text strings.Builder
	text.WriteString(system + "\n\n" + instructions)
	for _, tool := range tools {
		fmt.Fprintf(&text, "%s: %s\n", tool.Name, tool.Description)
		for _, p := range parameters(tool) {
			fmt.Fprintf(&text, "  %s%s: %s\n", p.name, p.kind(), p.Description)
		}
	}
	return strings.TrimSpace(text.String())
}

// parameter is one argument of a tool.
type parameter struct {
	name        string
	required    bool
	schema      json.RawMessage
	Type        json.RawMessage
	Description string
}

// kind says what is not to be assumed: that an argument is optional, or is no string.
func (p parameter) kind() string {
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
	decoder := json.NewDecoder(bytes.NewReader(schema.Properties))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		name, _ := decoder.Token()
		p := parameter{name: fmt.Sprint(name)}
		if err = decoder.Decode(&p.schema); err == nil {
			_ = json.Unmarshal(p.schema, &p) // `true` is a schema too, and says nothing
			p.required = slices.Contains(schema.Required, p.name)
			all = append(all, p)
		}
	}
	return all
}
