package builtin_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

type args map[string]any

// workspace calls tools as the gate does, in a folder beside another named "outside".
type workspace struct {
	testing.TB
	env      tools.Env
	registry *tools.Registry
	shown    []tools.Shown
}

func newWorkspace(t testing.TB) *workspace {
	base, err := filepath.EvalSymlinks(t.TempDir())
	w := &workspace{TB: t, registry: tools.NewRegistry(builtin.Tools()), env: tools.Env{
		Workspace: filepath.Join(base, "work"),
		Environ:   []string{"PATH=" + os.Getenv("PATH")},
		MaxOutput: 2000,
		Seen:      map[string]string{},
	}}
	w.must(err)
	w.must(os.Mkdir(w.path("."), 0o755))
	w.must(os.Mkdir(w.path("../outside"), 0o755))
	return w
}

// newModelsWorkspace makes its calls as a model, which may replace only what it has seen.
func newModelsWorkspace(t testing.TB) *workspace {
	w := newWorkspace(t)
	w.env.Shown = func() []tools.Shown { return w.shown }
	return w
}

func (w *workspace) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) path(name string) string { return filepath.Join(w.env.Workspace, name) }

func (w *workspace) put(name, content string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w *workspace) link(name, target string) {
	w.Helper()
	w.must(os.Symlink(target, w.path(name)))
}

func (w *workspace) holds(name, want string) {
	w.Helper()
	if got, err := os.ReadFile(w.path(name)); err != nil || string(got) != want {
		w.Errorf("%s holds %.200q (%v), want %.200q", name, got, err, want)
	}
}

func (w *workspace) lacks(name string) {
	w.Helper()
	if _, err := os.Lstat(w.path(name)); err == nil {
		w.Errorf("%s exists", name)
	}
}

func (w *workspace) prepare(tool string, arguments args) (tools.Action, error) {
	encoded, err := json.Marshal(arguments)
	w.must(err)
	return w.registry.Prepare(w.Context(), w.env, tool, string(encoded))
}

func (w *workspace) mustPrepare(tool string, arguments args) tools.Action {
	w.Helper()
	action, err := w.prepare(tool, arguments)
	w.must(err)
	return action
}

// call prepares and runs, and holds the result to the contract. A refusal comes back as a failed result.
func (w *workspace) call(tool string, arguments args) tools.Result {
	w.Helper()
	action, err := w.prepare(tool, arguments)
	if err != nil {
		return tools.Refused(err)
	}
	result := action.Run(w.Context())
	if result.Output == "" || result.Note == "" || !utf8.ValidString(result.Output) || len(result.Output) > w.env.MaxOutput {
		w.Errorf("%s broke the contract, with %d bytes: %+v", tool, len(result.Output), result)
	}
	maps.Copy(w.env.Seen, result.Seen)
	if result.Shown != nil {
		w.shown = append(w.shown, *result.Shown)
	}
	return result
}

// succeeds and fails require an output that holds each of the given texts.
func (w *workspace) succeeds(tool string, arguments args, want ...string) string {
	w.Helper()
	return w.expect(w.call(tool, arguments), false, want...)
}

func (w *workspace) fails(tool string, arguments args, want ...string) {
	w.Helper()
	w.expect(w.call(tool, arguments), true, want...)
}

func (w *workspace) expect(result tools.Result, failed bool, want ...string) string {
	w.Helper()
	if result.Failed != failed {
		w.Errorf("Failed is %v: %s", result.Failed, result.Output)
	}
	for _, text := range want {
		if !strings.Contains(result.Output, text) {
			w.Errorf("no %q in:\n%s", text, result.Output)
		}
	}
	return result.Output
}

func (w *workspace) gives(tool string, arguments args, want string) {
	w.Helper()
	if got := w.succeeds(tool, arguments); got != want {
		w.Errorf("%s %v gave:\n%s\nwant:\n%s", tool, arguments, got, want)
	}
}

func numbered(lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "line %d\n", i+1)
	}
	return text.String()
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func wide(text string, first, second int) string {
	var saved []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		saved = append(saved, byte(unit>>first), byte(unit>>second))
	}
	return string(saved)
}

// forms are the ways in which people save the same text.
var forms = map[string]func(string) string{
	"plain":    func(text string) string { return text },
	"CRLF":     crlf,
	"BOM":      func(text string) string { return "\uFEFF" + text },
	"UTF-16LE": func(text string) string { return wide(crlf(text), 0, 8) },
	"UTF-16BE": func(text string) string { return wide(text, 8, 0) },
}

const gbkOrder = "\xb6\xa9\xb5\xa5" // 订单
