package builtin_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agent/reins/tools"
)

// serve returns the address of a server, and its count of requests.
func serve(t *testing.T, handle http.HandlerFunc) (string, *atomic.Int32) {
	var count atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count.Add(1)
		handle(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, &count
}

func serving(t *testing.T, kind, body string) string {
	address, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", kind)
		_, _ = io.WriteString(w, body)
	})
	return address
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s %s", r.Method, r.Header.Get("Content-Type"), body)
}

func TestAFetchShowsAllThatItWillSendBeforeItSendsIt(t *testing.T) {
	w := newWorkspace(t)
	address, requests := serve(t, echo)
	action := w.mustPrepare("fetch", args{"url": address + "/a?q=b c", "method": "post", "body": `{"a":1}`})
	if action.Effect != tools.Risky || "http://"+action.Host != address || action.Subject != "POST "+address+"/a?q=b%20c\n"+`{"a":1}` || requests.Load() != 0 {
		t.Errorf("%+v after %d requests", action, requests.Load())
	}
	w.expect(action.Run(t.Context()), false, `POST application/json {"a":1}`)
	if host := w.mustPrepare("fetch", args{"url": "HTTPS://good.test@Other.test/"}).Host; host != "other.test:443" {
		t.Errorf("the host is %s", host)
	}
	for _, url := range []string{"file:///a.txt", "a.txt", "http://", "ftp" + address[4:], address + "/\r\nX: y"} {
		w.fails("fetch", args{"url": url}, "not an http")
	}
	w.fails("fetch", args{"url": address, "body": "x"}, "POST")
	w.fails("fetch", args{"url": address, "method": "CONNECT"}, "no method")
}

func TestRepliesComeAsText(t *testing.T) {
	w := newWorkspace(t)
	address := serving(t, "text/html", `<meta charset=gbk><script>run()</script><h1>`+gbkOrder+`</h1><a href="b">next</a><img src="data:image/png;base64,AAAA">
		<table><tr><th>k<th>v<tr><td>a<td>1</table>`)
	w.gives("fetch", args{"url": address + "/docs/a"}, "# 订单\n\n[next]("+address+"/docs/b)\n\n| k | v |\n|---|---|\n| a | 1 |")
	late := `{"a":"` + strings.Repeat("x", 1100) + `é"}`
	w.gives("fetch", args{"url": serving(t, "application/json", late)}, late)
	w.gives("fetch", args{"url": serving(t, "text/plain; charset=GBK", gbkOrder)}, "订单")
	w.gives("fetch", args{"url": serving(t, "text/plain", forms["UTF-16LE"]("a\né"))}, "a\né")
	w.succeeds("fetch", args{"url": serving(t, "text/plain", "")}, "200 OK, with no text")
	w.fails("fetch", args{"url": serving(t, "image/png", "\x89PNG\r\n\x1a\n\x00\x00")}, "binary (image/png, 10 bytes)")
}

func TestARedirectToAnotherHostIsAStepOfItsOwn(t *testing.T) {
	w := newWorkspace(t)
	other, reached := serve(t, echo)
	address, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.RawQuery)
		w.Header().Set("Location", map[string]string{"/": "/away?" + r.URL.RawQuery, "/away": other + "/end", "/file": "file:///a.txt"}[r.URL.Path])
		w.WriteHeader(status)
	})
	for status, want := range map[string]string{"307": "POST application/x-www-form-urlencoded a=1", "303": "GET  "} {
		reached.Store(0)
		result := w.call("fetch", args{"url": address + "/?" + status, "method": "POST", "body": "a=1"})
		w.expect(result, true, other+"/end")
		if next := result.Next; next == nil || next.Effect != tools.Risky || "http://"+next.Host != other || reached.Load() != 0 {
			t.Fatalf("%+v after %d requests", next, reached.Load())
		}
		w.expect(result.Next.Run(t.Context()), false, want)
	}
	w.fails("fetch", args{"url": address + "/file?302"}, "not an http")
}

func TestRedirectsAreCountedAcrossHosts(t *testing.T) {
	w := newWorkspace(t)
	bounce := func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+r.URL.RawQuery+"/?"+r.Host, http.StatusFound)
	}
	first, _ := serve(t, bounce)
	second, _ := serve(t, bounce)
	result := w.call("fetch", args{"url": first + "/?" + strings.TrimPrefix(second, "http://")})
	for hops := 0; result.Next != nil && hops < 10; hops++ {
		result = result.Next.Run(t.Context())
	}
	w.expect(result, true, "more than 10 times")
}

func TestOnlyAGetIsTriedAgain(t *testing.T) {
	drop := func(http.ResponseWriter) { panic(http.ErrAbortHandler) }
	status := func(code int) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) { http.Error(w, "sorry", code) }
	}
	for _, c := range []struct {
		method   string
		fault    func(http.ResponseWriter)
		requests int32
		want     string
	}{
		{"GET", drop, 2, "fine"}, {"GET", status(503), 2, "fine"}, {"GET", status(404), 1, "[HTTP 404 Not Found]\nsorry"},
		{"POST", drop, 1, "may have had its effect"}, {"PUT", status(503), 1, "503"}, {"DELETE", drop, 1, "not sent again"},
	} {
		var failed atomic.Bool
		address, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if failed.Swap(true) {
				fmt.Fprint(w, "fine")
			} else {
				c.fault(w)
			}
		})
		w := newWorkspace(t)
		w.expect(w.call("fetch", args{"url": address, "method": c.method}), c.want != "fine", c.want)
		if requests.Load() != c.requests {
			t.Errorf("%s %q: %d requests", c.method, c.want, requests.Load())
		}
	}
}

func TestAFetchHasLimits(t *testing.T) {
	w := newWorkspace(t)
	packed, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		defer packer.Close()
		_, _ = packer.Write(make([]byte, 11<<20))
	})
	w.fails("fetch", args{"url": packed}, "larger than 10 MB")
	silent, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	w.env.Timeout = 50 * time.Millisecond
	w.fails("fetch", args{"url": silent}, "timed out")
}

func TestALongReplyCanBePagedAndSearched(t *testing.T) {
	w := newWorkspace(t)
	w.env.Session = tools.NewSessionState(t.TempDir())
	defer w.env.Session.Close()
	body := `{"text":"` + strings.Repeat("好", 3000) + `","rows":[` + strings.Repeat(`{"a":1},`, 500) + `"last"]}`
	result := w.call("fetch", args{"url": serving(t, "application/json", body)})
	w.succeeds("search", args{"pattern": "last", "path": result.Kept}, result.Kept+":")
	var whole strings.Builder
	for part := result; ; {
		text, footer, _ := strings.Cut(part.Output, "\n[Lines")
		whole.WriteString(text)
		next := regexp.MustCompile(`offset (\d+)`).FindStringSubmatch(footer)
		if next == nil {
			break
		}
		offset, _ := strconv.Atoi(next[1])
		part = w.call("read_file", args{"path": result.Kept, "offset": offset})
	}
	if got := strings.Join(strings.Fields(whole.String()), ""); got != body || len(w.env.Seen) > 0 {
		t.Errorf("seen %v, and the pages hold %q", w.env.Seen, got)
	}
	if action := w.mustPrepare("read_file", args{"path": result.Kept}); action.Effect != tools.Read {
		t.Errorf("reading it would ask: %s", action.Why)
	}
}
