package plugin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"agent/reins/tools"
)

// invalidCall is a tools.ErrInvalidCall in words for the model.
type invalidCall struct{ error }

func (invalidCall) Is(target error) bool { return target == tools.ErrInvalidCall }

// validate returns the arguments as one line, or the ways in which they miss the schema.
func validate(schema *jsonschema.Schema, arguments json.RawMessage) (string, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(arguments))
	if err != nil {
		return "", fmt.Errorf("they are not valid JSON (%w)", err)
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(value)); ok {
		return "", errors.New(faults(failure))
	}
	return encode(value), nil
}

func faults(failure *jsonschema.ValidationError) string {
	at := func(names ...string) string { return strings.Join(slices.Concat(failure.InstanceLocation, names), ".") }
	var found []string
	for _, cause := range failure.Causes {
		found = append(found, faults(cause))
	}
	switch fault := failure.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		if found = slices.Compact(found); len(found) > 1 {
			return "put one of these right: (" + strings.Join(found, ") or (") + ")"
		}
	case *kind.Required:
		for _, name := range fault.Missing {
			found = append(found, fmt.Sprintf("%q is missing", at(name)))
		}
	case *kind.AdditionalProperties:
		for _, name := range fault.Properties {
			found = append(found, fmt.Sprintf("%.80q is not an argument", at(name)))
		}
	case *kind.Type:
		return fmt.Sprintf("%.80q must be %s, not %s", at(), strings.Join(fault.Want, " or "), fault.Got)
	case *kind.Pattern: // the library's words for these two start with the value, which may be long
		return fmt.Sprintf("%.80q must match the pattern %s", at(), fault.Want)
	case *kind.Format:
		return fmt.Sprintf("%.80q must be a valid %s", at(), fault.Want)
	}
	if found != nil {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(found))), "; ")
	}
	words := failure.ErrorKind.LocalizedString(message.NewPrinter(language.English))
	if at() == "" {
		return words
	}
	return fmt.Sprintf("%.80q: %s", at(), words)
}
