package dialect

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/repair"
)

// jsonArguments reads the object that follows a tool's name.
func (r *reader) jsonArguments(name string) error {
	if r.space(); r.peek() != '{' {
		return r.expected("the arguments of " + name + " as a JSON object")
	}
	return r.withJSON(func(text string) error { return r.add(name, text) })
}

// withJSON passes JSON, repairs it if need be, and hands it to use. It notes the repair in the calls that use adds.
func (r *reader) withJSON(use func(text string) error) error {
	start, before := r.at, len(r.found)
	if err := passJSON(r.cursor); err != nil {
		return err
	}
	text := r.text[start:r.at]
	if json.Valid([]byte(text)) {
		return use(text)
	}
	mended, ok := repair.JSON(text)
	if !ok {
		return invalidJSON(text)
	}
	err := use(mended)
	for i := before; i < len(r.found); i++ {
		r.found[i].Repairs = ", mended the JSON"
	}
	return err
}

func invalidJSON(text string) error {
	const context = 30
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	end := len(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		end = min(end, int(syntax.Offset))
	}
	return fmt.Errorf("its JSON is not valid: %w, at the end of %q", err, strings.ToValidUTF8(text[max(0, end-context):end], ""))
}

// passJSON passes an object or a list by its brackets alone, so that it need not be valid.
func passJSON(c *cursor) error {
	depth, last := 0, byte(0)
	for !c.ended() {
		next := c.peek()
		switch {
		case next == '"', next == '\'' && strings.IndexByte("{[,:", last) >= 0:
			if !passString(c) {
				return errors.New("a string in its JSON is never closed. Send the whole call again, with each quote inside a string escaped")
			}
			last = next
			continue
		case next == '<' || next == '`':
			return fmt.Errorf("its JSON is not closed before %s. Match every bracket, and escape each quote inside a string", c.excerpt())
		case next == '{' || next == '[':
			depth++
		case next == '}' || next == ']':
			depth--
		}
		if c.at++; depth == 0 {
			return nil
		}
		if next > ' ' {
			last = next
		}
	}
	return errUnclosed
}

func passString(c *cursor) bool {
	quote := c.peek()
	for c.at++; !c.ended(); c.at++ {
		switch c.peek() {
		case quote:
			c.at++
			return true
		case '\\':
			c.at = min(c.at+1, len(c.text)-1)
		}
	}
	return false
}

func passValue(c *cursor) bool {
	switch {
	case c.seesByte(`"'`):
		return passString(c)
	case c.seesByte("{["):
		return passJSON(c) == nil
	}
	return c.word() != ""
}

// readKey passes a key, quoted or not, and its colon.
func readKey(c *cursor) (string, bool) {
	c.eat(`"`, "'")
	key := c.word()
	c.eat(`"`, "'")
	return key, key != "" && c.pass(":")
}

// The keys of an envelope: a JSON object that holds both a tool's name and its arguments.
var (
	nameKeys     = []string{"name", "tool", "tool_name", "function"}
	argumentKeys = []string{"arguments", "parameters", "args", "params", "input", "tool_input"}
	nestingKeys  = []string{"function", "function_call", "tool_call", "tool_calls", "tool"}
	ignoredKeys  = []string{"id", "type", "index", "thought", "reasoning"}
)

// envelopesAfter returns the read function of a dialect that only puts a marker before envelopes.
func envelopesAfter(marker string) func(*reader) error {
	return func(r *reader) error {
		if !r.pass(marker) {
			return errOther
		}
		return r.envelopes()
	}
}

// envelopes reads an envelope or a list of them.
func (r *reader) envelopes() error {
	fenced := r.pass("```json", "```")
	if !r.ahead(func() bool { r.pass("["); return r.peek() == '{' }) {
		return errOther
	}
	r.ahead(r.callShaped) // to learn the name early
	err := r.withJSON(func(text string) error { return r.unwrap(json.RawMessage(text), 0) })
	if fenced {
		r.pass("```")
	}
	return err
}

// readBareJSON reads envelopes that have no marker.
func readBareJSON(r *reader) error {
	if !r.ahead(r.callShaped) {
		return errOther
	}
	return r.envelopes()
}

// callShaped reports whether an envelope comes next. It reads as little as it can, so that a stream soon shows other JSON.
func (r *reader) callShaped() bool {
	const mostKeys = 10
	name, nameKey, hasArguments := "", "", false
	for range mostKeys {
		r.pass("[")
		if !r.pass("{", ",") {
			break
		}
		key, ok := readKey(r.cursor)
		switch {
		case !ok:
			return r.ended() && r.tools.knows(name)
		case slices.Contains(nestingKeys, key) && r.seesByte("{["):
		case slices.Contains(nameKeys, key):
			name, nameKey = r.quotedName(), key
			if name == "" || hasArguments {
				return name != ""
			}
		case slices.Contains(argumentKeys, key):
			hasArguments = r.sees("{", `"{`, "null") || r.sees(`"`) && r.tools.soleText(name) != ""
			if name != "" || !hasArguments || !passValue(r.cursor) {
				return name != "" && (hasArguments || r.ended())
			}
		case !slices.Contains(ignoredKeys, key):
			return name != "" && nameKey != "name" && r.tools.takes(name, key)
		case !passValue(r.cursor):
			return false
		}
	}
	return name != "" && (nameKey != "name" || r.ended()) && r.tools.knows(name)
}

func (r *reader) quotedName() string {
	if !r.eat(`"`, "'") {
		return ""
	}
	name := r.word()
	if !r.eat(`"`, "'") {
		return ""
	}
	if r.tools.knows(name) {
		r.writing = name
	}
	return name
}

// unwrap adds the calls in valid JSON.
func (r *reader) unwrap(text json.RawMessage, depth int) error {
	const deepest = 4 // {"tool_calls": [{"function": {…}}]}
	var list []json.RawMessage
	var fields map[string]json.RawMessage
	switch {
	case depth > deepest:
		return errNoName
	case json.Unmarshal(text, &fields) == nil:
		for _, key := range nestingKeys {
			if inner := fields[key]; len(inner) > 0 && (inner[0] == '{' || inner[0] == '[') {
				return r.unwrap(inner, depth+1)
			}
		}
		return r.addEnvelope(fields)
	case json.Unmarshal(text, &list) != nil || len(list) == 0:
		return errors.New(`each call must be a JSON object with "name" and "arguments"`)
	}
	for _, item := range list {
		if err := r.unwrap(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) addEnvelope(fields map[string]json.RawMessage) error {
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
	r.writing = name
	for _, key := range argumentKeys {
		// A tool's own argument may bear one of these names.
		if value, ok := fields[key]; ok && (value[0] == '{' || !r.tools.takes(name, key)) {
			arguments := string(value)
			_ = json.Unmarshal(value, &arguments) // OpenAI's form has them in a string
			switch sole := r.tools.soleText(name); {
			case arguments == "null" || arguments == "":
				arguments = "{}"
			case sole != "" && value[0] == '"' && !strings.HasPrefix(strings.TrimSpace(arguments), "{"):
				arguments = "{" + rawjson.Quote(sole) + ":" + string(value) + "}"
			}
			return r.add(name, arguments)
		}
	}
	var beside object
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(ignoredKeys, key) || r.tools.takes(name, key) {
			beside.set(key, string(fields[key]))
		}
	}
	return r.add(name, beside.String())
}

// readFlat reads {"name":"read_file","path":"a.go"}.
func readFlat(r *reader) error {
	if !r.ahead(r.flatShaped) {
		return errOther
	}
	return r.envelopes()
}

// flatShaped reports whether an object holds a tool's name, that tool's arguments and nothing else.
func (r *reader) flatShaped() bool {
	name, keys := "", []string{}
	for more := r.eat("{"); more && len(keys) <= maxArguments; more = r.pass(",") {
		r.space()
		key, ok := readKey(r.cursor)
		if !ok {
			break
		}
		if key == "name" {
			if name = r.quotedName(); !slices.Contains(r.tools.names, name) {
				return false
			}
			continue
		}
		keys = append(keys, key)
		if !slices.ContainsFunc(r.tools.names, func(tool string) bool { return r.tools.takes(tool, key) }) {
			return false
		}
		if !passValue(r.cursor) {
			break
		}
	}
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return !r.tools.takes(name, key) }) {
		return false
	}
	schema, _ := r.tools.schemaOf(name)
	missing := slices.ContainsFunc(schema.Required, func(key string) bool { return !slices.Contains(keys, key) })
	return r.ended() || r.sees("}") && !missing
}

// An object builds a JSON object, keeping its members in order.
type object []string

func (o *object) set(key, value string) { *o = append(*o, rawjson.Quote(key)+":"+value) }

func (o *object) String() string { return "{" + strings.Join(*o, ",") + "}" }
