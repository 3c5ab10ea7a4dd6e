package plugin

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agent/reins/tools/internal/jsonutil"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools"
)

func handler() http.Handler {
	server := newServer()
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func sseHandler() http.Handler {
	server := newServer()
	return mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func listen(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func overEach(t *testing.T, test func(*testing.T, *Set)) {
	t.Run("stdio", func(t *testing.T) { test(t, started(t, t.TempDir(), self("p", "serve"))) })
	t.Run("http", func(t *testing.T) { test(t, started(t, t.TempDir(), Config{Name: "p", URL: listen(t, handler()).URL})) })
	t.Run("sse", func(t *testing.T) {
		test(t, started(t, t.TempDir(), Config{Name: "p", URL: listen(t, sseHandler()).URL}))
	})
}

// marks gives the arguments for a tool that leaves marks, and a way to read them.
func marks(t *testing.T) (arguments string, read func() string) {
	file := filepath.Join(t.TempDir(), "marks")
	return jsonutil.Encode(map[string]string{"file": file}), func() string {
		content, _ := os.ReadFile(file)
		return string(content)
	}
}

func TestListsEveryPageAndFollowsChanges(t *testing.T) {
	overEach(t, func(t *testing.T, set *Set) {
		status := set.Statuses()[0]
		if got := strings.Join(status.Tools, " "); status.State != Ready || got != "p__answer p__die p__echo p__grow p__spawn p__wait p__world" {
			t.Fatalf("%+v", status)
		}
		if status.Instructions != "Name the tenant." {
			t.Errorf("its instructions are %q", status.Instructions)
		}
		contains(t, fmt.Sprint(status.Notes), `"far", that is left out`)
		if length := len(set.Tools()[0].Description); length > maxDescriptionLength {
			t.Errorf("a description has %d bytes", length)
		}
		call(t, set, "p__grow", "{}")
		eventually(t, "the new tool is listed", func() bool { return slices.Contains(set.Statuses()[0].Tools, "p__new_tool") })
		contains(t, call(t, set, "p__new_tool", `{"a":1}`).Output, `{"a":1}`)
	})
}

func TestACallIsValidatedWholeAndShownWhole(t *testing.T) {
	overEach(t, func(t *testing.T, set *Set) {
		_, err := tools.NewRegistry(set.Tools()).Prepare(t.Context(), tools.Env{}, "p__echo", `{"n":0}`)
		if !errors.Is(err, tools.ErrInvalidCall) {
			t.Fatal(err)
		}
		contains(t, err.Error(), `"n": minimum: got 0, want 1`, "p__echo")
		arguments := `{"n":12345678901234567890,"text":"a < b` + strings.Repeat(" and so on", 500) + `"}`
		action := prepare(t, set, "p__echo", arguments)
		if action.Subject != arguments || action.Effect != tools.Risky {
			t.Errorf("%+v", action)
		}
		contains(t, action.Run(t.Context()).Output, "12345678901234567890")
	})
}

func TestResults(t *testing.T) {
	overEach(t, func(t *testing.T, set *Set) {
		for _, test := range []struct {
			with, want string
			failed     bool
		}{
			{`{"content":[]}`, "Done, with no output.", false},
			{`{"isError":true,"content":[{"type":"text","text":"no such row"}]}`, "no such row", true},
			{`{"isError":true}`, "The tool failed, and gave no reason.", true},
			{`null`, `The plugin p failed at calling "tools/call": out of order`, true},
			{`{"structuredContent":{"a":1}}`, `{"a":1}`, false},
			{`{"structuredContent":{"a":1},"content":[{"type":"text","text":"{ \"a\": 1 }"}]}`, `{ "a": 1 }`, false},
			{`{"structuredContent":{"result":"hi"},"content":[{"type":"text","text":"hi"}]}`, "hi", false},
			{`{"structuredContent":{"a":1},"content":[{"type":"text","text":"Found."}]}`, "Found.\n{\"a\":1}", false},
			{`{"content":[{"type":"image","mimeType":"image/png","data":"AAAA"}]}`, "[An image (image/png, 3 bytes), which cannot be shown: it is not a PNG, JPEG, GIF or WebP image; save it as one.]", false},
			{`{"content":[{"type":"resource_link","uri":"db://a","name":"rows"}]}`, "[A link to db://a rows]", false},
			{`{"content":[{"type":"resource","resource":{"uri":"db://a","text":"one"}}]}`, "[The resource db://a]\none", false},
		} {
			if got := call(t, set, "p__answer", `{"with":`+test.with+`}`); got.Output != test.want || got.Failed != test.failed {
				t.Errorf("%s gave %+v", test.with, got)
			}
		}
		if got := call(t, set, "p__echo", `{"a":"`+strings.Repeat("é", 100_000)+`"}`).Output; len(got) > 8000 || !strings.Contains(got, "bytes cut") {
			t.Errorf("a long result has %d bytes", len(got))
		}
		if status := set.Statuses()[0]; status.State != Ready {
			t.Errorf("%+v", status)
		}
	})
}

func TestCancellingReachesTheServerAndSparesIt(t *testing.T) {
	overEach(t, func(t *testing.T, set *Set) {
		arguments, read := marks(t)
		action, done := prepare(t, set, "p__wait", arguments), make(chan tools.Result)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { done <- action.Run(ctx) }()
		eventually(t, "the call began", func() bool { return read() != "" })
		cancel()
		if result := <-done; !result.Failed || result.Note != "cancelled" {
			t.Errorf("%+v", result)
		}
		eventually(t, "the server heard", func() bool { return read() == "began\ncancelled\n" })
		if status := set.Statuses()[0]; status.State != Ready {
			t.Errorf("%+v", status)
		}
	})
}

func TestConfigChoosesTools(t *testing.T) {
	config := self("p", "serve")
	config.Enabled = []string{"echo", "p__grow", "ecko"}
	set := started(t, t.TempDir(), config)
	contains(t, fmt.Sprint(set.Statuses()[0]), "[p__echo p__grow]", `has no tool "ecko"`)
}

func TestAPluginHasAWorldOfItsOwn(t *testing.T) {
	t.Setenv("REINS_API_KEY", "sk-model-key")
	workspace := filepath.Join(t.TempDir(), "my work")
	if err := os.MkdirAll(filepath.Join(workspace, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	config := self("p", "serve")
	config.Dir, config.Env["HOME"] = "sub", "/elsewhere"
	world := call(t, started(t, workspace, config), "p__world", "{}").Output
	contains(t, world, filepath.Join("my work", "sub")+"\n", "root file:///", "/my%20work\n", "HOME=/elsewhere", "PATH=")
	if strings.Contains(world, "sk-model-key") {
		t.Error("it got the key")
	}
}

func TestFailuresAtStartAreNamedAndTheOthersCarryOn(t *testing.T) {
	t.Parallel()
	exits, lost := self("exits", "exit"), self("lost", "serve")
	exits.Env["API_TOKEN"], lost.Dir = "tok-123456789", "nowhere"
	set := started(t, t.TempDir(), exits, lost, self("floods", "flood"), self("chatty", "junk"),
		Config{Name: "absent", Command: "no-such-program -y"}, Config{Name: "empty"})
	for i, want := range [][]string{
		{"failed", "exited with status 3", "bad token [hidden]"},
		{"failed", "no folder", "nowhere"},
		{"failed", "over 16 MB"},
		{"ready", `printed "Server listening!" on stdout`},
		{"failed", `no program "no-such-program -y"`, "in args"},
		{"failed", "neither a command nor a url"},
	} {
		status := set.Statuses()[i]
		contains(t, fmt.Sprint(status), want...)
		if len(status.Stderr) > maxStderr || (status.Fix != "") != (status.State == Failed) {
			t.Errorf("%+v", status)
		}
	}
	contains(t, call(t, set, "chatty__echo", `{"n":1}`).Output, `{"n":1}`)
}

func TestAHangAtStartHoldsUpNothingElse(t *testing.T) {
	hasty := self("hasty", "hang")
	hasty.Timeout = 50 * time.Millisecond
	set := Start(t.TempDir(), []Config{self("slow", "hang"), hasty, self("good", "serve")}, nil)
	defer set.Close()
	eventually(t, "the others settle", func() bool {
		all := set.Statuses()
		return all[0].Stderr == "waiting for a login" && all[1].Cause == "did not start within 50ms" && all[2].State == Ready
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := set.Wait(ctx); err == nil || set.Statuses()[0].State != Starting {
		t.Errorf("%v, %+v", err, set.Statuses()[0])
	}
}

func TestADeathIsNamedAndTheNextCallRestarts(t *testing.T) {
	set := started(t, t.TempDir(), self("p", "serve"))
	before := set.Statuses()[0].Tools
	arguments, read := marks(t)
	contains(t, call(t, set, "p__die", arguments).Output, "The plugin p exited with status 7.", "out of memory")
	if status := set.Statuses()[0]; status.State != Failed || !slices.Equal(status.Tools, before) {
		t.Errorf("%+v", status)
	}
	if result := call(t, set, "p__echo", "{}"); result.Failed || read() != "called\n" {
		t.Errorf("%+v, after %q", result, read())
	}
}

func TestATimeoutCancelsTheCallAndSparesTheServer(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]Config{"stdio": self("p", "serve"), "http": {URL: listen(t, handler()).URL}, "sse": {URL: listen(t, sseHandler()).URL}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config.Name, config.Timeout = "p", 2*time.Second
			set := started(t, t.TempDir(), config)
			first := set.plugins[0].latest()
			arguments, read := marks(t)
			for range 2 {
				contains(t, call(t, set, "p__wait", arguments).Output, `did not answer a call of "wait" within 2s, so the call was cancelled`)
			}
			eventually(t, "the server heard", func() bool { return strings.Count(read(), "cancelled") == 2 })
			if result := call(t, set, "p__echo", "{}"); result.Failed || set.plugins[0].latest() != first {
				t.Errorf("it was started again: %+v", result)
			}
		})
	}
}

func TestPicturesAreKeptWithinLimits(t *testing.T) {
	const gif = "GIF89a and its pixels"
	set, data := started(t, t.TempDir(), self("p", "serve")), base64.StdEncoding.EncodeToString([]byte(gif))
	mislabelled := `{"type":"image","mimeType":"image/png","data":"` + data + `"},`
	result := call(t, set, "p__answer", `{"with":{"isError":true,"content":[{"type":"resource","resource":{"uri":"db://a","mimeType":"image/gif","blob":"`+data+`"}},`+
		strings.Repeat(mislabelled, maxPictures)+`{"type":"text","text":"The end."}]}}`)
	contains(t, result.Output, "[The resource db://a (image/gif, 21 bytes).]\n[An image (image/gif, 21 bytes).]", "a result may have 8; ask for fewer.]\nThe end.")
	if len(result.Pictures) != maxPictures || result.Pictures[1].Type != "image/gif" || string(result.Pictures[1].Data) != gif {
		t.Errorf("%+v", result)
	}
}

func TestACopyOfAPictureStaysOutOfTheText(t *testing.T) {
	set, data := started(t, t.TempDir(), self("p", "serve")), base64.StdEncoding.EncodeToString([]byte("GIF89a"))
	content := `[{"type":"image","mimeType":"image/gif","data":"` + data + `"}]`
	for structured, want := range map[string]string{`{"content":` + content + `}`: "", `{"a":1,"b":"` + data + `"}`: "\n" + `{"a":1,"b":"[the image]"}`} {
		if got := call(t, set, "p__answer", `{"with":{"content":`+content+`,"structuredContent":`+structured+`}}`).Output; got != "[An image (image/gif, 6 bytes).]"+want {
			t.Errorf("%s gave %s", structured, got)
		}
	}
}

func TestEndlessPagesEnd(t *testing.T) {
	for name, next := range map[string]func(cursor string) string{
		"the same cursor":  func(string) string { return "a" },
		"a ring":           func(cursor string) string { return map[string]string{"": "a", "a": "b", "b": "a"}[cursor] },
		"ever new cursors": func(cursor string) string { return cursor + "a" },
	} {
		server := newServer()
		server.AddReceivingMiddleware(func(inner mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
				list, ok := request.(*mcp.ListToolsRequest)
				if !ok {
					return inner(ctx, method, request)
				}
				page := &mcp.ListToolsResult{NextCursor: next(list.Params.Cursor), Tools: []*mcp.Tool{}}
				if list.Params.Cursor != "" { // the first page is empty
					page.Tools = []*mcp.Tool{{Name: "only"}}
				}
				return page, nil
			}
		})
		address := listen(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)).URL
		if status := started(t, t.TempDir(), Config{Name: "p", URL: address}).Statuses()[0]; status.State != Ready || len(status.Tools) != 1 {
			t.Errorf("%s: %+v", name, status)
		}
	}
}

func TestAPluginGetsProxiesAndCertificatesButNoKeys(t *testing.T) {
	const proxy = "http://ada:hunter2@127.0.0.1:1"
	for name, value := range map[string]string{"https_proxy": proxy, "NODE_EXTRA_CA_CERTS": "/ca.pem", "no_proxy": "users", "PROXY_API_KEY": "private"} {
		t.Setenv(name, value)
	}
	config := self("p", "serve")
	config.Env["NO_PROXY"] = "own"
	world := call(t, started(t, t.TempDir(), config), "p__world", "{}").Output
	contains(t, world, "https_proxy="+proxy, "NODE_EXTRA_CA_CERTS=/ca.pem", "NO_PROXY=own")
	if strings.Contains(world, "no_proxy=users") || strings.Contains(world, "PROXY_API_KEY") {
		t.Error("it got a variable that is not for it")
	}
	contains(t, config.mask("cannot reach "+proxy), "ada:xxxxx@")
}

func TestAPluginHasTimeToSaveButCannotHoldUpTheExit(t *testing.T) {
	t.Parallel()
	workspace := t.TempDir()
	started(t, workspace, self("saves", "save"), self("lingers", "linger")).Close()
	if _, err := os.Stat(filepath.Join(workspace, "saved")); err != nil {
		t.Error(err)
	}
}
