// Package rawjson handles JSON where encoding/json alone would lose something: the order of an object's keys,
// the spelling of its values, or a whole message because a server gave one field an odd type.
package rawjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Quote encodes a string as a model would write it, with < and & unescaped.
func Quote(text string) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(encoded.String())
}

// StartsObject reports whether text begins with a brace, after any white space.
func StartsObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{")
}

// Present reports whether a JSON field was sent with something in it.
func Present(field json.RawMessage) bool {
	switch string(field) {
	case "", "null", "false", `""`, "{}":
		return false
	default:
		return true
	}
}

// Text decodes from a JSON string, or from any other value as it was written. Null is empty.
type Text string

// UnmarshalJSON never fails.
func (t *Text) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil {
		*t = Text(data)
	}
	return nil
}

// Count decodes from a positive number, quoted or not. Anything else gives 0 and no error.
type Count int64

// UnmarshalJSON never fails.
func (c *Count) UnmarshalJSON(data []byte) error {
	var number float64
	if json.Unmarshal(bytes.Trim(data, `"`), &number) == nil && number > 0 && number < 1e15 {
		*c = Count(number)
	}
	return nil
}

// Object is a JSON object that keeps its order, and each value as it was written.
type Object []Member

// Member is one entry of an Object. Value is JSON.
type Member struct{ Name, Value string }

// ParseObject reports false for invalid JSON, and for any value but an object.
func ParseObject(text string) (all Object, isObject bool) {
	if !StartsObject(text) || !json.Valid([]byte(text)) {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var value json.RawMessage
		name, _ := decoder.Token()
		err = decoder.Decode(&value)
		all = append(all, Member{fmt.Sprint(name), string(value)})
	}
	return all, true
}

// Get returns the value of the last member with this name, or "" if there is none.
func (o Object) Get(name string) string {
	for _, member := range slices.Backward(o) {
		if member.Name == name {
			return member.Value
		}
	}
	return ""
}

// Without returns a copy that lacks the named member.
func (o Object) Without(name string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(member Member) bool { return member.Name == name })
}

func (o Object) String() string {
	pairs := make([]string, len(o))
	for i, member := range o {
		pairs[i] = Quote(member.Name) + ": " + member.Value
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// Merge lays over on base. Where both are objects it does so member by member, and keeps base's order.
func Merge(base, over string) string {
	merged, baseIsObject := ParseObject(base)
	added, overIsObject := ParseObject(over)
	if !baseIsObject || !overIsObject {
		return over
	}
	for _, member := range added {
		if i := slices.IndexFunc(merged, func(m Member) bool { return m.Name == member.Name }); i >= 0 {
			merged[i].Value = Merge(merged[i].Value, member.Value)
		} else {
			merged = append(merged, member)
		}
	}
	return merged.String()
}
