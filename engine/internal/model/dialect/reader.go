package dialect

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"agent/reins/engine/internal/model/repair"
	"agent/reins/store/journal"
)

// A reader is what a dialect reads with: a cursor, the tools on offer, and the calls found so far.
type reader struct {
	*cursor
	tools   *toolset
	found   []journal.Call
	writing string // the name in the latest call, which is known before the call is complete
}

// name passes the name of the tool that is being called.
func (r *reader) name() string {
	name := strings.TrimPrefix(r.word(), "functions.")
	if name != "" && !r.ended() {
		r.writing = name
	}
	return name
}

// add records a call. Its arguments are a JSON object.
func (r *reader) add(name, arguments string) error {
	switch {
	case name == "":
		return errNoName
	case len(r.found) == maxCalls:
		return errTooMany
	}
	r.found = append(r.found, journal.Call{Name: name, Arguments: arguments})
	return nil
}

// A toolset answers questions about the tools on offer. It reads a schema only when asked, since most replies hold no call.
type toolset struct {
	offered []journal.Tool
	names   []string
	schemas map[string]func() schema
}

type schema struct {
	Properties map[string]property
	Required   []string
}

type property struct {
	Type  json.RawMessage `json:"type"` // a name or a list of names
	AnyOf []property      `json:"anyOf"`
}

func newToolset(offered []journal.Tool) *toolset {
	t := &toolset{offered: offered, schemas: map[string]func() schema{}}
	for _, tool := range offered {
		t.names = append(t.names, tool.Name)
		t.schemas[tool.Name] = sync.OnceValue(func() (read schema) {
			_ = json.Unmarshal(tool.Schema, &read) // a property that cannot be read is taken as text
			return read
		})
	}
	return t
}

// schemaOf returns the schema of the tool that a name means, and whether it means one.
func (t *toolset) schemaOf(name string) (schema, bool) {
	if t.schemas[name] == nil {
		var known bool
		if name, known = repair.Name(name, t.offered); !known {
			return schema{}, false
		}
	}
	return t.schemas[name](), true
}

func (t *toolset) knows(name string) bool {
	_, ok := t.schemaOf(name)
	return ok
}

func (t *toolset) properties(name string) map[string]property {
	found, _ := t.schemaOf(name)
	return found.Properties
}

func (t *toolset) takes(name, argument string) bool {
	_, ok := t.properties(name)[argument]
	return ok
}

// soleText returns a tool's argument if it has only one, and that is text.
func (t *toolset) soleText(name string) string {
	properties := t.properties(name)
	for key, property := range properties {
		if len(properties) == 1 && property.isText() {
			return key
		}
	}
	return ""
}

// isText reports whether bare text given for the property is to be kept as a string.
func (p property) isText() bool {
	if len(p.AnyOf) > 0 {
		return slices.ContainsFunc(p.AnyOf, property.isText)
	}
	var types []string
	if json.Unmarshal(p.Type, &types) == nil {
		return slices.Contains(types, "string")
	}
	return p.Type == nil || string(p.Type) == `"string"`
}
