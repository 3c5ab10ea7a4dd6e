package engine_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

// rig is an engine with a scripted model, a workspace and one session.
type rig struct {
	*testing.T
	server    *fakemodel.Server
	config    engine.Config
	workspace string
	engine    engine.Client
	session   engine.Session
	cursor    engine.Cursor
	events    []journal.Event
	latest    engine.Update
}

func testConfig(t testing.TB, model engine.ModelConfig) engine.Config {
	return engine.Config{
		DataDir: t.TempDir(), Model: model, Approve: engine.ApproveAll, ToolTimeout: time.Minute, Guards: engine.DefaultGuards(),
		Budget: journal.Budget{Rounds: 50, Tokens: 500_000, Calls: 200, Time: time.Hour},
	}
}

func newRig(t *testing.T, wire fakemodel.Wire, tweaks ...func(*engine.Config)) *rig {
	t.Parallel()
	server := fakemodel.Start(t, wire)
	r := &rig{T: t, server: server, workspace: t.TempDir(), config: testConfig(t, engine.ModelConfig{BaseURL: server.URL, Name: "m"})}
	for _, tweak := range tweaks {
		tweak(&r.config)
	}
	r.start()
	r.watch(r.engine.NewSession(r.workspace))
	return r
}

func approving(mode engine.ApprovalMode) func(*engine.Config) {
	return func(c *engine.Config) { c.Approve = mode }
}

func (r *rig) start() {
	e, err := host.New(r.config)
	r.must(err)
	r.engine = e
	r.Cleanup(func() { r.must(e.Close()) })
}

func (r *rig) watch(session engine.Session, err error) {
	r.must(err)
	r.session, r.cursor, r.events = session, session.Watch(), nil
	r.until(func() bool { return true })
}

// elsewhere opens the session in a second engine on the same store, as another terminal would.
func (r *rig) elsewhere() *rig {
	other := *r
	other.start()
	other.watch(other.engine.Open(r.session.ID()))
	return &other
}

// beside starts another session in the same engine.
func (r *rig) beside() *rig {
	other := *r
	other.watch(r.engine.NewSession(r.workspace))
	return &other
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// until takes updates, one at the least, until done.
func (r *rig) until(done func() bool) {
	r.Helper()
	patience := 5 * time.Minute // only a hang may take that long, however busy the machine
	if r.server == nil {        // a real model
		patience = 20 * time.Minute
	}
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	for {
		update, err := r.cursor.Next(ctx)
		if err != nil {
			r.Fatalf("%v, with the task at %+v", err, r.latest.Task)
		}
		r.latest, r.events = update, append(r.events, update.Events...)
		if done() {
			return
		}
	}
}

func (r *rig) send(text string) {
	r.Helper()
	r.must(r.session.Send(text))
}

func (r *rig) ends(want journal.State) {
	r.Helper()
	r.until(func() bool { return !r.latest.Running })
	if r.latest.Task.State != want {
		r.Fatalf("the task is %s, not %s: %s", r.latest.Task.State, want, last[journal.Moved](r).Detail)
	}
}

func (r *rig) run(text string, want journal.State) {
	r.Helper()
	r.send(text)
	r.ends(want)
}

// asked waits for a question, and returns its Seq.
func (r *rig) asked() int {
	r.Helper()
	r.until(func() bool {
		_, isAsked := r.events[len(r.events)-1].Body.(journal.Asked)
		return isAsked
	})
	return len(r.events)
}

func (r *rig) answer(question int, answer engine.Answer) {
	r.Helper()
	r.must(r.session.Answer(question, answer))
}

// lastRequest is the latest one that the model got.
func (r *rig) lastRequest() fakemodel.Request {
	requests := r.server.Requests()
	return requests[len(requests)-1]
}

func (r *rig) put(path, content string) {
	r.must(os.MkdirAll(filepath.Dir(filepath.Join(r.workspace, path)), 0o755))
	r.must(os.WriteFile(filepath.Join(r.workspace, path), []byte(content), 0o644))
}

// file returns a file's content, or "" if there is none.
func (r *rig) file(path string) string {
	content, _ := os.ReadFile(filepath.Join(r.workspace, path))
	return string(content)
}

func (r *rig) awaitFile(path string) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); r.file(path) == ""; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("%s never came", path)
		}
	}
}

func (r *rig) outcomes() string {
	var outcomes []string
	for _, result := range all[journal.Result](r) {
		outcomes = append(outcomes, string(result.Outcome))
	}
	return strings.Join(outcomes, " ")
}

func (r *rig) contains(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func equal[T comparable](r *rig, got, want T) {
	r.Helper()
	if got != want {
		r.Errorf("got %#v; want %#v", got, want)
	}
}

func all[B journal.Body](r *rig) (bodies []B) {
	for _, event := range r.events {
		if body, is := event.Body.(B); is {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

func last[B journal.Body](r *rig) B {
	bodies := all[B](r)
	return bodies[len(bodies)-1]
}

func use(tool string, arguments map[string]string) fakemodel.Step {
	encoded, _ := json.Marshal(arguments)
	return fakemodel.Use(tool, string(encoded))
}

func shell(command string) fakemodel.Step {
	return use("shell", map[string]string{"command": command})
}

func write(path, content string) fakemodel.Step {
	return use("write_file", map[string]string{"path": path, "content": content})
}

func read(path string) fakemodel.Step {
	return use("read_file", map[string]string{"path": path})
}

// together makes the steps' calls in one reply.
func together(steps ...fakemodel.Step) (reply fakemodel.Step) {
	for _, step := range steps {
		reply.Calls = append(reply.Calls, step.Calls...)
	}
	return reply
}

// hanging says its text and then never ends.
func hanging(text string) fakemodel.Step {
	return fakemodel.Step{Text: text, Hold: make(chan struct{})}
}

func onBothWires(t *testing.T, test func(*rig), tweaks ...func(*engine.Config)) {
	t.Parallel()
	for _, wire := range fakemodel.Wires {
		t.Run(string(wire), func(t *testing.T) { test(newRig(t, wire, tweaks...)) })
	}
}

func newGuidedRig(t *testing.T) *rig {
	return newRig(t, fakemodel.Ollama, inMode("guided"), func(c *engine.Config) { c.Unattended = true })
}

// offered names the tools that a request's schema allows.
func (r *rig) offered(request int) string {
	schema, _ := r.sent(request)
	var names []string
	for _, found := range regexp.MustCompile(`"name":\{"const":"(\w+)"`).FindAllStringSubmatch(schema, -1) {
		names = append(names, found[1])
	}
	return strings.Join(names, " ")
}
