//go:build realplugins

package plugin

import (
	"bufio"
	"context"
	"errors"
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

// onLoopback makes a server, which would listen on every interface, take a free port of loopback and print it.
const onLoopback = `const {Server} = require("net"), listen = Server.prototype.listen
Server.prototype.listen = function () { return listen.call(this, 0, "127.0.0.1", () => console.log("port " + this.address().port)) }`

func serveHTTP(t *testing.T, script string) string {
	preload := filepath.Join(t.TempDir(), "loopback.cjs")
	if err := os.WriteFile(preload, []byte(onLoopback), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "node", "--require", preload, script, "streamableHttp")
	cmd.Env = Config{}.environ()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if port, ok := strings.CutPrefix(lines.Text(), "port "); ok {
			return "http://127.0.0.1:" + port + "/mcp"
		}
	}
	t.Fatal("the server did not listen")
	return ""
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
	t.Run("http", func(t *testing.T) { tryEverything(t, Config{Name: "e", URL: serveHTTP(t, script)}) })
}

func tryEverything(t *testing.T, config Config) {
	workspace := t.TempDir()
	set := started(t, workspace, config)
	eventually(t, "the tool for roots is listed", func() bool { return slices.Contains(set.Statuses()[0].Tools, "e__get-roots-list") })
	checkOffer(t, set)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	contains(t, prepare(t, set, "e__trigger-long-running-operation", `{"duration":30}`).Run(ctx).Note, "cancelled")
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
	if result := call(t, set, "fs__read_text_file", `{"path":"absent.txt"}`); !result.Failed {
		t.Errorf("%+v", result)
	}
}
