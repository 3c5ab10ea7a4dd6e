// Package repair corrects a mistake in a tool call, if there is only one thing that the model can have meant.
// It never alters a string's content, and never completes input that was cut off. A call that it is unsure of
// is left as it is, for the gate to refuse and explain.
//
// Start at Call. It finds the tool (names.go), reads the arguments as lenient JSON (parse.go, into value.go's tree),
// and fits them to the tool's schema (arguments.go).
package repair

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// Call mends a call's name and arguments, and adds what it did to Repairs.
// cutOff says that the reply ended at the output limit.
func Call(call journal.Call, tools []journal.Tool, cutOff bool) journal.Call {
	tool, ok := find(call.Name, tools)
	if !ok {
		return call
	}
	var done notes
	if call.Repairs != "" {
		done.add(call.Repairs)
	}
	if call.Name != tool.Name {
		done.add(fmt.Sprintf("%.40q read as %s", call.Name, tool.Name))
	}
	f := fixer{tool: tool.Name, schema: readSchema(tool.Schema), cutOff: cutOff}
	if arguments, ok := f.arguments(call.Arguments); ok && len(f.notes) > 0 {
		call.Arguments = arguments.String()
		done.add(f.notes...)
	}
	call.Name, call.Repairs = tool.Name, strings.Join(done, "; ")
	return call
}

// Name returns the one offered tool that name can mean.
func Name(name string, tools []journal.Tool) (string, bool) {
	tool, ok := find(name, tools)
	return tool.Name, ok
}

// JSON returns valid JSON for text that is almost JSON. Valid text comes back as it is.
func JSON(text string) (string, bool) {
	if json.Valid([]byte(text)) {
		return text, true
	}
	parsed, _, ok := parse(text, true)
	if !ok {
		return "", false
	}
	return parsed.String(), true
}

// notes says what was mended, each thing once.
type notes []string

func (n *notes) add(more ...string) {
	for _, note := range more {
		if !slices.Contains(*n, note) {
			*n = append(*n, note)
		}
	}
}
