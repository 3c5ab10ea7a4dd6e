package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/plain"
)

// toolSchema is what the command line needs of a tool's schema.
type toolSchema struct {
	Properties map[string]struct{ Type json.RawMessage }
	Required   []string
}

func schemaOf(tool engine.Tool) (schema toolSchema) {
	_ = json.Unmarshal(tool.Schema, &schema) // a broken one is reported when the tool is called
	return schema
}

func listTools(offered []engine.Tool, asJSON bool) error {
	type listed struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Schema      json.RawMessage `json:"schema"`
	}
	all := []listed{}
	var text strings.Builder
	for _, tool := range offered {
		all = append(all, listed{tool.Name, tool.Description, tool.Schema})
		fmt.Fprintln(&text, cells.Line(tool.Name+" "+schemaOf(tool).synopsis()))
		for _, line := range cells.Wrap(cells.Line(tool.Description), 76) {
			fmt.Fprintln(&text, "   ", line)
		}
	}
	if asJSON {
		return plain.WriteJSON(os.Stdout, all)
	}
	_, err := fmt.Print(text.String())
	return err
}

func (s toolSchema) synopsis() string {
	var words []string
	for _, name := range s.Required {
		words = append(words, name+"=")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if !slices.Contains(s.Required, name) {
			words = append(words, "["+name+"=]")
		}
	}
	return strings.Join(words, " ")
}

// toolArguments makes a call's JSON from the words after the tool's name. The schema says which values are text.
func toolArguments(offered []engine.Tool, tool string, words []string) (string, error) {
	i := slices.IndexFunc(offered, func(t engine.Tool) bool { return t.Name == tool })
	if i < 0 {
		return "", usagef("no tool %q is enabled; `reins tools` lists those that are", tool)
	}
	if len(words) == 1 && strings.HasPrefix(strings.TrimSpace(words[0]), "{") {
		return words[0], nil
	}
	schema, given := schemaOf(offered[i]), map[string]json.RawMessage{}
	for _, word := range words {
		name, value, isPair := strings.Cut(word, "=")
		switch {
		case !isPair:
			return "", usagef("%.80q is not NAME=VALUE; %s takes %s, or one JSON object", word, tool, schema.synopsis())
		case given[name] != nil:
			return "", usagef("%s is given twice", name)
		case string(schema.Properties[name].Type) != `"string"` && json.Valid([]byte(value)):
			given[name] = json.RawMessage(value)
		default:
			given[name], _ = json.Marshal(value) // text always encodes
		}
	}
	arguments, err := json.Marshal(given)
	return string(arguments), err
}
