package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// members is a JSON object that keeps its order, and each value as it was written.
type members []member

type member struct{ name, value string }

func membersOf(text string) (all members, isObject bool) {
	if !opensObject(text) || !json.Valid([]byte(text)) {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var value json.RawMessage
		name, _ := decoder.Token()
		err = decoder.Decode(&value)
		all = append(all, member{fmt.Sprint(name), string(value)})
	}
	return all, true
}

// value is "" if there is no such member.
func (m members) value(name string) string {
	for _, each := range slices.Backward(m) {
		if each.name == name {
			return each.value
		}
	}
	return ""
}

func (m members) without(name string) members {
	return slices.DeleteFunc(slices.Clone(m), func(each member) bool { return each.name == name })
}

func (m members) String() string {
	pairs := make([]string, len(m))
	for i, each := range m {
		pairs[i] = jsonText(each.name) + ": " + each.value
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}
