package setup

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestNothingIsAskedWhenTheModelIsSettled(t *testing.T) {
	for name, c := range map[string]struct {
		wire      fakemodel.Wire
		models    []string
		env, want string
	}{
		"named":         {fakemodel.Ollama, []string{"a", "b"}, "NAME=b", "b"},
		"unlisted":      {fakemodel.OpenAI, []string{"a", "b"}, "NAME=c", "c"},
		"last used":     {fakemodel.OpenAI, []string{"a", "b"}, "LAST=b", "b"},
		"the only left": {fakemodel.Ollama, []string{"a"}, "LAST=gone", "a"},
	} {
		t.Run(name, func(t *testing.T) {
			server := fakemodel.Start(t, c.wire, fakemodel.WithModels(c.models...))
			screen := newComputer(t, server.URL, c.env).start()
			wantModel(t, screen, c.want)
			screen.WaitFor("url=" + server.URL)
		})
	}
}

func TestAKnownModelDoesNotWaitForItsServer(t *testing.T) {
	for _, named := range []string{"NAME=", "NAME=b"} {
		t.Run(named, func(t *testing.T) {
			stuck := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
			t.Cleanup(stuck.Close)
			wantModel(t, newComputer(t, stuck.URL, named, "LAST=b", "HURRY=yes").start(), "b")
		})
	}
}

func TestPickingAmongHundredsOfModels(t *testing.T) {
	names := []string{"a\x1b]0;owned\a\nb"}
	for i := range 300 {
		names = append(names, fmt.Sprintf("maker/model-%03d", i))
	}
	screen := newComputer(t, fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithModels(names...)).URL).start()
	screen.WaitFor("of 301")
	screen.WaitFor("Quit")
	screen.Press(termtest.PageDown, termtest.PageDown)
	screen.WaitFor("▸ maker/model-019")
	screen.Resize(30, 8)
	screen.Press(termtest.Down)
	screen.WaitFor("▸ maker/model-020")
	screen.Resize(80, 24)
	screen.Type("zzz")
	screen.WaitFor("nothing matches")
	screen.Press(termtest.Esc)
	screen.Type("MODEL 25")
	screen.WaitFor("▸ maker/model-025")
	screen.Press(termtest.Down, termtest.Enter)
	wantModel(t, screen, "maker/model-125")
	if strings.Contains(screen.Output(), "owned") {
		t.Error("a model's name reached the terminal as an escape sequence")
	}
}

func TestASlowServerIsSaidToBeLookedFor(t *testing.T) {
	fake, release := fakemodel.Start(t, fakemodel.Ollama), make(chan struct{})
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
			fake.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(slow.Close)
	screen := newComputer(t, slow.URL).start()
	screen.WaitFor("Looking for " + slow.URL)
	close(release)
	wantModel(t, screen, "m")
}

func TestAnotherServerAfterMistakes(t *testing.T) {
	locked, open := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithKey("secret")), fakemodel.Start(t, fakemodel.OpenAI)
	screen := newComputer(t, unusedAddress(t), "NAME=meant-for-the-first").start()
	screen.WaitFor("cannot be used")
	choose(screen, "Use another server")
	screen.WaitFor("Where is the server?")
	screen.Type(locked.URL)
	screen.Press(termtest.Enter)
	screen.WaitFor("MY_KEY")
	screen.Press(termtest.Esc)
	screen.WaitFor("› " + locked.URL)
	screen.Press(termtest.Ctrl('u'))
	screen.Paste(open.URL + "\r\n")
	screen.WaitFor("› " + open.URL)
	screen.Press(termtest.Enter)
	wantModel(t, screen, "m")
	screen.WaitFor("url=" + open.URL)
}

func TestSecretsInTheAddressAreNotShown(t *testing.T) {
	server := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithModels("a", "b"))
	screen := newComputer(t, strings.Replace(server.URL, "//", "//me:hunter2@", 1)+"?key=hunter2").start()
	screen.WaitFor("On " + server.URL)
	if strings.Contains(screen.Output(), "hunter2") {
		t.Errorf("the secret shows:\n%s", screen.Screen())
	}
}

func TestNamingAModelWhenNoneIsListed(t *testing.T) {
	screen := newComputer(t, fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithModels()).URL).start()
	choose(screen, "Type a model's name")
	screen.Type("模型")
	screen.Press(termtest.Enter)
	wantModel(t, screen, "模型")
}

func TestLeaving(t *testing.T) {
	c := newComputer(t, unusedAddress(t), "NAME=m")
	screen := c.start()
	choose(screen, "Go on without a model")
	wantModel(t, screen, "")

	screen = c.start()
	choose(screen, "Quit")
	screen.WaitFor(ErrQuit.Error())

	screen = c.start()
	screen.WaitFor("Quit")
	screen.Press(termtest.Ctrl('c'))
	screen.WaitFor(ErrQuit.Error())
}
