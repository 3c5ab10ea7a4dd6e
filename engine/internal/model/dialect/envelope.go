package dialect

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

// The keys of an envelope: a JSON object that holds both a tool's name and its arguments.
var (
	nameKeys     = []string{"name", "tool", "tool_name", "function"}
	argumentKeys = []string{"arguments", "parameters", "args", "params", "input", "tool_input"}
	nestingKeys  = []string{"function", "function_call", "tool_call", "tool_calls", "tool"}
	idleKeys     = []string{"id", "type", "index", "thought", "reasoning"}
)

// envelopesAfter reads the dialects that only put a marker before envelopes.
func envelopesAfter(marker string) func(*cursor) error {
	return func(c *cursor) error {
		if !c.pass(marker) {
			return errOther
		}
		return c.envelopes()
	}
}

// envelopes reads an envelope or a list of them, which a marker has promised.
func (c *cursor) envelopes() error {
	fenced := c.pass("```json", "```")
	if !c.ahead(func() bool { c.pass("["); return c.peek() == '{' }) {
		return errOther
	}
	c.ahead(c.callShaped) // to learn the name early
	err := c.withJSON(func(text string) error { return c.unwrap(json.RawMessage(text), 0) })
	if fenced {
		c.pass("```")
	}
	return err
}

func readBareJSON(c *cursor) error {
	if !c.ahead(c.callShaped) {
		return errOther
	}
	return c.envelopes()
}

// callShaped reads as little JSON as will tell an envelope from data, so that data is soon shown.
func (c *cursor) callShaped() bool {
	const mostKeys = 10
	name, nameKey, hasArguments := "", "", false
	for range mostKeys {
		c.pass("[")
		if !c.pass("{", ",") {
			break
		}
		key, ok := c.key()
		switch {
		case !ok:
			return c.ended() && c.tools.knows(name)
		case slices.Contains(nestingKeys, key) && c.seesByte("{["):
		case slices.Contains(nameKeys, key):
			name, nameKey = c.quotedName(), key
			if name == "" || hasArguments {
				return name != ""
			}
		case slices.Contains(argumentKeys, key):
			hasArguments = c.sees("{", `"{`, "null") || c.sees(`"`) && c.tools.soleText(name) != ""
			if name != "" || !hasArguments || !c.passValue() {
				return name != "" && (hasArguments || c.ended())
			}
		case !slices.Contains(idleKeys, key):
			return name != "" && nameKey != "name" && c.tools.takes(name, key)
		case !c.passValue():
			return false
		}
	}
	return name != "" && (nameKey != "name" || c.ended()) && c.tools.knows(name)
}

// key passes a key, quoted or not, and its colon.
func (c *cursor) key() (string, bool) {
	c.eat(`"`, "'")
	key := c.word()
	c.eat(`"`, "'")
	return key, key != "" && c.pass(":")
}

func (c *cursor) quotedName() string {
	if !c.eat(`"`, "'") {
		return ""
	}
	name := c.word()
	if !c.eat(`"`, "'") {
		return ""
	}
	if c.tools.knows(name) {
		c.writing = name
	}
	return name
}

func (c *cursor) passValue() bool {
	switch {
	case c.seesByte(`"'`):
		return c.passString()
	case c.seesByte("{["):
		return c.passJSON() == nil
	}
	return c.word() != ""
}

// unwrap adds the calls in valid JSON.
func (c *cursor) unwrap(text json.RawMessage, depth int) error {
	const deepest = 4 // {"tool_calls": [{"function": {…}}]}
	var list []json.RawMessage
	var fields map[string]json.RawMessage
	switch {
	case depth > deepest:
		return errNoName
	case json.Unmarshal(text, &fields) == nil:
		for _, key := range nestingKeys {
			if inner := fields[key]; len(inner) > 0 && (inner[0] == '{' || inner[0] == '[') {
				return c.unwrap(inner, depth+1)
			}
		}
		return c.addEnvelope(fields)
	case json.Unmarshal(text, &list) != nil || len(list) == 0:
		return errors.New(`each call must be a JSON object with "name" and "arguments"`)
	}
	for _, item := range list {
		if err := c.unwrap(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (c *cursor) addEnvelope(fields map[string]json.RawMessage) error {
	name := ""
	for _, key := range nameKeys {
		if json.Unmarshal(fields[key], &name) == nil {
			delete(fields, key)
			break
		}
	}
	if name == "" {
		return errors.New(`its JSON has no "name" to say which tool to call; put the rest under "arguments"`)
	}
	c.writing = name
	for _, key := range argumentKeys {
		// A tool's own argument may bear one of these names.
		if value, ok := fields[key]; ok && (value[0] == '{' || !c.tools.takes(name, key)) {
			arguments := string(value)
			_ = json.Unmarshal(value, &arguments) // OpenAI's form has them in a string
			switch sole := c.tools.soleText(name); {
			case arguments == "null" || arguments == "":
				arguments = "{}"
			case sole != "" && value[0] == '"' && !strings.HasPrefix(strings.TrimSpace(arguments), "{"):
				arguments = "{" + quote(sole) + ":" + string(value) + "}"
			}
			return c.add(name, arguments)
		}
	}
	var beside object
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(idleKeys, key) || c.tools.takes(name, key) {
			beside.set(key, string(fields[key]))
		}
	}
	return c.add(name, beside.String())
}
