package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"agent/reins/tools/internal/jsonutil"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

const maxSchemaSize = 256 << 10

// compile compiles a schema that the SDK has decoded. It tries older drafts too, since many servers use one without saying
// so.
func compile(schema any) (*jsonschema.Schema, error) {
	if schema == nil {
		schema = true
	}
	text := jsonutil.Encode(schema)
	if len(text) > maxSchemaSize {
		return nil, fmt.Errorf("it is over %d KB", maxSchemaSize>>10)
	}
	document, err := jsonutil.Decode(text)
	if err != nil {
		return nil, err
	}
	dropNulls(document)
	var first error
	for _, draft := range []*jsonschema.Draft{jsonschema.Draft2020, jsonschema.Draft7, jsonschema.Draft4} {
		compiled, err := compileAs(draft, document)
		if err == nil {
			return compiled, nil
		}
		first = cmp.Or(first, err)
	}
	if _, is := errors.AsType[*jsonschema.SchemaValidationError](first); is { // only the last line names the problem
		lines := strings.Split(first.Error(), "\n")
		return nil, errors.New(strings.TrimLeft(lines[len(lines)-1], " -"))
	}
	return nil, first
}

// dropNulls removes keywords whose value is null. Servers written in Go and Java emit those for unset fields.
func dropNulls(schema any) {
	switch schema := schema.(type) {
	case []any:
		for _, part := range schema {
			dropNulls(part)
		}
	case map[string]any:
		for keyword, value := range schema {
			named, _ := value.(map[string]any)
			switch {
			case keyword == "const", keyword == "default": // these hold values
			case value == nil:
				delete(schema, keyword)
			case keyword == "properties": // this holds names, which may be any of these words
				dropNulls(slices.Collect(maps.Values(named)))
			case keyword != "enum":
				dropNulls(value)
			}
		}
	}
}

func compileAs(draft *jsonschema.Draft, document any) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(draft)
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if compiled, err := regexp.Compile(pattern); err == nil {
			return compiled, nil
		}
		return unsupportedPattern(pattern), nil
	})
	return jsonutil.Compile(compiler, "reins:///arguments", document)
}

// unsupportedPattern is a regular expression that Go cannot compile, such as one with lookahead. It matches everything, and
// the server checks it.
type unsupportedPattern string

func (p unsupportedPattern) String() string        { return string(p) }
func (unsupportedPattern) MatchString(string) bool { return true }

// validate returns the arguments as one line, or the ways in which they miss the schema.
func validate(schema *jsonschema.Schema, arguments json.RawMessage) (string, error) {
	value, err := jsonutil.Decode(string(arguments))
	if err != nil {
		return "", fmt.Errorf("they are not valid JSON (%w)", err)
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(value)); ok {
		return "", errors.New(faults(failure))
	}
	return jsonutil.Encode(value), nil
}

// faults describes a validation error for the model. Unlike a built-in tool's schema, a server's may offer alternatives.
func faults(failure *jsonschema.ValidationError) string {
	found := jsonutil.BadKeys(failure)
	for _, cause := range failure.Causes {
		found = append(found, faults(cause))
	}
	switch fault := failure.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		if found = slices.Compact(found); len(found) > 1 {
			return "put one of these right: (" + strings.Join(found, ") or (") + ")"
		}
	case *kind.Pattern: // the library's words for these two start with the value, which may be long
		return fmt.Sprintf("%.80q must match the pattern %s", jsonutil.Location(failure), fault.Want)
	case *kind.Format:
		return fmt.Sprintf("%.80q must be a valid %s", jsonutil.Location(failure), fault.Want)
	}
	if found == nil {
		return strings.TrimPrefix(jsonutil.BadValue(failure), `"": `)
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(found))), "; ")
}
