package plugin

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	mostParts   = 500 // of a schema that are followed, since references can multiply without end
	deepest     = 16
	mostChoices = 100
)

// flatten keeps to the keywords that Ollama passes on, and puts what it can of the rest into words.
// The result allows all that the whole schema does.
func flatten(whole *jsonschema.Schema) json.RawMessage {
	root := (&flattener{}).shape(whole)
	flat := shape{types: []string{"object"}, properties: root.properties, required: root.required}.flat()
	return json.RawMessage(encode(flat))
}

type flattener struct {
	path  []*jsonschema.Schema
	parts int
}

func (f *flattener) shape(schema *jsonschema.Schema) shape {
	if f.parts++; f.parts > mostParts || len(f.path) >= deepest || slices.Contains(f.path, schema) {
		return shape{}
	}
	f.path = append(f.path, schema)
	defer func() { f.path = f.path[:len(f.path)-1] }()

	s := shape{description: schema.Description}
	if schema.Ref != nil && schema.DraftVersion < 2019 { // then its neighbours do not count
		return s.and(f.shape(schema.Ref))
	}
	s.required, s.notes = schema.Required, notes(schema)
	s.closed = schema.AdditionalProperties == false && len(schema.PatternProperties) == 0
	if schema.Types != nil {
		s.types = schema.Types.ToStrings()
	}
	if schema.Const != nil {
		s.choices = []string{encode(*schema.Const)}
	} else if schema.Enum != nil {
		for _, value := range schema.Enum.Values {
			s.choices = append(s.choices, encode(value))
		}
	}
	s.properties = map[string]shape{}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		s.properties[name] = f.shape(schema.Properties[name])
	}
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

// notes are the default and the bounds, in words.
func notes(schema *jsonschema.Schema) []string {
	var found []string
	number := func(words string, bound *big.Rat) {
		if bound == nil {
			return
		}
		if value, _ := bound.Float64(); value > -1e15 && value < 1e15 { // beyond that it only says what a number is
			found = append(found, words+" "+encode(value))
		}
	}
	count := func(words string, bound *int, unit string) {
		if bound != nil && *bound > 1 {
			found = append(found, words+" "+encode(*bound)+" "+unit)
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
		found = append(found, "default "+brief(encode(*schema.Default), 60))
	}
	return found
}
