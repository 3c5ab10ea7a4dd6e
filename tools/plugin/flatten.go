package plugin

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"

	"agent/reins/tools/internal/jsonutil"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	maxParts   = 500 // of a schema that are followed, since references can multiply without end
	maxDepth   = 16
	maxChoices = 100
)

// flatten reduces a schema to the keywords that Ollama passes on, and moves what it can of the rest into descriptions. It
// also keeps a map open. The result allows everything that the whole schema does.
func flatten(whole *jsonschema.Schema) json.RawMessage {
	root := (&flattener{}).shape(whole)
	flat := shape{types: []string{"object"}, properties: root.properties, required: root.required, closed: root.closed || root.others == nil, others: root.others}.flat()
	return json.RawMessage(jsonutil.Encode(flat))
}

type flattener struct {
	path  []*jsonschema.Schema
	parts int
}

func (f *flattener) shape(schema *jsonschema.Schema) shape {
	if f.parts++; f.parts > maxParts || len(f.path) >= maxDepth || slices.Contains(f.path, schema) {
		return shape{}
	}
	f.path = append(f.path, schema)
	defer func() { f.path = f.path[:len(f.path)-1] }()

	s := shape{description: schema.Description}
	if schema.Ref != nil && schema.DraftVersion < 2019 { // older drafts ignore the keywords beside a $ref
		return s.and(f.shape(schema.Ref))
	}
	s.required, s.notes = schema.Required, notes(schema)
	s.closed = schema.AdditionalProperties == false && len(schema.PatternProperties) == 0
	if schema.Types != nil {
		s.types = schema.Types.ToStrings()
	}
	if schema.Const != nil {
		s.choices = []string{jsonutil.Encode(*schema.Const)}
	} else if schema.Enum != nil {
		for _, value := range schema.Enum.Values {
			s.choices = append(s.choices, jsonutil.Encode(value))
		}
	}
	s.properties = map[string]shape{}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		s.properties[name] = f.shape(schema.Properties[name])
	}
	s.others = f.others(schema)
	if items, ok := schema.Items.(*jsonschema.Schema); ok {
		s.items = new(f.shape(items))
	} else if schema.Items2020 != nil && len(schema.PrefixItems) == 0 {
		s.items = new(f.shape(schema.Items2020))
	}
	if schema.Ref != nil {
		s = s.and(f.shape(schema.Ref))
	}
	for _, part := range schema.AllOf {
		s = s.and(f.shape(part))
	}
	for _, options := range [][]*jsonschema.Schema{schema.AnyOf, schema.OneOf} {
		if len(options) > 0 {
			either := f.shape(options[0])
			for _, option := range options[1:] {
				either = either.or(f.shape(option))
			}
			s = s.and(either)
		}
	}
	return s
}

// others is the shape of the values under keys that a schema allows but does not name. It is nil if the schema speaks of none.
func (f *flattener) others(schema *jsonschema.Schema) *shape {
	values, hasSchema := schema.AdditionalProperties.(*jsonschema.Schema)
	switch rest := schema.UnevaluatedProperties; {
	case len(schema.PatternProperties) > 0, schema.AdditionalProperties == true, rest != nil && (rest.Bool == nil || *rest.Bool):
		return &shape{}
	case hasSchema:
		return new(f.shape(values))
	}
	return nil
}

// notes are the default and the bounds, in words.
func notes(schema *jsonschema.Schema) []string {
	var found []string
	number := func(words string, bound *big.Rat) {
		if bound == nil {
			return
		}
		if value, _ := bound.Float64(); value > -1e15 && value < 1e15 { // a larger bound is only that of the number's type
			found = append(found, words+" "+jsonutil.Encode(value))
		}
	}
	count := func(words string, bound *int, unit string) {
		if bound != nil && *bound > 1 {
			found = append(found, words+" "+jsonutil.Encode(*bound)+" "+unit)
		} else if bound != nil && *bound == 1 {
			found = append(found, words+" 1 "+strings.TrimSuffix(unit, "s"))
		}
	}
	number("at least", schema.Minimum)
	number("over", schema.ExclusiveMinimum)
	number("at most", schema.Maximum)
	number("under", schema.ExclusiveMaximum)
	number("a multiple of", schema.MultipleOf)
	count("at least", schema.MinLength, "characters")
	count("at most", schema.MaxLength, "characters")
	count("at least", schema.MinItems, "items")
	count("at most", schema.MaxItems, "items")
	if schema.Format != nil {
		found = append(found, "format "+schema.Format.Name)
	} else if schema.Pattern != nil && len(schema.Pattern.String()) <= 60 {
		found = append(found, "matching "+schema.Pattern.String())
	}
	if schema.Default != nil && *schema.Default != nil {
		found = append(found, "default "+oneLine(jsonutil.Encode(*schema.Default), 60))
	}
	return found
}

// shape is the part of a schema that survives flattening. Its zero value allows anything, as does the zero value of each
// field.
type shape struct {
	types      []string
	choices    []string // each as JSON
	items      *shape
	properties map[string]shape
	required   []string
	closed     bool   // an object has no other properties
	others     *shape // the values of its other properties, if it is meant to have any

	description string
	notes       []string
}

func (s shape) allows(kind string) bool {
	return s.types == nil || slices.Contains(s.types, kind) || kind == "integer" && slices.Contains(s.types, "number")
}

// open is the shape of the values under any keys, if s is a map. An object that names no property is one.
func (s shape) open() *shape {
	switch {
	case s.closed:
		return nil
	case s.others == nil && len(s.properties) == 0 && slices.Contains(s.types, "object"):
		return &shape{}
	}
	return s.others
}

// and allows at least what both allow.
func (s shape) and(t shape) shape {
	both := shape{
		choices: s.choices, items: cmp.Or(s.items, t.items), properties: map[string]shape{},
		required: union(s.required, t.required), closed: s.closed || t.closed, others: cmp.Or(s.others, t.others),
		description: cmp.Or(s.description, t.description), notes: union(s.notes, t.notes),
	}
	for _, kind := range union(s.types, t.types) {
		if s.allows(kind) && t.allows(kind) {
			both.types = append(both.types, kind)
		}
	}
	if both.choices == nil {
		both.choices = t.choices
	}
	if s.items != nil && t.items != nil {
		both.items = new(s.items.and(*t.items))
	}
	maps.Copy(both.properties, s.properties)
	for name, property := range t.properties {
		both.properties[name] = both.properties[name].and(property)
	}
	return both
}

// or allows at least what either allows.
func (s shape) or(t shape) shape {
	either := shape{description: cmp.Or(s.description, t.description), notes: union(s.notes, t.notes)}
	if s.types != nil && t.types != nil {
		either.types = union(s.types, t.types)
	}
	if ours, theirs := s.values(), t.values(); ours != nil && theirs != nil {
		either.choices = union(ours, theirs)
	} else if choices := union(s.choices, t.choices); choices != nil {
		either.notes = union(either.notes, []string{"such as " + strings.Join(choices, " or ")})
	}
	switch {
	case !t.allows("array"):
		either.items = s.items
	case !s.allows("array"):
		either.items = t.items
	case s.items != nil && t.items != nil:
		either.items = new(s.items.or(*t.items))
	}
	switch {
	case !t.allows("object"):
		either.properties, either.required, either.closed, either.others = s.properties, s.required, s.closed, s.others
	case !s.allows("object"):
		either.properties, either.required, either.closed, either.others = t.properties, t.required, t.closed, t.others
	default:
		either.properties, either.closed, either.others = eitherProperties(s, t), s.closed && t.closed, eitherOthers(s, t)
		either.required = slices.DeleteFunc(slices.Clone(s.required), func(name string) bool { return !slices.Contains(t.required, name) })
	}
	return either
}

func eitherProperties(s, t shape) map[string]shape {
	properties := map[string]shape{}
	for _, pair := range [][2]shape{{s, t}, {t, s}} {
		for name, property := range pair[0].properties {
			if _, done := properties[name]; done {
				continue
			}
			if other, shared := pair[1].properties[name]; shared {
				property = property.or(other)
			} else if !pair[1].closed { // the other form allows anything there, so the type can only be advice
				property = property.or(shape{notes: property.types})
			}
			properties[name] = property
		}
	}
	return properties
}

func eitherOthers(s, t shape) *shape {
	ours, theirs := s.open(), t.open()
	if s.closed || t.closed || ours == nil && theirs == nil {
		return cmp.Or(ours, theirs)
	}
	return new(cmp.Or(ours, &shape{}).or(*cmp.Or(theirs, &shape{})))
}

// values lists all that s allows, if they are few.
func (s shape) values() []string {
	if slices.Equal(s.types, []string{"null"}) {
		return []string{"null"}
	}
	return s.choices
}

func union(a, b []string) []string {
	var all []string
	seen := map[string]bool{}
	for _, item := range slices.Concat(a, b) {
		if !seen[item] {
			all, seen[item] = append(all, item), true
		}
	}
	return all
}

type flatSchema struct {
	Type        json.RawMessage       `json:"type,omitempty"` // one name, or a list
	Description string                `json:"description,omitempty"`
	Enum        []json.RawMessage     `json:"enum,omitempty"`
	Items       *flatSchema           `json:"items,omitempty"`
	Properties  map[string]flatSchema `json:"properties,omitzero"`
	Required    []string              `json:"required,omitempty"`
	Others      json.RawMessage       `json:"additionalProperties,omitempty"` // without it, a grammar allows only the named properties
}

func (s shape) flat() flatSchema {
	flat := flatSchema{Description: oneLine(s.description, 300), Required: s.required}
	if values := s.open(); values != nil && s.allows("object") {
		note := "any keys" // Ollama does not pass the keyword on
		if len(values.types) > 0 {
			note += ", with " + strings.Join(values.types, " or ") + " values"
		}
		s.notes = union([]string{note}, s.notes)
		if flat.Others = json.RawMessage(jsonutil.Encode(values.flat())); string(flat.Others) == "{}" {
			flat.Others = json.RawMessage("true")
		}
	}
	if len(s.notes) > 0 {
		flat.Description = strings.TrimSpace(flat.Description + " (" + oneLine(strings.Join(s.notes, ", "), 200) + ")")
	}
	if len(s.types) == 1 {
		flat.Type = json.RawMessage(jsonutil.Encode(s.types[0]))
	} else if s.types != nil { // null goes last, since some templates show only the first
		flat.Type = json.RawMessage(jsonutil.Encode(slices.SortedStableFunc(slices.Values(s.types), func(a, b string) int {
			return strings.Count(a, "null") - strings.Count(b, "null")
		})))
	}
	if len(s.choices) <= maxChoices {
		for _, choice := range s.choices {
			flat.Enum = append(flat.Enum, json.RawMessage(choice))
		}
	}
	// Hosted servers refuse an array with no items, and an object with no properties.
	if s.items != nil || slices.Contains(s.types, "array") {
		flat.Items = new(cmp.Or(s.items, &shape{}).flat())
	}
	if len(s.properties) > 0 || slices.Contains(s.types, "object") {
		flat.Properties = map[string]flatSchema{}
	}
	for name, property := range s.properties {
		flat.Properties[name] = property.flat()
	}
	return flat
}
