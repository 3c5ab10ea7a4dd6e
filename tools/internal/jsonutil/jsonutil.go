// Package jsonutil is what the registry, scripts and plugins share in handling a call's arguments: it compiles a JSON Schema
// ([Compile]), words its violations for a model ([BadKeys], [BadValue]), and writes JSON for reading ([Encode]).
package jsonutil

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Decode parses JSON, and keeps every digit of its numbers.
func Decode(text string) (any, error) { return jsonschema.UnmarshalJSON(strings.NewReader(text)) }

// Encode writes a value that came from JSON on one line, without escaping < and &.
func Encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // what came from JSON always encodes
	return strings.TrimSpace(text.String())
}

// Compile compiles a decoded schema under an address, which its errors quote. A $ref reaches neither files nor the network.
func Compile(compiler *jsonschema.Compiler, address string, document any) (*jsonschema.Schema, error) {
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

// Location names the argument that a violation is about, such as "options.depth".
func Location(failure *jsonschema.ValidationError, below ...string) string {
	return strings.Join(slices.Concat(failure.InstanceLocation, below), ".")
}

// BadKeys describes each key that a violation finds missing or unknown. It returns nil for any other violation.
func BadKeys(failure *jsonschema.ValidationError) (found []string) {
	switch fault := failure.ErrorKind.(type) {
	case *kind.Required:
		for _, name := range fault.Missing {
			found = append(found, fmt.Sprintf("%q is missing", Location(failure, name)))
		}
	case *kind.AdditionalProperties:
		for _, name := range fault.Properties {
			found = append(found, fmt.Sprintf("%.80q is not an argument", Location(failure, name)))
		}
	}
	return found
}

// BadValue describes a violation that is not about keys.
func BadValue(failure *jsonschema.ValidationError) string {
	if fault, ok := failure.ErrorKind.(*kind.Type); ok {
		return fmt.Sprintf("%.80q must be %s, not %s", Location(failure), strings.Join(fault.Want, " or "), fault.Got)
	}
	return fmt.Sprintf("%.80q: %s", Location(failure), failure.ErrorKind.LocalizedString(message.NewPrinter(language.English)))
}
