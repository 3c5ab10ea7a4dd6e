package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const largestSchema = 256 << 10

// compile takes a schema as the SDK has decoded it. Many servers write an older draft than MCP's, and do not say so.
func compile(schema any) (*jsonschema.Schema, error) {
	if schema == nil {
		schema = true
	}
	text := encode(schema)
	if len(text) > largestSchema {
		return nil, fmt.Errorf("it is over %d KB", largestSchema>>10)
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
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
	if _, is := errors.AsType[*jsonschema.SchemaValidationError](first); is { // all but the last line is the way to the fault
		lines := strings.Split(first.Error(), "\n")
		return nil, errors.New(strings.TrimLeft(lines[len(lines)-1], " -"))
	}
	return nil, first
}

// dropNulls removes the keywords that a server has written as null for want of a value, as Go's and Java's do.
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
	const address = "reins:///arguments"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(draft)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // a $ref reaches neither files nor the network
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if compiled, err := regexp.Compile(pattern); err == nil {
			return compiled, nil
		}
		return foreignPattern(pattern), nil
	})
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

// foreignPattern is one that Go cannot run, such as the lookahead in zod's email. It is left for the server to check.
type foreignPattern string

func (p foreignPattern) String() string        { return string(p) }
func (foreignPattern) MatchString(string) bool { return true }
