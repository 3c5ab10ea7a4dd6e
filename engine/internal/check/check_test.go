package check_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine/internal/check"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// task is a session in a real folder.
type task struct {
	*testing.T
	session journal.Session
	env     tools.Env
}

func newTask(t *testing.T) *task {
	t.Parallel()
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	k := &task{T: t, env: tools.Env{Workspace: workspace, Environ: os.Environ()}}
	k.session.Apply(journal.Event{Body: journal.Opened{Workspace: workspace}})
	return k
}

func (k *task) must(err error) {
	k.Helper()
	if err != nil {
		k.Fatal(err)
	}
}

func (k *task) path(name string) string { return filepath.Join(k.env.Workspace, name) }

// put saves a file behind the task's back.
func (k *task) put(name, content string) {
	k.must(os.MkdirAll(filepath.Dir(k.path(name)), 0o755))
	k.must(os.WriteFile(k.path(name), []byte(content), 0o755))
}

func (k *task) before(action tools.Action) []journal.Baseline {
	var paths []string
	if action.Change != nil {
		paths = []string{action.Change.Path}
	} else if action.Effect != tools.Read {
		paths = slices.AppendSeq(check.Named(action.Subject, k.env.Workspace), maps.Keys(k.session.Seen))
	}
	slices.Sort(paths)
	baselines := check.Baselines(k.Context(), k.session, slices.Compact(paths), k.env)
	for _, baseline := range baselines {
		k.session.Apply(journal.Event{Body: baseline})
	}
	return baselines
}

// write saves a file as a tool would.
func (k *task) write(name, content string) {
	k.before(tools.Action{Effect: tools.Write, Change: &tools.Change{Path: name}})
	k.put(name, content)
}

func (k *task) run(answer string) []journal.Check {
	return check.Run(k.Context(), k.session, answer, k.env, true)
}

func (k *task) expect(got []journal.Check, want ...journal.Check) {
	k.Helper()
	if !slices.Equal(got, want) {
		k.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func passed(kind, subject string) journal.Check {
	return journal.Check{Kind: kind, Subject: subject, Passed: true}
}

func failed(kind, subject, detail string) journal.Check {
	return journal.Check{Kind: kind, Subject: subject, Detail: detail}
}

func TestNothingRequiredIsNotChecked(t *testing.T) {
	k := newTask(t)
	k.write("notes.txt", "{{{")
	k.expect(k.run("Done."))
}

func TestCommandsRunInTheWorkspace(t *testing.T) {
	k := newTask(t)
	k.session.Required = journal.Required{
		Commands: []string{"echo hi > made", "echo want 7 >&2; exit 3"},
		Outputs:  []string{"cat made", "echo ' '", "echo some; false"},
		Files:    []string{"made"},
	}
	k.expect(k.run(""),
		passed("command", "echo hi > made"), failed("command", "echo want 7 >&2; exit 3", "exit 3\nwant 7"),
		passed("output", "cat made"), failed("output", "echo ' '", "it printed nothing"), failed("output", "echo some; false", "exit 1\nsome"),
		passed("file", "made"))
}

func TestLongOutputKeepsItsEnds(t *testing.T) {
	k := newTask(t)
	k.session.Required.Commands = []string{"seq 100000; false"}
	if detail := k.run("")[0].Detail; len(detail) > 4000 || !strings.HasPrefix(detail, "exit 1\n1\n") || !strings.HasSuffix(detail, "\n100000") {
		t.Errorf("got %d bytes: %s", len(detail), detail)
	}
}

func TestAnInterruptedCommandHasNotPassed(t *testing.T) {
	k := newTask(t)
	k.session.Required.Commands = []string{"sleep 600"}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	k.expect(check.Run(ctx, k.session, "", k.env, true), failed("command", "sleep 600", "interrupted"))
}

func TestAnExpectedFileHasContent(t *testing.T) {
	k := newTask(t)
	k.put("dir/full", "x")
	k.put("empty", "")
	k.session.Required.Files = []string{k.path("dir/full"), "empty", "dir", "missing"}
	k.expect(k.run(""), passed("file", k.path("dir/full")),
		failed("file", "empty", "it is empty"), failed("file", "dir", "it is a folder"), failed("file", "missing", "it does not exist"))
}

func TestAPlanMustBeFinished(t *testing.T) {
	k := newTask(t)
	k.session.Plan = []journal.PlanItem{{Text: "read", Done: true}, {Text: "fix"}}
	k.expect(k.run(""), failed("plan", "", "1 of 2 still open\n- fix"))
	k.session.Plan[1].Done = true
	k.expect(k.run(""), passed("plan", ""))
}

const order = `{"type": "object", "required": ["id"], "additionalProperties": false, "$defs": {"count": {"type": "integer", "minimum": 1}},
	"properties": {"id": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "counts": {"items": {"$ref": "#/$defs/count"}}}}`

func TestAnAnswerIsHeldToTheSchema(t *testing.T) {
	k := newTask(t)
	k.session.Required.Schema = json.RawMessage(order)
	for answer, want := range map[string]string{
		` {"id": "a"} `:                        `{"id": "a"}`,
		"```json\r\n{\"id\": null}\r\n```":     `{"id": null}`,
		"Here:\n````\n{\"id\": \"```\"}\n````": "{\"id\": \"```\"}",
		"{\"id\": \"```go x```\"}":             "{\"id\": \"```go x```\"}",
	} {
		if got := check.JSONIn(answer); got != want {
			t.Errorf("found %q in %q", got, answer)
		}
		k.expect(k.run(answer), passed("schema", ""))
	}
	for answer, want := range map[string]string{
		`{"counts": [1, 0, "x"]}`:   "$.counts.1: minimum: got 0, want 1\n$.counts.2: got string, want integer\n$: missing property 'id'",
		`{"id": 1}`:                 "$.id fits none of its choices: $.id: got number, want null; or $.id: got number, want string",
		`{"id": "a"} and that's it`: "it is not JSON (line 1: invalid character 'a' after top-level value)",
		"":                          "it is not JSON (line 1: unexpected end of JSON input)",
	} {
		k.expect(k.run(answer), failed("schema", "", want))
	}
}

func TestABadSchemaIsExplained(t *testing.T) {
	k := newTask(t)
	k.put("other.json", "{}")
	for schema, want := range map[string]string{
		"{\n'type': 1}":          "is not valid JSON: line 2",
		`{"required": "id"}`:     "$.required: got string, want array",
		`{"$ref": "#/$defs/no"}`: "#/$defs/no",
		`{"$ref": "other.json"}`: "refers to other.json",
		`{"$ref": "file://` + filepath.ToSlash(k.path("other.json")) + `"}`: "will not fetch",
	} {
		if err := check.CheckSchema(json.RawMessage(schema)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", schema, err, want)
		}
	}
	k.must(check.CheckSchema(json.RawMessage(`{"$schema": "http://json-schema.org/draft-07/schema#", "type": "array"}`)))
}

func TestAHintHoldsOnlyFailures(t *testing.T) {
	checks := []journal.Check{passed("file", "good.md")}
	if hint := check.Hint(checks); hint != "" {
		t.Errorf("got %q", hint)
	}
	checks = append(checks, failed("command", "go test", "exit 1\nwant 7"))
	for n := range 12 {
		checks = append(checks, failed("file", fmt.Sprint(n, ".md"), "it is empty"))
	}
	hint := check.Hint(checks)
	if !strings.Contains(hint, "`go test` failed: exit 1\nwant 7") || !strings.Contains(hint, "failed: 3.") || strings.Contains(hint, "good.md") {
		t.Errorf("got %q", hint)
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add("```json\n{\"id\": \"a\", \"counts\": [1e3]}\n```")
	f.Add(`{"id": "a", "counts": [1e99999999, -1e-99999999]}`)
	f.Fuzz(func(t *testing.T, answer string) {
		var session journal.Session
		session.Required.Schema = json.RawMessage(order)
		got := check.Run(t.Context(), session, answer, tools.Env{}, false)[0]
		if got.Passed && !json.Valid([]byte(check.JSONIn(answer))) || got.Passed != (got.Detail == "") {
			t.Errorf("got %+v", got)
		}
	})
}
