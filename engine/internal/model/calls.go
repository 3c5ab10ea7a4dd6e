package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// callDelta is a piece of a tool call. Servers leave out, repeat or invent any of its labels.
type callDelta struct {
	Index    *int
	ID       looseText
	Function struct {
		Name      string
		Arguments looseText
	}
}

// looseText is a JSON string's value, or any other JSON value as it was written. Null is empty.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil {
		*t = looseText(data)
	}
	return nil
}

// callList puts calls together from their deltas, in the order in which they began.
type callList []*partialCall

type partialCall struct {
	index     *int
	id        looseText
	name      string
	arguments strings.Builder

	// Where the arguments stand, kept up as they grow so that they are read only once.
	depth             int
	inString, escaped bool
}

// add takes in one delta, and returns the name of its call so far.
func (l *callList) add(d callDelta) string {
	name, fragment := d.Function.Name, string(d.Function.Arguments)
	call := l.labelled(d)
	switch {
	case call == nil || call.endsBefore(d):
		call = l.begin(d)
	case call.closed() && opensObject(fragment):
		switch whole := call.arguments.String(); {
		case fragment == whole && (name == "" || d.ID != ""):
			return call.name // a closing delta that repeats the call, which must not run twice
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
	return call.name
}

// maxName bounds a name that arrives in pieces.
const maxName = 256

func (l *callList) begin(d callDelta) *partialCall {
	call := &partialCall{index: d.Index}
	*l = append(*l, call)
	return call
}

// labelled returns the latest call with the delta's index and ID, else the latest with its index.
// A missing index matches any.
func (l callList) labelled(d callDelta) (found *partialCall) {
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
func (c *partialCall) endsBefore(d callDelta) bool {
	name, fragment := d.Function.Name, string(d.Function.Arguments)
	if name != "" && c.name != "" && name != c.name {
		isPieceOfName := c.arguments.Len() == 0 && fragment == "" && (d.ID == c.id || d.ID == "") && (d.Index != nil || d.ID != "")
		return !isPieceOfName
	}
	if d.ID != "" && c.id != "" && d.ID != c.id {
		// Some servers make up an ID for every delta.
		carriesOn := fragment != "" && !c.closed() && (name == "" || !opensObject(fragment))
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
	return c.depth == 0 && opensObject(c.arguments.String())
}

// brokeOff reports whether the arguments are sound as far as they go, and lack more than their last brace.
func (c *partialCall) brokeOff() bool {
	arguments := strings.TrimSpace(c.arguments.String())
	err := json.NewDecoder(strings.NewReader(arguments)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF) && (arguments == "{" || !json.Valid([]byte(arguments+"}")))
}

func opensObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{")
}

// calls returns the calls, without IDs. Unless the reply was cut off, no arguments means an empty object.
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
		calls = append(calls, journal.Call{Name: call.name, Arguments: arguments})
	}
	return calls
}
