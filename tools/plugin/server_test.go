package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools"
)

// TestMain makes the test binary an MCP server too, which behaves as PLUGIN_ROLE says.
func TestMain(m *testing.M) {
	switch os.Getenv("PLUGIN_ROLE") {
	case "":
		os.Exit(m.Run())
	case "exit":
		fmt.Fprintln(os.Stderr, strings.Repeat("noise\n", 50_000)+"bad token "+os.Getenv("API_TOKEN"))
		os.Exit(3)
	case "hang":
		fmt.Fprintln(os.Stderr, "waiting for a login")
		time.Sleep(time.Minute)
	case "junk":
		fmt.Print("Server listening!\n\n{\"level\":30}\n\xff\n")
	case "flood":
		fmt.Print(strings.Repeat("x", maxMessageSize+1))
	case "host": // a reins that a test can kill
		set := Start(".", []Config{self("kid", "serve")}, nil)
		_ = set.Wait(context.Background())
		action, _ := tools.NewRegistry(set.Tools()).Prepare(context.Background(), tools.Env{}, "kid__spawn", "{}")
		fmt.Println(action.Run(context.Background()).Output)
		time.Sleep(time.Minute)
	}
	_ = newServer().Run(context.Background(), &mcp.StdioTransport{})
	switch os.Getenv("PLUGIN_ROLE") {
	case "save":
		time.Sleep(100 * time.Millisecond) // as if it had much to write
		_ = os.WriteFile("saved", nil, 0o600)
	case "linger":
		signal.Ignore(syscall.SIGTERM)
		time.Sleep(time.Hour)
	}
}

func self(name, role string) Config {
	program, _ := os.Executable()
	return Config{Name: name, Command: program, Env: map[string]string{"PLUGIN_ROLE": role, "GORACE": "atexit_sleep_ms=0"}}
}

func text(words string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: words}}}
}

// mark adds a line to the file that a call's arguments name.
func mark(call *mcp.CallToolRequest, line string) {
	var arguments struct{ File string }
	_ = json.Unmarshal(call.Params.Arguments, &arguments)
	if file, err := os.OpenFile(arguments.File, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(file, line)
		file.Close()
	}
}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, &mcp.ServerOptions{PageSize: 3, Instructions: " Name the tenant.\n"})
	type handler = func(context.Context, *mcp.CallToolRequest) *mcp.CallToolResult
	add := func(name, schema string, handle handler) {
		tool := &mcp.Tool{
			Name: name, Description: strings.Repeat("Long. ", 500), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
			InputSchema: json.RawMessage(`{"type":"object"` + schema + `}`),
		}
		server.AddTool(tool, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if result := handle(ctx, call); result != nil {
				return result, nil
			}
			return nil, fmt.Errorf("out of order")
		})
	}
	echo := func(_ context.Context, call *mcp.CallToolRequest) *mcp.CallToolResult {
		return text(string(call.Params.Arguments))
	}
	add("echo", `,"properties":{"n":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer","minimum":1}}`, echo)
	add("far", `,"properties":{"n":{"$ref":"other.json"}}`, echo)
	add("answer", "", func(_ context.Context, call *mcp.CallToolRequest) (result *mcp.CallToolResult) {
		var arguments struct{ With *mcp.CallToolResult }
		_ = json.Unmarshal(call.Params.Arguments, &arguments)
		return arguments.With
	})
	add("world", "", func(ctx context.Context, call *mcp.CallToolRequest) *mcp.CallToolResult {
		folder, _ := os.Getwd()
		roots, err := call.Session.ListRoots(ctx, nil) //nolint:staticcheck // as servers still do
		if err != nil {
			return nil
		}
		return text(fmt.Sprintf("in %s\nroot %s\n%s", folder, roots.Roots[0].URI, strings.Join(os.Environ(), "\n")))
	})
	add("wait", "", func(ctx context.Context, call *mcp.CallToolRequest) *mcp.CallToolResult {
		fmt.Fprintln(os.Stderr, "stuck on a lock")
		mark(call, "began")
		<-ctx.Done()
		mark(call, "cancelled")
		return nil
	})
	add("die", "", func(_ context.Context, call *mcp.CallToolRequest) *mcp.CallToolResult {
		mark(call, "called")
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(7)
		return nil
	})
	add("grow", "", func(context.Context, *mcp.CallToolRequest) *mcp.CallToolResult {
		add("new.tool", "", echo)
		return text("grown")
	})
	add("spawn", "", func(context.Context, *mcp.CallToolRequest) *mcp.CallToolResult {
		sleeper := exec.Command("sleep", "60")
		if sleeper.Start() != nil {
			return nil
		}
		return text(fmt.Sprint(os.Getpid(), sleeper.Process.Pid))
	})
	return server
}

func started(t *testing.T, workspace string, configs ...Config) *Set {
	t.Helper()
	set := Start(workspace, configs, nil)
	t.Cleanup(set.Close)
	if err := set.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	return set
}

func prepare(t *testing.T, set *Set, name, arguments string) tools.Action {
	t.Helper()
	action, err := tools.NewRegistry(set.Tools()).Prepare(t.Context(), tools.Env{MaxOutput: 8000}, name, arguments)
	if err != nil {
		t.Fatalf("%v\n%+v", err, set.Statuses())
	}
	return action
}

func call(t *testing.T, set *Set, name, arguments string) tools.Result {
	t.Helper()
	return prepare(t, set, name, arguments).Run(t.Context())
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came true that " + what)
		}
	}
}

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}
