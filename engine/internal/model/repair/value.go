package repair

import (
	"encoding/json"
	"strings"
)

// kind is a type, as a schema names it.
type kind string

const (
	object  kind = "object"
	array   kind = "array"
	str     kind = "string"
	number  kind = "number"
	integer kind = "integer" // only in schemas
	boolean kind = "boolean"
	null    kind = "null"
)

// value is JSON that keeps the order of its keys and the spelling of its strings and numbers.
type value struct {
	kind  kind
	raw   string // valid JSON, unless it is an object or an array
	items []item
}

// item is a member of an object or, with no key, an element of an array.
type item struct {
	key value
	value
}

func quote(text string) value {
	raw, _ := json.Marshal(text) // any string can be encoded
	return value{kind: str, raw: string(raw)}
}

// text is a string's content, and empty for any other value.
func (v value) text() (content string) {
	if v.kind == str {
		_ = json.Unmarshal([]byte(v.raw), &content) // raw is valid
	}
	return content
}

func (v value) String() string {
	var out strings.Builder
	v.write(&out)
	return out.String()
}

func (v value) write(out *strings.Builder) {
	brackets := v.kind.brackets()
	if brackets == "" {
		out.WriteString(v.raw)
		return
	}
	out.WriteByte(brackets[0])
	for i, item := range v.items {
		if i > 0 {
			out.WriteByte(',')
		}
		if v.kind == object {
			out.WriteString(item.key.raw + ":")
		}
		item.write(out)
	}
	out.WriteByte(brackets[1])
}

func (k kind) brackets() string {
	switch k {
	case object:
		return "{}"
	case array:
		return "[]"
	}
	return ""
}
