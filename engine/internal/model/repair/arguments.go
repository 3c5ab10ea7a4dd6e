package repair

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxWrappings = 4
	maxArguments = 64
)

// mender fits one call's arguments to its tool.
type mender struct {
	tool   string
	schema schema
	cutOff bool
	notes  notes
}

func (m *mender) arguments(text string) (value, bool) {
	arguments, ok := m.parse(text)
	for wrappings := 0; ok && wrappings <= maxWrappings && len(arguments.items) <= maxArguments; wrappings++ {
		switch inner, wrapped := m.wrapped(arguments); {
		case wrapped:
			arguments = inner
		case arguments.kind == str:
			m.notes.add("encoded twice")
			arguments, ok = m.parse(arguments.text())
		case arguments.kind == array && len(arguments.items) == 1:
			m.notes.add("wrapped in a list")
			arguments = arguments.items[0].value
		case arguments.kind == object:
			arguments.items = m.convert(m.rename(m.dropRemarks(arguments.items)))
			return arguments, true
		default:
			ok = false
		}
	}
	return value{}, false
}

func (m *mender) parse(text string) (value, bool) {
	parsed, forgiven, ok := parse(text, m.cutOff)
	m.notes.add(forgiven...)
	return parsed, ok
}

// wrapped finds the real arguments in the likes of {"name": "shell", "arguments": {…}}.
func (m *mender) wrapped(outer value) (value, bool) {
	if outer.kind != object || !m.schema.closed() && len(m.schema.Required) == 0 {
		return value{}, false
	}
	var inner []item
	for _, entry := range outer.items {
		switch key := entry.key.text(); {
		case m.schema.has(key):
			return value{}, false
		case (among(wrappers, key) || key == m.tool) && holdsObject(entry.value):
			inner = append(inner, entry)
		case key == "name" && entry.text() == m.tool, among(remarks, key):
		default:
			return value{}, false
		}
	}
	if len(inner) != 1 {
		return value{}, false
	}
	m.notes.add(fmt.Sprintf("wrapped in %.40q", inner[0].key.text()))
	return inner[0].value, true
}

func holdsObject(v value) bool {
	return v.kind == object || strings.HasPrefix(strings.TrimSpace(v.text()), "{")
}

func (m *mender) dropRemarks(given []item) []item {
	return slices.DeleteFunc(given, func(entry item) bool {
		key := entry.key.text()
		remark := m.schema.closed() && among(remarks, key) && len(m.schema.meanings(key)) == 0
		if remark {
			m.notes.add(fmt.Sprintf("%.40q dropped", key))
		}
		return remark
	})
}

// rename gives an argument its listed name, if it can stand for only that one and nothing else lays claim to it.
func (m *mender) rename(given []item) []item {
	claims, meanings := map[string]int{}, make([][]string, len(given))
	for i, entry := range given {
		if key := entry.key.text(); m.schema.has(key) {
			claims[key]++
		} else if entry.kind != null {
			meanings[i] = m.schema.meanings(key)
		}
		for _, name := range meanings[i] {
			claims[name]++
		}
	}
	for i, names := range meanings {
		if len(names) == 1 && claims[names[0]] == 1 {
			m.notes.add(fmt.Sprintf("%.40q read as %s", given[i].key.text(), names[0]))
			given[i].key = quote(names[0])
		}
	}
	return given
}

func (m *mender) convert(given []item) []item {
	for i, entry := range given {
		name := entry.key.text()
		wanted := m.schema.Properties[name].Type
		if slices.Contains(wanted, entry.kind) {
			continue
		}
		for _, want := range wanted {
			if converted, ok := as(want, name, entry.value); ok {
				if converted.raw != entry.raw || converted.kind != entry.kind {
					m.notes.add(fmt.Sprintf("%s read as %s", name, want))
				}
				given[i].value = converted
				break
			}
		}
	}
	return given
}
