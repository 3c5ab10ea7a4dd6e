package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// compile compiles a tool's schema.
func compile(schema json.RawMessage) (*jsonschema.Schema, error) {
	const address = "urn:reins:arguments"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // a $ref may not read files
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

// validate checks arguments against a schema, and returns them with null optional values removed. The error lists every
// violation.
func validate(schema *jsonschema.Schema, arguments string) (json.RawMessage, error) {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(cmp.Or(strings.TrimSpace(arguments), "{}")))
	if err != nil {
		return nil, fmt.Errorf("they are not valid JSON (%w)", err)
	}
	object, isObject := value.(map[string]any)
	if !isObject && value != nil {
		return nil, errors.New("they are not a JSON object")
	}
	if name, found := givenTwice(arguments); found {
		return nil, fmt.Errorf("%.80q is given twice, with different values", name)
	}
	given := map[string]any{}
	for name, value := range object {
		if value != nil || slices.Contains(schema.Required, name) {
			given[name] = value
		}
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(given)); ok {
		return nil, errors.New(strings.Join(slices.Sorted(slices.Values(faults(failure))), "; "))
	}
	return json.Marshal(given)
}

// givenTwice finds a key that has two different values in a JSON object. Decoding would silently keep only the last.
func givenTwice(object string) (string, bool) {
	decoder, seen := json.NewDecoder(strings.NewReader(object)), map[string]json.RawMessage{}
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		key, _ := decoder.Token()
		name, _ := key.(string)
		var value json.RawMessage
		err = decoder.Decode(&value)
		if earlier, ok := seen[name]; ok && !bytes.Equal(earlier, value) {
			return name, true
		}
		seen[name] = value
	}
	return "", false
}

// faults describes each violation in a validation error, for the model.
func faults(failure *jsonschema.ValidationError) []string {
	var found []string
	for _, cause := range failure.Causes {
		found = append(found, faults(cause)...)
	}
	if found != nil {
		return found
	}
	at := func(names ...string) string { return strings.Join(slices.Concat(failure.InstanceLocation, names), ".") }
	switch fault := failure.ErrorKind.(type) {
	case *kind.Required:
		for _, name := range fault.Missing {
			found = append(found, fmt.Sprintf("%q is missing", at(name)))
		}
	case *kind.AdditionalProperties:
		for _, name := range fault.Properties {
			found = append(found, fmt.Sprintf("%.80q is not an argument", at(name)))
		}
	case *kind.Type:
		found = append(found, fmt.Sprintf("%q must be %s, not %s", at(), strings.Join(fault.Want, " or "), fault.Got))
	default:
		found = append(found, fmt.Sprintf("%q: %s", at(), fault.LocalizedString(message.NewPrinter(language.English))))
	}
	return found
}

// usage lists a schema's arguments, the required ones first.
func usage(schema *jsonschema.Schema) string {
	names := slices.Clone(schema.Required)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for i, name := range names {
		notes := []string{"optional"}
		if i < len(schema.Required) {
			notes[0] = "required"
		}
		if property := schema.Properties[name]; property != nil && property.Types != nil {
			notes = append(notes, strings.Join(property.Types.ToStrings(), " or "))
		}
		names[i] = fmt.Sprintf("%s (%s)", name, strings.Join(notes, " "))
	}
	return cmp.Or(strings.Join(names, ", "), "nothing in it")
}

// CheckSchema says why a schema cannot be a tool's.
func CheckSchema(schema json.RawMessage) error {
	_, err := compile(schema)
	return err
}
