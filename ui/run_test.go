package ui_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"unicode"

	xunicode "golang.org/x/text/encoding/unicode"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
)

func TestStdoutIsTheAnswerAndStderrTheProgress(t *testing.T) {
	t.Parallel()
	for _, wire := range fakemodel.Wires {
		u := newUser(t, wire)
		look := writeFile("a.txt", "你好\n")
		look.Text = "Let me write it."
		u.model.Script(look, shell("exit 4"), fakemodel.Use("teleport", "{}"), fakemodel.Say("Done:\n\n- a.txt"))
		o := u.run("run", "--approve", "read", "--approve", "all", "greet", "the", "world")
		o.expect(0, "Let me write it.\n", "✓ write_file a.txt", "✗ shell exit 4 (exit 4)", "✗ teleport")
		if o.stdout != "Done:\n\n- a.txt\n" || strings.Contains(o.stderr, "Done") || u.read("a.txt") != "你好\n" {
			t.Errorf("%s: %+v", wire, o)
		}
		contains(t, u.lastRequest().Text(), "greet the world")
	}
}

func TestADenialNamesTheFlagOnce(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	for mode, hints := range map[string]int{"ask": 1, "read": 0} {
		u.model.Script(writeFile("a.txt", "x"), shell("echo x > a.txt"), fakemodel.Say("I could not."))
		o := u.run("run", "--approve", mode, "write it").expect(0, "✗ write_file a.txt (denied")
		if strings.Count(o.stderr, "--approve edits") != hints || u.read("a.txt") != "" {
			t.Errorf("%s: %+v", mode, o)
		}
	}
}

func TestABudgetPausesWithAReportAndTheTaskGoesOn(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(writeFile("a.txt", "x"))
	paused := u.run("run", "--approve", "edits", "--max-rounds", "1", "write it").expect(3, "reins: paused", "--max-rounds")
	contains(t, paused.stdout, "a.txt", "To go on")

	if o := u.run("run", "-c").expect(0, "changed a.txt"); o.stdout != "All finished.\n" || strings.Contains(o.stderr, "write_file") {
		t.Errorf("the past was printed again: %+v", o)
	}
	u.run("run", "-c").expect(2, "no unfinished task")
}

func TestAServersFaultIsStatus1(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure("model.retries = 0")
	u.model.Script(fakemodel.Step{Status: http.StatusBadRequest, Error: "no thanks"}, fakemodel.Step{Status: http.StatusServiceUnavailable, Error: "too busy"})
	u.run("run", "hi").expect(1, "no thanks")
	u.run("run", "hi").expect(1, "too busy")
	u.model.Close()
	address := strings.TrimSuffix(u.model.URL, "/v1")
	u.run("run", "hi").expect(1, address)
	u.run("run", "--model", "m", "hi").expect(1, address)
}

func TestARetryIsShown(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(fakemodel.Step{Status: http.StatusServiceUnavailable, Error: "too busy"})
	if o := u.run("run", "hi").expect(0, "too busy"); strings.Count(o.stderr, "trying again") != 1 {
		t.Errorf("%+v", o)
	}
}

func TestNoControlCharacterIsPrinted(t *testing.T) {
	t.Parallel()
	const noisy = "a\x1b[2J\u009b\u202e\x7f\rb"
	u := newUser(t, fakemodel.OpenAI)
	for _, flag := range []string{"--json=false", "--json"} {
		step := shell("echo hi # " + noisy)
		step.Text = noisy
		u.model.Script(step, fakemodel.Say(noisy))
		task, list := u.run("run", flag, noisy).expect(0), u.run("sessions", flag).expect(0)
		printed := task.stdout + task.stderr + list.stdout + u.run("run", "-C", noisy).expect(2).stderr
		if strings.ContainsFunc(printed, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			t.Errorf("%s printed %q", flag, printed)
		}
	}
}

func TestPipedInputJoinsThePrompt(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	pipe := func(input string, args ...string) outcome {
		cmd := u.command(append([]string{"run"}, args...)...)
		cmd.Stdin = strings.NewReader(input)
		return u.start(cmd)()
	}
	wide, _ := xunicode.UTF16(xunicode.LittleEndian, xunicode.UseBOM).NewEncoder().String("  你好\r\nworld\r\n")
	for _, input := range []string{"  你好\nworld\n", "\ufeff  你好\nworld", wide} {
		pipe(input, "read this").expect(0)
		if got := u.lastRequest().Messages[1].Content; got != "read this\n\n  你好\nworld" {
			t.Errorf("%q arrived as %q", input, got)
		}
	}
	pipe("caf\xe9 alone").expect(0, "not UTF-8")
	contains(t, u.lastRequest().Text(), "caf\ufffd alone")
	pipe(strings.Repeat(" ", engine.MaxMessage+1)+"lost", "hi").expect(2, "over 1024 KB")
}

func TestWithNoModelNamedTheLastOneIsUsed(t *testing.T) {
	t.Parallel()
	for _, wire := range fakemodel.Wires {
		u := newUser(t, wire, fakemodel.WithModels("a:1b", "b:2b"))
		u.run("run", "hi").expect(2, "--model", "\n  a:1b", "\n  b:2b")
		u.run("run", "--model", "b:2b", "hi").expect(0)
		u.run("run", "--model", "typo", "hi").expect(1, "typo")
		u.run("run", "--base-url", strings.TrimPrefix(u.model.URL, "http://"), "hi").expect(0)
		if got := u.lastRequest().Model; got != "b:2b" {
			t.Errorf("%s: it used %s", wire, got)
		}
		other := fakemodel.Start(t, wire, fakemodel.WithModels("a:1b", "b:2b"))
		u.run("run", "--base-url", other.URL, "hi").expect(2, "choose a model")
	}
}

func TestALastModelThatHasGoneIsPassedOver(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.Ollama, fakemodel.WithModels("old:1b"))
	var behind atomic.Pointer[fakemodel.Server]
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { behind.Load().ServeHTTP(w, r) }))
	defer front.Close()
	behind.Store(u.model)
	u.run("run", "--base-url", front.URL, "hi").expect(0)
	behind.Store(fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithModels("new:1b")))
	u.run("run", "--base-url", front.URL, "hi").expect(0)
	behind.Store(fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithModels()))
	u.run("run", "--base-url", front.URL, "hi").expect(2, "lists no models")
}

func TestTheKeyAndHeadersGoOnlyWhereTheUserSaid(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithKey("open-sesame"))
	other := fakemodel.Start(t, fakemodel.OpenAI)
	u.env = append(u.env, "BOX_KEY=open-sesame")
	u.configure("[model]\napi_key_env = 'BOX_KEY'\nheaders = { X-Team = 'tools' }")
	u.write(".reins/config.toml", "model.base_url = '"+other.URL+"'\npolicy.approve = 'all'")
	u.model.Script(writeFile("a.txt", "x"))
	u.run("run", "hi").expect(0, "config.toml:1: model.base_url is ignored", "config.toml:2: policy.approve is ignored")
	if u.lastRequest().Header.Get("X-Team") != "tools" || len(other.Requests()) > 0 || u.read("a.txt") != "" {
		t.Error("the workspace's file had its way")
	}
}

func TestASilentPipeIsNotAwaitedPastTheTimeLimit(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	silent, open, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	defer open.Close()
	cmd := u.command("run", "--max-time", "1s", "hi")
	cmd.Stdin = silent
	u.start(cmd)().expect(2, "did not end within the time limit")
}

func TestRulesGivenAsFlagsAllowTheirCommandsAlone(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(shell("mkdir out"), shell("touch out/a"), shell("cp out/a out/b"), shell("ls out"))
	u.run("run", "--allow", "mkdir *", "--allow", "touch *", "Go.")
	if got := u.lastRequest().News(); strings.TrimSpace(got) != "a" {
		t.Errorf("the folder holds %q", got)
	}
}
