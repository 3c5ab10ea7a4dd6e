package plugin

import (
	"bytes"
	"encoding/json"
	"regexp"
)

// plainJSON blanks out comments and trailing commas, so that every other byte keeps its place.
func plainJSON(text string) []byte {
	const quoted = `"(?:[^"\\\n]|\\.)*"?`
	plain := []byte(text)
	for _, extra := range []string{`(//.*|/\*(?s:.*?)(?:\*/|$))`, `(,)\s*[}\]]`} {
		for _, match := range regexp.MustCompile(quoted+"|"+extra).FindAllSubmatchIndex(plain, -1) {
			for i := match[2]; i < match[3]; i++ {
				if plain[i] != '\n' {
					plain[i] = ' '
				}
			}
		}
	}
	return plain
}

// member is a value in an object, and where it starts in the file.
type member struct {
	name   string
	value  json.RawMessage
	offset int
}

// members lists those of a valid value, in order and with any that repeat.
func members(of member) (found []member, isObject bool) {
	decoder := json.NewDecoder(bytes.NewReader(of.value))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, false
	}
	for decoder.More() {
		var m member
		key, _ := decoder.Token()
		m.name, _ = key.(string)
		_ = decoder.Decode(&m.value)
		m.offset = of.offset + int(decoder.InputOffset()) - len(m.value)
		found = append(found, m)
	}
	return found, true
}
