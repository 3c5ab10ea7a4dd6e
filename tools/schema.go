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

	"agent/reins/tools/internal/jsonutil"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func compile(schema json.RawMessage) (*jsonschema.Schema, error) {
	document, err := jsonutil.Decode(string(schema))
	if err != nil {
		return nil, err
	}
	return jsonutil.Compile(jsonschema.NewCompiler(), "urn:reins:arguments", document)
}

// validate checks arguments against a schema, and returns them with null optional values removed. The error lists every
// violation.
func validate(schema *jsonschema.Schema, arguments string) (json.RawMessage, error) {
	value, err := jsonutil.Decode(cmp.Or(strings.TrimSpace(arguments), "{}"))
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
	found := jsonutil.BadKeys(failure)
	for _, cause := range failure.Causes {
		found = append(found, faults(cause)...)
	}
	if found == nil {
		return []string{jsonutil.BadValue(failure)}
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
