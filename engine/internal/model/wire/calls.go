package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/store/journal"
)

// CallDelta is a piece of a tool call. Servers leave out, repeat or invent any of its index, ID and name.
type CallDelta struct {
	Index    *int
	ID       rawjson.Text
	Function struct {
		Name      string
		Arguments rawjson.Text
	}
	Opaque Opaque `json:"-"`
}

// UnmarshalJSON sets aside the fields that it does not know, in the call and in its function.
func (d *CallDelta) UnmarshalJSON(data []byte) error {
	type known CallDelta
	d.Opaque = OpaqueIn(data, "index", "id", "type")
	inFunction := joinOpaque([]Opaque{OpaqueIn(d.Opaque["function"], "name", "arguments", "index")}, 0)
	if delete(d.Opaque, "function"); inFunction != "" {
		d.Opaque["function"] = json.RawMessage(inFunction)
	}
	return json.Unmarshal(data, (*known)(d))
}

// callList puts calls together from their deltas, in the order in which they began.
type callList []*partialCall

type partialCall struct {
	index     *int
	id        rawjson.Text
	name      string
	arguments strings.Builder
	opaque    []Opaque

	// The state of a scan of the arguments, kept so that each byte is read only once.
	depth             int
	inString, escaped bool
}

// add takes in one delta, and returns the name of its call so far.
func (l *callList) add(d CallDelta) string {
	name, fragment := d.Function.Name, string(d.Function.Arguments)
	call := l.find(d)
	switch {
	case call == nil || call.endsBefore(d):
		call = l.begin(d)
	case call.closed() && rawjson.StartsObject(fragment):
		switch whole := call.arguments.String(); {
		case fragment == whole && (name == "" || d.ID != ""):
			name, fragment = call.name, "" // a closing delta that repeats the call, which must not run twice
		case whole == "{}" && name == "":
			call.arguments.Reset() // it was a placeholder
		default:
			name = cmp.Or(name, call.name)
			call = l.begin(d)
		}
	}
	if strings.HasPrefix(name, call.name) {
		call.name = name
	} else if len(call.name) < maxName {
		call.name += name
	}
	call.id = cmp.Or(call.id, d.ID)
	call.write(fragment)
	if len(d.Opaque) > 0 {
		call.opaque = append(call.opaque, d.Opaque)
	}
	return call.name
}

// maxName bounds a name that arrives in pieces.
const maxName = 256

func (l *callList) begin(d CallDelta) *partialCall {
	call := &partialCall{index: d.Index}
	*l = append(*l, call)
	return call
}

// find returns the latest call with the delta's index and ID, else the latest with its index.
// A missing index matches any.
func (l callList) find(d CallDelta) (found *partialCall) {
	for _, call := range slices.Backward(l) {
		if d.Index != nil && call.index != nil && *d.Index != *call.index {
			continue
		}
		if d.ID == "" || d.ID == call.id {
			return call
		}
		found = cmp.Or(found, call)
	}
	return found
}

// endsBefore reports whether d belongs to a new call, although c fits its index.
func (c *partialCall) endsBefore(d CallDelta) bool {
	name, fragment := d.Function.Name, string(d.Function.Arguments)
	if name != "" && c.name != "" && name != c.name {
		isPieceOfName := c.arguments.Len() == 0 && fragment == "" && (d.ID == c.id || d.ID == "") && (d.Index != nil || d.ID != "")
		return !isPieceOfName
	}
	if d.ID != "" && c.id != "" && d.ID != c.id {
		// Some servers make up an ID for every delta.
		carriesOn := fragment != "" && !c.closed() && (name == "" || !rawjson.StartsObject(fragment))
		return !carriesOn
	}
	return false
}

func (c *partialCall) write(fragment string) {
	c.arguments.WriteString(fragment)
	for _, b := range []byte(fragment) {
		switch {
		case c.escaped:
			c.escaped = false
		case c.inString:
			c.escaped, c.inString = b == '\\', b != '"'
		case b == '"':
			c.inString = true
		case b == '{':
			c.depth++
		case b == '}':
			c.depth--
		}
	}
}

// closed reports whether the arguments are a whole object.
func (c *partialCall) closed() bool {
	return c.depth == 0 && rawjson.StartsObject(c.arguments.String())
}

// truncated reports whether the arguments are valid JSON as far as they go, and lack more than their last brace.
func (c *partialCall) truncated() bool {
	arguments := strings.TrimSpace(c.arguments.String())
	err := json.NewDecoder(strings.NewReader(arguments)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF) && (arguments == "{" || !json.Valid([]byte(arguments+"}")))
}

// calls returns the calls, without reins' own IDs. Unless the reply was cut off, no arguments means an empty object.
func (l callList) calls(cutOff bool) []journal.Call {
	var calls []journal.Call
	for _, call := range l {
		arguments := call.arguments.String()
		if strings.TrimSpace(arguments) == "" {
			if call.name == "" {
				continue
			}
			if !cutOff {
				arguments = "{}"
			}
		}
		id := string(call.id)
		if slices.ContainsFunc(calls, func(earlier journal.Call) bool { return earlier.ServerID == id }) {
			id = "" // a result could not say which of the two it answers
		}
		calls = append(calls, journal.Call{Name: call.name, Arguments: arguments, ServerID: id, Opaque: joinOpaque(call.opaque, 0)})
	}
	return calls
}
