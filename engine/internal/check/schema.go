package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"agent/reins/store/journal"
)

func checkAnswer(answer string, schema json.RawMessage) journal.Check {
	compiled, err := compile(schema)
	if err != nil {
		return newCheck("schema", "", "the schema "+err.Error())
	}
	text := JSONIn(answer)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return newCheck("schema", "", fmt.Sprintf("it is not JSON (%v)", parseJSON(text)))
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](compiled.Validate(value)); ok {
		return newCheck("schema", "", listFaults(failure))
	}
	return newCheck("schema", "", "")
}

// JSONIn returns an answer's JSON without the code fence around it, or the prose around that.
func JSONIn(answer string) string {
	if !json.Valid([]byte(answer)) { // in JSON, a fence is part of a string
		if fenced := regexp.MustCompile("(?is)```+(?:json[c5]?)?(.*[^`])```").FindStringSubmatch(answer); fenced != nil {
			answer = fenced[1]
		}
	}
	return strings.TrimSpace(answer)
}

// ValidateSchema says why answers cannot be held to a JSON Schema. Its error is worded to follow the schema's name.
func ValidateSchema(schema json.RawMessage) error {
	_, err := compile(schema)
	return err
}

// maxSchemaDepth counts objects and arrays. The time to compile a schema grows much faster than its depth.
const maxSchemaDepth = 100

func depthOf(value any) (depth int) {
	var inner []any
	switch value := value.(type) {
	case map[string]any:
		inner = slices.Collect(maps.Values(value))
	case []any:
		inner = value
	default:
		return 0
	}
	for _, member := range inner {
		depth = max(depth, depthOf(member))
	}
	return depth + 1
}

func compile(schema json.RawMessage) (*jsonschema.Schema, error) {
	const address = "reins:///schema"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, fmt.Errorf("is not valid JSON: %w", parseJSON(string(schema)))
	}
	if depthOf(document) > maxSchemaDepth {
		return nil, fmt.Errorf("is nested more than %d deep; move the inner parts to $defs, and refer to them", maxSchemaDepth)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // it loads nothing
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(address)
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, fmt.Errorf("refers to %s, which reins will not fetch; copy that part in, under $defs", strings.TrimPrefix(outside.URL, "reins:///"))
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if failure, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return nil, errors.New("is not a valid JSON Schema:\n" + listFaults(failure))
		}
	}
	if err != nil {
		return nil, errors.New("is not a valid JSON Schema: " + strings.ReplaceAll(err.Error(), address, ""))
	}
	return compiled, nil
}

// listFaults gives each fault a line, with its path from $, the whole value.
func listFaults(failure *jsonschema.ValidationError) string {
	var lines []string
	for _, cause := range failure.Causes {
		lines = append(lines, listFaults(cause))
	}
	slices.Sort(lines) // they come in a map's order
	at := strings.Join(append([]string{"$"}, failure.InstanceLocation...), ".")
	switch failure.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		if len(lines) > 0 {
			return at + " fits none of its choices: " + strings.ReplaceAll(strings.Join(lines, "; or "), "\n", " and ")
		}
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		if len(lines) > 0 {
			return strings.Join(slices.Compact(lines), "\n")
		}
	}
	return at + ": " + failure.ErrorKind.LocalizedString(message.NewPrinter(language.English))
}
