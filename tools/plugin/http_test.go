package plugin

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestHTTPFailuresAreNamed(t *testing.T) {
	var strayed atomic.Bool
	elsewhere := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	stopped := listen(t, handler())
	inner, mux := handler(), http.NewServeMux()
	mux.Handle("/moved", http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") })
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		inner.ServeHTTP(w, r)
	})
	base, key := listen(t, mux).URL, map[string]string{"Authorization": "Bearer right"}
	stopped.Close()
	set := started(t, t.TempDir(),
		Config{Name: "a", URL: base + "/mcp", Headers: key}, Config{Name: "b", URL: base + "/mcp"}, Config{Name: "c", URL: base},
		Config{Name: "d", URL: base + "/moved", Headers: key}, Config{Name: "e", URL: base + "/page"},
		Config{Name: "f", URL: stopped.URL + "?key=in-the-url"})
	for i, want := range []string{"ready", "HTTP 401", "ends in /mcp", "redirects to " + elsewhere.URL, "text/html", "cannot be reached at 127.0.0.1"} {
		contains(t, fmt.Sprint(set.Statuses()[i]), want)
	}
	if all := fmt.Sprint(set.Statuses()); strayed.Load() || strings.Contains(all, "in-the-url") {
		t.Errorf("a key went astray: %s", all)
	}
}

func TestAForgottenSessionIsOpenedAgain(t *testing.T) {
	var current atomic.Value
	current.Store(handler())
	server := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().(http.Handler).ServeHTTP(w, r) }))
	set := started(t, t.TempDir(), Config{Name: "p", URL: server.URL})
	current.Store(handler())
	contains(t, call(t, set, "p__echo", "{}").Output, "HTTP 404", "starts the plugin again")
	if result := call(t, set, "p__echo", "{}"); result.Failed {
		t.Errorf("%+v", result)
	}
}

func TestAServerWithoutTheHandshakeWorks(t *testing.T) {
	server := newServer()
	inner := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	address := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") > lastHandshakeVersion {
			inner.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"error":{"code":%d,"message":"too old"}}`, mcp.CodeUnsupportedProtocolVersion)
	})).URL
	contains(t, call(t, started(t, t.TempDir(), Config{Name: "p", URL: address}), "p__echo", `{"n":1}`).Output, `{"n":1}`)
}
