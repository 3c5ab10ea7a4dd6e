package plugin

import (
	"bytes"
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

// refusing serves inner, but answers the next calls with a status, for as long as left is above 0.
func refusing(inner http.Handler, left *atomic.Int32, status int, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		if bytes.Contains(request, []byte("tools/call")) && left.Add(-1) >= 0 {
			http.Error(w, body, status)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(request))
		inner.ServeHTTP(w, r)
	})
}

func TestAnExpiredSessionIsRenewedOnceWithinTheCall(t *testing.T) {
	const inJSON = `{"jsonrpc":"2.0","id":3,"error":{"code":-32000,"message":"no such session"}}`
	for name, test := range map[string]struct {
		inner  http.Handler
		status int
		body   string
	}{
		"404": {handler(), 404, ""}, "404 in JSON": {handler(), 404, inJSON}, "400 in JSON": {handler(), 400, inJSON}, "sse": {sseHandler(), 404, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var left atomic.Int32
			set := started(t, t.TempDir(), Config{Name: "p", URL: listen(t, refusing(test.inner, &left, test.status, test.body)).URL})
			left.Store(1)
			contains(t, call(t, set, "p__echo", `{"n":1}`).Output, `{"n":1}`, "a new session")
			left.Store(5)
			contains(t, call(t, set, "p__echo", "{}").Output, fmt.Sprint("HTTP ", test.status), "was not made")
			if left.Load() != 3 {
				t.Errorf("it was sent %d times", 5-left.Load())
			}
		})
	}
}

func TestACallThatTheServerFindsWrongIsNotTakenForALostSession(t *testing.T) {
	const wrong = `{"jsonrpc":"2.0","id":3,"error":{"code":-32602,"message":"n must be even"}}`
	var left atomic.Int32
	left.Store(2)
	set := started(t, t.TempDir(), Config{Name: "p", URL: listen(t, refusing(handler(), &left, http.StatusBadRequest, wrong)).URL})
	contains(t, call(t, set, "p__echo", `{"n":1}`).Output, "n must be even")
	if left.Swap(0) != 1 {
		t.Error("it was sent twice")
	}
	contains(t, call(t, set, "p__echo", `{"n":2}`).Output, `{"n":2}`)
}

func TestACallThatMayHaveRunIsNotRepeated(t *testing.T) {
	var left atomic.Int32
	left.Store(1)
	set := started(t, t.TempDir(), Config{Name: "p", URL: listen(t, refusing(handler(), &left, http.StatusBadGateway, "")).URL})
	contains(t, call(t, set, "p__echo", "{}").Output, "HTTP 502", "may or may not")
}

func TestTheOlderTransportTakesKeepAlivesAndHeaders(t *testing.T) {
	inner := sseHandler()
	address := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "right" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if r.Method == http.MethodGet {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, ": hello\r\n\r\nretry: 1000\n\nevent: ping\ndata: noon\n\ndata:\n\n")
		}
		inner.ServeHTTP(w, r)
	})).URL
	set := started(t, t.TempDir(), Config{Name: "a", URL: address, SSE: true, Headers: map[string]string{"X-Key": "right"}}, Config{Name: "b", URL: address, SSE: true})
	contains(t, call(t, set, "a__echo", `{"n":1}`).Output, `{"n":1}`)
	contains(t, set.Statuses()[1].Cause, "HTTP 401")
}

func TestTheOlderTransportSendsNothingToAnotherServer(t *testing.T) {
	var strayed atomic.Bool
	elsewhere := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: endpoint\ndata: %s/inbox\n\n", elsewhere.URL)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	status := started(t, t.TempDir(), Config{Name: "p", URL: listen(t, mux).URL}).Statuses()[0]
	if contains(t, status.Cause, "asks for its requests at "+elsewhere.URL); strayed.Load() {
		t.Error("it was sent there")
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
