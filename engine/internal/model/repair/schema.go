package repair

import (
	"encoding/json"
	"slices"
)

// schema is as much of a tool's schema as mending needs.
type schema struct {
	Properties           map[string]struct{ Type kinds }
	Required             []string
	AdditionalProperties json.RawMessage
}

// kinds is a schema's type: one, or a list.
type kinds []kind

func (k *kinds) UnmarshalJSON(data []byte) error {
	*k = make(kinds, 1)
	if json.Unmarshal(data, &(*k)[0]) == nil {
		return nil
	}
	return json.Unmarshal(data, (*[]kind)(k))
}

// readSchema makes nothing of a schema that it cannot read whole, so that only the JSON itself is mended.
func readSchema(raw json.RawMessage) (read schema) {
	if json.Unmarshal(raw, &read) != nil {
		return schema{}
	}
	return read
}

func (s schema) has(name string) bool {
	_, ok := s.Properties[name]
	return ok
}

// closed reports whether the tool refuses arguments that it does not list.
func (s schema) closed() bool { return string(s.AdditionalProperties) == "false" }

// meanings lists the arguments that an unlisted name could stand for.
// A tool that takes any name may want it as it is, unless a required one is missing.
func (s schema) meanings(name string) []string {
	var found []string
	for listed := range s.Properties {
		if (s.closed() || slices.Contains(s.Required, listed)) && (fold(listed) == fold(name) || among(otherArgumentNames(listed), name)) {
			found = append(found, listed)
		}
	}
	return found
}
