//go:build unix

package ui_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// editor is the other side of `reins acp`. It reads the wire itself, so that it shares no mistake with the SDK.
type editor struct {
	*user
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	ended  chan struct{} // when stdout has
	stderr strings.Builder

	sent, questions int

	mu    sync.Mutex
	heard []rpcMessage
}

type fields = map[string]any

type rpcMessage struct {
	JSONRPC, Method string
	ID              int
	Params          struct {
		SessionID string
		RequestID int
		Update    sessionUpdate
		ToolCall  sessionUpdate
		Options   []struct{ OptionID, Kind, Name string }
	}
	Result struct {
		SessionID, StopReason string
		Modes                 struct{ CurrentModeID string }
	}
	Error struct {
		Code    int
		Message string
	}
	line string
}

type sessionUpdate struct {
	SessionUpdate, ToolCallID, Title, Kind, Status, CurrentModeID string

	Content, Locations, Entries, AvailableCommands json.RawMessage
}

func (u *user) editor(flags ...string) *editor {
	u.t.Helper()
	e := &editor{user: u, cmd: u.command(append([]string{"acp"}, flags...)...), ended: make(chan struct{})}
	e.cmd.Dir, e.cmd.Stderr = "/", &e.stderr
	e.stdin, _ = e.cmd.StdinPipe() // Start reports a lack of pipes too
	stdout, _ := e.cmd.StdoutPipe()
	if err := e.cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	go func() {
		defer close(e.ended)
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			message := rpcMessage{line: lines.Text()}
			if err := json.Unmarshal(lines.Bytes(), &message); err != nil || message.JSONRPC != "2.0" {
				u.t.Errorf("stdout holds %q: %v", message.line, err)
			}
			e.mu.Lock()
			e.heard = append(e.heard, message)
			e.mu.Unlock()
		}
	}()
	u.t.Cleanup(func() { e.quit() })
	e.do("initialize", fields{"protocolVersion": 1})
	return e
}

// quit closes the input, and returns the exit status.
func (e *editor) quit() int {
	e.stdin.Close()
	<-e.ended
	_ = e.cmd.Wait() // the status says it
	return e.cmd.ProcessState.ExitCode()
}

func (e *editor) send(message fields) {
	message["jsonrpc"] = "2.0"
	_ = json.NewEncoder(e.stdin).Encode(message) // a test then misses the response
}

func (e *editor) request(method string, params fields) int {
	e.sent++
	e.send(fields{"id": e.sent, "method": method, "params": params})
	return e.sent
}

func (e *editor) all(fits func(rpcMessage) bool) []rpcMessage {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.heard), func(m rpcMessage) bool { return !fits(m) })
}

// await returns the nth message that fits, from 1.
func (e *editor) await(what string, n int, fits func(rpcMessage) bool) rpcMessage {
	e.t.Helper()
	eventually(e.t, what, func() bool { return len(e.all(fits)) >= n })
	return e.all(fits)[n-1]
}

func (e *editor) response(id int) rpcMessage {
	e.t.Helper()
	return e.await(fmt.Sprint("there is a response to ", id), 1, func(m rpcMessage) bool { return m.Method == "" && m.ID == id })
}

func (e *editor) do(method string, params fields) rpcMessage {
	e.t.Helper()
	response := e.response(e.request(method, params))
	if response.Error.Code != 0 {
		e.t.Fatalf("%s failed: %s", method, response.line)
	}
	return response
}

func (e *editor) refuses(method string, params fields, code int, phrases ...string) {
	e.t.Helper()
	contains(e.t, e.response(e.request(method, params)).line, append(phrases, fmt.Sprintf(`"code":%d`, code))...)
}

func inFolder(folder, session string, servers ...fields) fields {
	return fields{"cwd": folder, "sessionId": session, "mcpServers": append([]fields{}, servers...)}
}

func (e *editor) newSession() string {
	e.t.Helper()
	return e.do("session/new", inFolder(e.work, "")).Result.SessionID
}

func promptOf(session, text string, more ...fields) fields {
	return fields{"sessionId": session, "prompt": append([]fields{{"type": "text", "text": text}}, more...)}
}

func (e *editor) prompt(session, text string, more ...fields) int {
	return e.request("session/prompt", promptOf(session, text, more...))
}

func (e *editor) stops(turn int, reason string) {
	e.t.Helper()
	if response := e.response(turn); response.Result.StopReason != reason {
		e.t.Fatalf("the turn ended with %s, want %s; it said:\n%s", response.line, reason, e.said("agent_message_chunk"))
	}
}

// asked returns the next request for permission.
func (e *editor) asked() rpcMessage {
	e.t.Helper()
	e.questions++
	return e.await("it asks for permission", e.questions, func(m rpcMessage) bool { return m.Method == "session/request_permission" })
}

// choose takes the first option of a kind.
func (e *editor) choose(question rpcMessage, kind string) {
	e.t.Helper()
	for _, option := range question.Params.Options {
		if option.Kind == kind {
			e.send(fields{"id": question.ID, "result": fields{"outcome": fields{"outcome": "selected", "optionId": option.OptionID}}})
			return
		}
	}
	e.t.Fatalf("no %s in %s", kind, question.line)
}

func isUpdate(kinds ...string) func(rpcMessage) bool {
	return func(m rpcMessage) bool { return slices.Contains(kinds, m.Params.Update.SessionUpdate) }
}

// said joins the chunks of one kind.
func (e *editor) said(kind string) string {
	var all strings.Builder
	for _, message := range e.all(isUpdate(kind)) {
		var content struct{ Text string }
		_ = json.Unmarshal(message.Params.Update.Content, &content) // a test then misses the text
		all.WriteString(content.Text)
	}
	return all.String()
}

// shown is the updates of some kinds, as they came on the wire.
func (e *editor) shown(kinds ...string) string {
	var all strings.Builder
	for _, message := range e.all(isUpdate(kinds...)) {
		fmt.Fprintln(&all, message.line)
	}
	return all.String()
}

// calls gives each call's title and latest status. It fails if one was updated before it was announced.
func (e *editor) calls() string {
	e.t.Helper()
	var ids, titles, statuses []string
	for _, message := range e.all(isUpdate("tool_call", "tool_call_update")) {
		update := message.Params.Update
		switch i := slices.Index(ids, update.ToolCallID); {
		case (i < 0) != (update.SessionUpdate == "tool_call"):
			e.t.Errorf("out of order: %s", message.line)
		case i < 0:
			ids, titles, statuses = append(ids, update.ToolCallID), append(titles, update.Kind+" "+update.Title), append(statuses, update.Status)
		default:
			statuses[i] = update.Status
		}
	}
	for i := range titles {
		titles[i] += ": " + statuses[i]
	}
	return strings.Join(titles, "\n")
}
