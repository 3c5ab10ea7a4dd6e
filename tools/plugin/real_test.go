//go:build realplugins

package plugin

import (
	"bufio"
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agent/reins/tools"
)

func installed(t *testing.T, server string) string {
	script := filepath.Join(os.Getenv("REINS_NODE_MODULES"), "@modelcontextprotocol", server, "dist", "index.js")
	if _, err := os.Stat(script); err != nil {
		t.Fatalf("set REINS_NODE_MODULES to a node_modules folder with @modelcontextprotocol/%s: %v", server, err)
	}
	return script
}

// onLoopback makes a server, which would listen on every interface, take PORT on loopback and print it. 0 is a free one.
const onLoopback = `const {Server} = require("net"), listen = Server.prototype.listen
Server.prototype.listen = function () { return listen.call(this, Number(process.env.PORT), "127.0.0.1", () => console.log("port " + this.address().port)) }`

func serveHTTP(t *testing.T, script, transport, port string) (address *url.URL, stop func()) {
	preload := filepath.Join(t.TempDir(), "loopback.cjs")
	if err := os.WriteFile(preload, []byte(onLoopback), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "node", "--require", preload, script, transport)
	cmd.Env = append(Config{}.environ(), "PORT="+port)
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(stop)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if port, ok := strings.CutPrefix(lines.Text(), "port "); ok {
			return &url.URL{Scheme: "http", Host: "127.0.0.1:" + port, Path: map[string]string{"streamableHttp": "/mcp", "sse": "/sse"}[transport]}, stop
		}
	}
	t.Fatal("the server did not listen")
	return nil, nil
}

func checkOffer(t *testing.T, set *Set) {
	if status := set.Statuses()[0]; status.State != Ready || status.Notes != nil {
		t.Fatalf("%+v", status)
	}
	size := 0
	for _, tool := range set.Tools() {
		checkFlat(t, string(tool.Schema))
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	t.Logf("%d tools in %d bytes", len(set.Tools()), size)
}

func TestRealEverything(t *testing.T) {
	script := installed(t, "server-everything")
	t.Run("stdio", func(t *testing.T) { tryEverything(t, Config{Name: "e", Command: "node", Args: []string{script}}) })
	for _, transport := range []string{"streamableHttp", "sse"} {
		t.Run(transport, func(t *testing.T) {
			address, stop := serveHTTP(t, script, transport, "0")
			set := tryEverything(t, Config{Name: "e", URL: address.String()})
			stop()
			serveHTTP(t, script, transport, address.Port()) // which knows no session
			contains(t, call(t, set, "e__echo", `{"message":"again"}`).Output, "Echo: again")
			set.Close()
		})
	}
}

func tryEverything(t *testing.T, config Config) *Set {
	workspace := t.TempDir()
	config.Timeout = 10 * time.Second
	set := started(t, workspace, config)
	eventually(t, "the tool for roots is listed", func() bool { return slices.Contains(set.Statuses()[0].Tools, "e__get-roots-list") })
	checkOffer(t, set)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	contains(t, prepare(t, set, "e__trigger-long-running-operation", `{"duration":30}`).Run(ctx).Note, "cancelled")
	first := set.plugins[0].latest()
	contains(t, call(t, set, "e__trigger-long-running-operation", `{"duration":60}`).Note, "timed out")
	contains(t, set.Statuses()[0].Instructions, "Everything Server")
	for _, test := range [][3]string{
		{"echo", `{"message":"hé"}`, "Echo: hé"},
		{"get-sum", `{"a":2,"b":40}`, "42"},
		{"get-structured-content", `{"location":"Chicago"}`, `"temperature"`},
		{"get-tiny-image", `{}`, "[An image (image/png"},
		{"get-resource-links", `{"count":2}`, "[A link to demo://"},
		{"get-resource-reference", `{}`, "[The resource demo://"},
		{"get-roots-list", `{}`, workspace},
	} {
		contains(t, call(t, set, "e__"+test[0], test[1]).Output, test[2])
	}
	if _, err := tools.NewRegistry(set.Tools()).Prepare(t.Context(), tools.Env{}, "e__get-resource-links", `{"count":99}`); !errors.Is(err, tools.ErrInvalidCall) {
		t.Errorf("a count past its bound gave %v", err)
	}
	if result := call(t, set, "e__get-tiny-image", "{}"); len(result.Pictures) != 1 {
		t.Errorf("%+v", result)
	}
	if set.plugins[0].latest() != first {
		t.Error("it was started again")
	}
	return set
}

func TestRealFilesystem(t *testing.T) {
	workspace := t.TempDir()
	set := started(t, workspace, Config{Name: "fs", Command: "node", Args: []string{installed(t, "server-filesystem"), "."}})
	checkOffer(t, set)
	call(t, set, "fs__write_file", `{"path":"a.txt","content":"one"}`)
	call(t, set, "fs__edit_file", `{"path":"a.txt","edits":[{"oldText":"one","newText":"two"}]}`)
	if result := call(t, set, "fs__read_text_file", `{"path":"a.txt"}`); result.Output != "two" {
		t.Errorf("%+v", result)
	}
	if err := os.WriteFile(filepath.Join(workspace, "a.gif"), []byte("GIF89a and its pixels"), 0o600); err != nil {
		t.Fatal(err)
	}
	if result := call(t, set, "fs__read_media_file", `{"path":"a.gif"}`); len(result.Pictures) != 1 || result.Output != "[An image (image/gif, 21 bytes).]" {
		t.Errorf("%+v", result)
	}
	if result := call(t, set, "fs__read_text_file", `{"path":"absent.txt"}`); !result.Failed {
		t.Errorf("%+v", result)
	}
}
