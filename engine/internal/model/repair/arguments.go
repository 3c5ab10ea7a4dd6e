package repair

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const (
	maxWrappings = 4
	maxArguments = 64
)

// fixer fits one call's arguments to its tool.
type fixer struct {
	tool   string
	schema schema
	cutOff bool
	notes  notes
}

func (f *fixer) arguments(text string) (value, bool) {
	arguments, ok := f.parse(text)
	for wrappings := 0; ok && wrappings <= maxWrappings && len(arguments.items) <= maxArguments; wrappings++ {
		switch inner, wrapped := f.wrapped(arguments); {
		case wrapped:
			arguments = inner
		case arguments.kind == str:
			f.notes.add("encoded twice")
			arguments, ok = f.parse(arguments.text())
		case arguments.kind == array && len(arguments.items) == 1:
			f.notes.add("wrapped in a list")
			arguments = arguments.items[0].value
		case arguments.kind == object:
			arguments.items = f.convert(f.rename(f.dropRemarks(arguments.items)))
			return arguments, true
		default:
			ok = false
		}
	}
	return value{}, false
}

func (f *fixer) parse(text string) (value, bool) {
	parsed, repairs, ok := parse(text, f.cutOff)
	f.notes.add(repairs...)
	return parsed, ok
}

// wrapped finds the real arguments in the likes of {"name": "shell", "arguments": {…}}.
func (f *fixer) wrapped(outer value) (value, bool) {
	if outer.kind != object || !f.schema.closed() && len(f.schema.Required) == 0 {
		return value{}, false
	}
	var inner []item
	for _, entry := range outer.items {
		switch key := entry.key.text(); {
		case f.schema.has(key):
			return value{}, false
		case (among(wrappers, key) || key == f.tool) && holdsObject(entry.value):
			inner = append(inner, entry)
		case key == "name" && entry.text() == f.tool, among(remarks, key):
		default:
			return value{}, false
		}
	}
	if len(inner) != 1 {
		return value{}, false
	}
	f.notes.add(fmt.Sprintf("wrapped in %.40q", inner[0].key.text()))
	return inner[0].value, true
}

func holdsObject(v value) bool {
	return v.kind == object || strings.HasPrefix(strings.TrimSpace(v.text()), "{")
}

func (f *fixer) dropRemarks(given []item) []item {
	return slices.DeleteFunc(given, func(entry item) bool {
		key := entry.key.text()
		remark := f.schema.closed() && among(remarks, key) && len(f.schema.meanings(key)) == 0
		if remark {
			f.notes.add(fmt.Sprintf("%.40q dropped", key))
		}
		return remark
	})
}

// rename gives an argument the schema's name for it, if it can mean only that one and no other argument can.
func (f *fixer) rename(given []item) []item {
	claims, meanings := map[string]int{}, make([][]string, len(given))
	for i, entry := range given {
		if key := entry.key.text(); f.schema.has(key) {
			claims[key]++
		} else if entry.kind != null {
			meanings[i] = f.schema.meanings(key)
		}
		for _, name := range meanings[i] {
			claims[name]++
		}
	}
	for i, names := range meanings {
		if len(names) == 1 && claims[names[0]] == 1 {
			f.notes.add(fmt.Sprintf("%.40q read as %s", given[i].key.text(), names[0]))
			given[i].key = quote(names[0])
		}
	}
	return given
}

func (f *fixer) convert(given []item) []item {
	for i, entry := range given {
		name := entry.key.text()
		wanted := f.schema.Properties[name].Type
		if slices.Contains(wanted, entry.kind) {
			continue
		}
		for _, want := range wanted {
			if converted, ok := convertTo(want, name, entry.value); ok {
				if converted.raw != entry.raw || converted.kind != entry.kind {
					f.notes.add(fmt.Sprintf("%s read as %s", name, want))
				}
				given[i].value = converted
				break
			}
		}
	}
	return given
}

var (
	wholeNumber = lazyPattern(`^(-?\d+)(?:\.0+)?$`)
	shellPrefix = lazyPattern(`^(?:/usr)?(?:/bin/)?(?:ba)?sh -l?c$`)
)

// convertTo changes the type of the named argument's value, if that loses nothing.
func convertTo(want kind, name string, v value) (value, bool) {
	switch {
	case v.kind == str && (want == object || want == array):
		inner, _, ok := parse(v.text(), true)
		return inner, ok && inner.kind == want
	case v.kind == str && want != null:
		inner, ok := literal(strings.ToLower(strings.TrimSpace(v.text())))
		if !ok {
			return value{}, false
		}
		return convertTo(want, name, inner)
	case v.kind == number && want == integer:
		digits := wholeNumber().FindStringSubmatch(v.raw)
		if digits == nil {
			return value{}, false
		}
		return value{kind: number, raw: digits[1]}, true
	case v.kind == number && want == str:
		return quote(v.raw), true
	case v.kind == array && want == str:
		return fromList(name, v.items)
	}
	return v, v.kind == want
}

// fromList turns a list of strings into a string, for the two arguments where that has only one meaning.
// For any other, such as a file's content, the list itself may be what was meant.
func fromList(name string, list []item) (value, bool) {
	var texts []string
	for _, entry := range list {
		if entry.kind != str {
			return value{}, false
		}
		texts = append(texts, entry.text())
	}
	switch {
	case name == "steps":
		return quote(strings.Join(texts, "\n")), true
	case name == "command" && (len(list) == 1 || len(list) == 3 && shellPrefix().MatchString(texts[0]+" "+texts[1])):
		return list[len(list)-1].value, true
	}
	return value{}, false
}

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

// readSchema returns an empty schema if any part cannot be read. Then only the JSON syntax is repaired.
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
// If the tool accepts unlisted names, only its required arguments are considered.
func (s schema) meanings(name string) []string {
	var found []string
	for listed := range s.Properties {
		if (s.closed() || slices.Contains(s.Required, listed)) && (fold(listed) == fold(name) || among(otherArgumentNames(listed), name)) {
			found = append(found, listed)
		}
	}
	return found
}
