package setup

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func serveWith(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func TestLocalServersAreOfferedAndGetNoKey(t *testing.T) {
	website := serveWith(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<h1>My site</h1>")) })
	locked := serveWith(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("X-Token") != "" {
			t.Error("a server that was not chosen got the key")
		}
		w.WriteHeader(http.StatusUnauthorized)
	})
	open := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithModels("a", "b"))
	screen := withoutOllama(t, "MY_KEY=for-another", "LOCAL="+strings.Join([]string{website, open.URL, locked}, " ")).start()
	screen.WaitFor("▸ Use Local 1")
	screen.WaitFor("2 models")
	screen.WaitFor("asks for a key")
	if strings.Contains(screen.Screen(), "Local 0") {
		t.Errorf("a website is offered:\n%s", screen.Screen())
	}
	choose(screen, "Use Local 1")
	screen.WaitFor("Choose a model")
	choose(screen, "b")
	wantModel(t, screen, "b")
	screen.WaitFor("url=" + open.URL)
}

func TestATypedAddressDoesNotGetAnotherServersKeyUnasked(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	typed := serveWith(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("X-Token") != "" {
			t.Error("it got the key")
		}
		fake.ServeHTTP(w, r)
	})
	screen := newComputer(t, unusedAddress(t), "MY_KEY=for-another").start()
	choose(screen, "Use another server")
	screen.WaitFor("Where is the server?")
	screen.Type(typed)
	screen.Press(termtest.Enter)
	wantModel(t, screen, "m")
}

func TestAHostedKeyIsHiddenProvedAndOnlyThenSaved(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithKey("right-key"))
	listing := fakemodel.Start(t, fakemodel.OpenAI)
	hosted := serveWith(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Authorization")+r.Header.Get("X-Token"), "for-another") {
			t.Error("the service got another server's key")
		}
		if r.Method == http.MethodGet { // it lists its models for any key
			listing.ServeHTTP(w, r)
		} else {
			fake.ServeHTTP(w, r)
		}
	})
	c := withoutOllama(t, "HOSTED="+hosted, "MY_KEY=for-another")
	screen := c.start()
	choose(screen, "Use a hosted service")
	choose(screen, "Acme")
	screen.WaitFor("the Acme console")
	screen.Type("wrong-key")
	screen.WaitFor("› •••••••••")
	screen.Press(termtest.Enter)
	screen.WaitFor("401")
	if c.read("saved") != "" {
		t.Error("a refused key was saved")
	}
	screen.Paste("right-key\n")
	screen.WaitFor("› •••••••••")
	screen.Press(termtest.Enter)
	wantModel(t, screen, "m")
	if got := c.read("saved"); got != hosted+" right-key" || len(fake.Requests()) != 1 {
		t.Errorf("it saved %q, after %d requests", got, len(fake.Requests()))
	}
	if strings.Contains(screen.Output(), "-key") {
		t.Error("a key was shown")
	}
}

func TestAConfiguredServerThatWantsAKeyTakesOne(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithKey("right-key"))
	c := newComputer(t, fake.URL, "NAME=m")
	screen := c.start()
	choose(screen, "Type a key")
	screen.WaitFor("What is your key")
	screen.Type("right-key")
	screen.Press(termtest.Enter)
	wantModel(t, screen, "m")
	if got := c.read("saved"); got != fake.URL+" right-key" {
		t.Errorf("it saved %q", got)
	}
}

func TestAServerThatIsLoadingShowsAClock(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	var loaded atomic.Bool
	screen := newComputer(t, serveWith(t, func(w http.ResponseWriter, r *http.Request) {
		if loaded.Load() {
			fake.ServeHTTP(w, r)
		} else {
			http.Error(w, `{"error":{"message":"Loading model"}}`, http.StatusServiceUnavailable)
		}
	})).start()
	screen.WaitFor("The server is loading its model · ")
	loaded.Store(true)
	wantModel(t, screen, "m")
}
