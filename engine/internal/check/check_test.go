package check_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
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
	copies  copies
}

func newTask(t *testing.T) *task {
	t.Parallel()
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	k := &task{T: t, copies: copies{}, env: tools.Env{Workspace: workspace, Environ: os.Environ()}}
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

// copies holds contents by their hash.
type copies map[string][]byte

func (c copies) Read(file journal.File) ([]byte, error) { return c[file.Hash], nil }

func (k *task) file(name string) journal.File {
	content, err := os.ReadFile(k.path(name))
	if err != nil {
		return journal.File{}
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(content))
	k.copies[hash] = content
	return journal.File{Kind: journal.Regular, Size: int64(len(content)), Hash: hash}
}

// call journals one that does something to the named files.
func (k *task) call(doubt string, do func(), names ...string) {
	var changes []journal.Change
	for _, name := range names {
		changes = append(changes, journal.Change{Path: name, Before: k.file(name), Doubt: doubt})
	}
	do()
	for i, name := range names {
		changes[i].After = k.file(name)
	}
	id := fmt.Sprint(len(k.session.Steps))
	k.session.Apply(journal.Event{Body: journal.Reply{Calls: []journal.Call{{ID: id}}}})
	k.session.Apply(journal.Event{Call: id, Body: journal.Changed{Changes: changes}})
}

// write saves a file as the task's change.
func (k *task) write(name, content string) {
	k.call("", func() { k.put(name, content) }, name)
}

func (k *task) run(answer string) []journal.Check {
	checks, _ := check.Run(k.Context(), k.session, answer, k.env, k.copies)
	return checks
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
	checks, _ := check.Run(ctx, k.session, "", k.env, k.copies)
	k.expect(checks, failed("command", "sleep 600", "interrupted"))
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
		if err := check.ValidateSchema(json.RawMessage(schema)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", schema, err, want)
		}
	}
	k.must(check.ValidateSchema(json.RawMessage(`{"$schema": "http://json-schema.org/draft-07/schema#", "type": "array"}`)))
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
		checks, _ := check.Run(t.Context(), session, answer, tools.Env{}, nil)
		got := checks[0]
		if got.Passed && !json.Valid([]byte(check.JSONIn(answer))) || got.Passed != (got.Detail == "") {
			t.Errorf("got %+v", got)
		}
	})
}

func TestADeepSchemaIsRefused(t *testing.T) {
	nested := func(depth int) []byte {
		return []byte(strings.Repeat(`{"items":`, depth-1) + "{}" + strings.Repeat("}", depth-1))
	}
	if err := check.ValidateSchema(nested(100)); err != nil {
		t.Error(err)
	}
	if err := check.ValidateSchema(nested(2000)); err == nil || !strings.Contains(err.Error(), "more than 100 deep") {
		t.Errorf("got %v", err)
	}
}
