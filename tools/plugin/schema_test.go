package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agent/reins/tools/internal/jsonutil"

	"github.com/ollama/ollama/api"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"agent/reins/tools"
)

func compileText(schema string) (*jsonschema.Schema, error) {
	var decoded any
	if err := json.Unmarshal([]byte(schema), &decoded); err != nil {
		return nil, err
	}
	return compile(decoded)
}

var flattenings = map[string]string{
	`{"$ref":"#/$defs/n"}`: `{"type":"integer","description":"How many. (at least 1, default 5)"}`,
	`{"anyOf":[{"type":"null"},{"type":"string","enum":["a"]}],"default":null}`: `{"type":["string","null"],"enum":[null,"a"]}`,
	`{"oneOf":[{"const":"a"},{"const":"b"}]}`:                                   `{"enum":["a","b"]}`,
	`{"type":"array","items":{"$ref":"#/properties/x"},"minItems":1}`:           `{"type":"array","description":"(at least 1 item)","items":{}}`,
	`{"type":"string","pattern":"^(?!a)"}`:                                      `{"type":"string","description":"(matching ^(?!a))"}`,
	`true`:                                                                      `{}`,
}

func around(property string) string {
	return `{"properties":{"x":` + property + `},"$defs":{"n":{"type":"integer","description":"How many.","minimum":1,"default":5}}}`
}

func TestFlattening(t *testing.T) {
	for property, want := range flattenings {
		whole, err := compileText(around(property))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(flatten(whole)); got != `{"type":"object","properties":{"x":`+want+`}}` {
			t.Errorf("%s became %s", property, got)
		}
	}
}

func TestAMapStaysOpen(t *testing.T) {
	const anyKeys = `{"type":"object","description":"(any keys)","properties":{},"additionalProperties":true}`
	for property, want := range map[string]string{
		`{"type":"object"}`:                           anyKeys,
		`{"type":"object","additionalProperties":{}}`: anyKeys,
		`{"type":"object","patternProperties":{"^a":{}},"additionalProperties":false}`: anyKeys,
		`{"type":"object","additionalProperties":false}`:                               `{"type":"object","properties":{}}`,
		`{"type":"object","properties":{"a":{}}}`:                                      `{"type":"object","properties":{"a":{}}}`,
		`{"properties":{"a":{}},"additionalProperties":true}`:                          `{"description":"(any keys)","properties":{"a":{}},"additionalProperties":true}`,
		`{"anyOf":[{"type":"object","additionalProperties":{"type":"string"}},{"type":"null"}]}`: `{"type":["object","null"],` +
			`"description":"(any keys, with string values)","properties":{},"additionalProperties":{"type":"string"}}`,
	} {
		whole, err := compileText(around(property))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(flatten(whole)); got != `{"type":"object","properties":{"x":`+want+`}}` {
			t.Errorf("%s became %s", property, got)
		}
	}
	for root, open := range map[string]bool{`{"type":"object"}`: false, `{"additionalProperties":{"type":"string"}}`: true} {
		if whole, _ := compileText(root); strings.Contains(string(flatten(whole)), "additionalProperties") != open {
			t.Errorf("%s became %s", root, flatten(whole))
		}
	}
}

func TestSchemasAsServersWriteThem(t *testing.T) {
	for property, values := range map[string]struct{ right, wrong string }{
		`{"type":"array","items":[{"type":"string"}]}`:             {`["a"]`, `[1]`},
		`{"type":"number","minimum":0,"exclusiveMinimum":true}`:    {`1`, `0`},
		`{"type":"object","properties":null,"required":null}`:      {`{}`, `1`},
		`{"properties":{"default":{"type":"string","enum":null}}}`: {`{"default":"a"}`, `{"default":1}`},
		`{"description":null,"const":{"a":null}}`:                  {`{"a":null}`, `{}`},
	} {
		whole, err := compileText(around(property))
		if err != nil {
			t.Errorf("%s: %v", property, err)
			continue
		}
		for value, valid := range map[string]bool{values.right: true, values.wrong: false} {
			if _, err := validate(whole, json.RawMessage(`{"x":`+value+`}`)); (err == nil) != valid {
				t.Errorf("%s, given %s: %v", property, value, err)
			}
		}
		checkFlat(t, around(property), `{"x":`+values.right+`}`)
	}
	if _, err := compileText(around(`{"required":true}`)); err == nil || !strings.HasPrefix(err.Error(), "at '/properties/x/required'") {
		t.Errorf("a broken one gave %v", err)
	}
}

func TestReferencesThatMultiplyStaySmall(t *testing.T) {
	defs := []string{`"d40":{}`}
	for i := range 40 {
		defs = append(defs, fmt.Sprintf(`"d%d":{"properties":{"a":%[2]s,"b":%[2]s,"c":%[2]s,"d":%[2]s,"e":%[2]s}}`, i, fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)))
	}
	whole, err := compileText(`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(defs, ",") + `}}`)
	if err != nil {
		t.Fatal(err)
	}
	if size := len(flatten(whole)); size > 10_000 {
		t.Errorf("it has %d bytes", size)
	}
}

func TestAReferenceReadsNoFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := compile(map[string]any{"$ref": "file://" + filepath.ToSlash(file)}); err == nil {
		t.Error("it was read")
	}
}

func TestFaultsSayWhatToChange(t *testing.T) {
	whole, _ := compileText(`{"additionalProperties":false,"properties":{"id":{"pattern":"^a"},"url":{}},"anyOf":[{"required":["id"]},{"required":["url"]}]}`)
	for arguments, want := range map[string]string{
		`{}`:               `put one of these right: ("id" is missing) or ("url" is missing)`,
		`{"id":"b","x":1}`: `"id" must match the pattern ^a; "x" is not an argument`,
	} {
		if _, err := validate(whole, json.RawMessage(arguments)); err == nil || err.Error() != want {
			t.Errorf("%s: %v", arguments, err)
		}
	}
}

// checkFlat holds a flat schema to what Ollama decodes, and to allowing each of the calls that the whole one does.
func checkFlat(t rapid.TB, schema string, calls ...string) {
	whole, err := compileText(schema)
	if err != nil {
		return
	}
	flat := flatten(whole)
	if err := json.Unmarshal(flat, new(api.ToolFunctionParameters)); err != nil {
		t.Fatalf("Ollama refuses %s: %v", flat, err)
	}
	registry := tools.NewRegistry([]tools.Tool{{Name: "t", Schema: flat, Prepare: func(context.Context, tools.Env, json.RawMessage) (tools.Action, error) {
		return tools.Action{}, nil
	}}})
	for _, given := range calls {
		if arguments, err := validate(whole, json.RawMessage(given)); err == nil && arguments[0] == '{' {
			if _, err := registry.Prepare(context.Background(), tools.Env{}, "t", arguments); err != nil {
				t.Fatalf("%s\nbecame %s,\nwhich refuses %s: %v", schema, flat, arguments, err)
			}
		}
	}
}

func drawSchema(t *rapid.T, depth int) map[string]any {
	schema := map[string]any{}
	for range rapid.IntRange(0, 3).Draw(t, "keywords") {
		leaves := []string{
			`{"type":"object"}`, `{"type":"array"}`, `{"type":"integer"}`, `{"type":"number"}`, `{"type":"null"}`, `{"type":["string","null"]}`,
			`{"const":1}`, `{"enum":["s",1.5]}`, `{"required":["a"]}`, `{"required":["b"]}`, `{"additionalProperties":false}`,
			`{"patternProperties":{"b":{}}}`, `{"$ref":"#/definitions/d"}`,
		}
		if depth == 0 || rapid.Bool().Draw(t, "leaf") {
			_ = json.Unmarshal([]byte(rapid.SampledFrom(leaves).Draw(t, "keyword")), &schema)
			continue
		}
		switch keyword := rapid.SampledFrom([]string{"anyOf", "oneOf", "allOf", "prefixItems", "items", "not", "additionalProperties", "a", "b"}).Draw(t, "keyword"); keyword {
		case "a", "b":
			schema["properties"] = map[string]any{keyword: drawSchema(t, depth-1)}
		case "items", "not", "additionalProperties":
			schema[keyword] = drawSchema(t, depth-1)
		default:
			schema[keyword] = []any{drawSchema(t, depth-1), drawSchema(t, depth-1)}
		}
	}
	return schema
}

func TestAFlatSchemaRefusesNothingThatTheWholeAllows(t *testing.T) {
	var calls []string
	for value := range strings.FieldsSeq(`null 1 1.5 "s" true [] {}`) {
		for form := range strings.FieldsSeq(`V [V] [V,1] {"a":V} {"b":V} {"a":1,"b":V}`) {
			calls = append(calls, `{"a":`+strings.Replace(form, "V", value, 1)+`}`)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			checkFlat(t, jsonutil.Encode(map[string]any{
				"$schema":     rapid.SampledFrom([]string{"http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"}).Draw(t, "draft"),
				"properties":  map[string]any{"a": drawSchema(t, 3)},
				"definitions": map[string]any{"d": drawSchema(t, 1)},
			}), calls...)
		}
	})
}

func FuzzFlatten(f *testing.F) {
	for property := range flattenings {
		f.Add(around(property), `{"x":"a"}`)
	}
	f.Fuzz(func(t *testing.T, schema, arguments string) { checkFlat(t, schema, arguments) })
}

func TestNamesAreSafeAndNeverCollide(t *testing.T) {
	sanitizeName := regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_-]{0,63}$`)
	names := rapid.SliceOfN(rapid.StringMatching(`(x{70})?[a_.2é]{0,4}`), 1, 8)
	rapid.Check(t, func(t *rapid.T) {
		prefixes, seen := map[string]bool{}, map[string]bool{}
		for _, plugin := range names.Draw(t, "plugins") {
			for _, name := range toolNames(prefixFor(plugin, prefixes), names.Draw(t, "tools")) {
				if seen[name] || !sanitizeName.MatchString(name) || strings.Count(name, "__") != 1 {
					t.Fatal(name)
				}
				seen[name] = true
			}
		}
	})
}
