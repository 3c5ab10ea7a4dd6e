package builtin_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"

	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

func TestTheToolListIsSmallAndInNaturalOrder(t *testing.T) {
	first := map[string]string{"search": "pattern", "shell": "command", "read_file": "path", "list_files": "path", "write_file": "path", "edit_file": "path", "plan": "steps", "fetch": "url"}
	size := 0
	for _, tool := range tools.NewRegistry(builtin.Tools()).Tools() {
		if tool.Name != "edit_function" { // which only a guided model gets
			size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
		}
		if !strings.Contains(string(tool.Schema), `"properties":{"`+first[tool.Name]) || tool.Description == "" {
			t.Errorf("%s: %q %s", tool.Name, tool.Description, tool.Schema)
		}
		delete(first, tool.Name)
	}
	if tokens := size / 4; tokens > 800 || len(first) > 0 {
		t.Errorf("about %d tokens; missing %v", tokens, first)
	}
}

func TestWrongCallsAreExplained(t *testing.T) {
	w := newWorkspace(t)
	for _, c := range []struct {
		tool, arguments string
		want            []string
	}{
		{"frobnicate", `{}`, []string{`"frobnicate"`, "read_file, list_files, search"}},
		{"write_file", `{"path":"a"}`, []string{`"content" is missing`}},
		{"write_file", `{"path":"a","content":null}`, []string{`"content" must be string, not null`}},
		{"write_file", `{"path":"a","content":"cut of`, []string{"not valid JSON", "path (required string), content (required string)"}},
		{"shell", `{"command":"ls"} {"command":"ls"}`, []string{"not valid JSON"}},
		{"shell", `{"command":"ls","command":"pwd"}`, []string{`"command" is given twice`}},
		{"shell", `["ls"]`, []string{"not a JSON object"}},
		{"shell", ``, []string{`"command" is missing`}},
		{"shell", `{"Command":"ls"}`, []string{`"Command" is not an argument`}},
		{"read_file", `{"path":"a","offset":1e30}`, []string{"offset", "whole number"}},
		{"read_file", `{"file":"a","offset":"3","limit":1.5}`, []string{
			`"file" is not an argument`, `"path" is missing`, `"offset" must be integer, not string`, `"limit" must be integer`, "encoding (optional string)",
		}},
	} {
		_, err := w.registry.Prepare(t.Context(), w.env, c.tool, c.arguments)
		if !errors.Is(err, tools.ErrInvalidCall) {
			t.Fatalf("%s %s gave %v", c.tool, c.arguments, err)
		}
		w.expect(tools.Result{Output: err.Error()}, false, c.want...)
	}
}

func TestAToolsOwnRefusalIsNotAnInvalidCall(t *testing.T) {
	if _, err := newWorkspace(t).prepare("edit_file", edit("a", "b")); err == nil || errors.Is(err, tools.ErrInvalidCall) {
		t.Errorf("editing a missing file gave %v", err)
	}
}

func TestOptionalArgumentsMayBeAbsentInAnyWay(t *testing.T) {
	w := newWorkspace(t)
	var calls sync.WaitGroup
	for _, arguments := range []string{"", " \n", "null", "{}", `{"path":null,"pattern":null}`, `{"path":""}`} {
		calls.Go(func() {
			if action, err := w.registry.Prepare(t.Context(), w.env, "list_files", arguments); err != nil || action.Subject != "." {
				t.Errorf("%q: %+v, %v", arguments, action, err)
			}
		})
	}
	calls.Wait()
}

func TestAnyToolsSchemaIsEnforced(t *testing.T) {
	w := newWorkspace(t)
	w.put("schema.json", "{}")
	never := func(context.Context, tools.Env, json.RawMessage) (tools.Action, error) { panic("it was prepared") }
	w.registry = tools.NewRegistry([]tools.Tool{
		{Name: "paint", Prepare: never, Schema: json.RawMessage(`{"properties":{"colour":{"enum":["red","blue"]}}}`)},
		{Name: "nosy", Prepare: never, Schema: json.RawMessage(`{"$ref":"file://` + w.path("schema.json") + `"}`)},
	})
	w.fails("paint", args{"colour": "green"}, `"colour"`, "red", "blue")
	w.fails("nosy", args{}, "schema is broken")
}
