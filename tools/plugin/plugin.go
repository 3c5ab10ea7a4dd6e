package plugin

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools"
	"agent/reins/tools/internal/clip"
)

const (
	maxStderr      = 2 << 10
	maxCauseLength = 400
)

// fault says why a plugin is not running. cause continues a sentence that starts with the plugin's name, and fix is the next
// step for the user.
type fault struct{ cause, fix string }

func (f *fault) Error() string { return f.cause }

func faultf(fix, format string, values ...any) *fault {
	return &fault{fmt.Sprintf(format, values...), fix}
}

// plugin is one configured server, across all its restarts.
type plugin struct {
	Config
	workspace string
	prefix    string          // of its tools' names
	setCtx    context.Context // the Set's
	changed   func()

	mu           sync.Mutex
	instance     *instance
	tools        []tools.Tool
	notes        []string // on the list of tools
	instructions string
}

func (p *plugin) latest() *instance {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.instance
}

// ensureStarted returns the current instance, or starts a new one if that has failed.
func (p *plugin) ensureStarted() *instance {
	p.mu.Lock()
	defer p.mu.Unlock()
	if previous := p.instance; previous == nil || previous.ctx.Err() != nil && p.setCtx.Err() == nil {
		p.instance = newInstance(p.setCtx)
		go p.serve(p.instance, previous)
	}
	return p.instance
}

func (p *plugin) status(inst *instance) Status {
	status := Status{Name: p.Name, State: Starting}
	if inst.isReady() {
		status.State = Ready
	}
	if failure, ok := errors.AsType[*fault](context.Cause(inst.ctx)); ok {
		status.State, status.Cause, status.Fix = Failed, oneLine(p.mask(failure.cause), maxCauseLength), failure.fix
	}
	stderr, strayLine := inst.log.read()
	status.Stderr = clip.Tail(strings.TrimSpace(p.mask(stderr)), maxStderr)
	if strayLine != "" {
		status.Notes = append(status.Notes, fmt.Sprintf("printed %q on stdout, which is for MCP alone; its logs belong on stderr", oneLine(p.mask(strayLine), 120)))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	status.Instructions = p.instructions
	for _, tool := range p.tools {
		status.Tools = append(status.Tools, tool.Name)
	}
	for _, note := range p.notes {
		status.Notes = append(status.Notes, oneLine(p.mask(note), maxCauseLength))
	}
	return status
}

// oneLine returns text on one line of at most limit bytes.
func oneLine(text string, limit int) string {
	const more = "…"
	if text = strings.Join(strings.Fields(clip.Valid(text)), " "); len(text) <= limit {
		return text
	}
	return clip.Head(text, limit-len(more)) + more
}

const (
	maxMessageSize = 16 << 20

	// lastHandshakeVersion is the last version of MCP that opens with initialize. It is tried first: later ones open with
	// a request that an older server need not answer, and have no request for the roots.
	lastHandshakeVersion = "2025-11-25"
)

// connection is the transport to a server: a child process, or HTTP.
type connection interface {
	transport() mcp.Transport
	lastError() *fault // the last failure of the transport itself, or nil
	close()
}

// instance is a plugin from one start until it ends.
type instance struct {
	ctx    context.Context // its cause is a *fault
	stop   context.CancelCauseFunc
	ready  chan struct{} // closed once conn and session are set, and the tools listed
	ended  chan struct{} // closed once its processes and connections have ended
	stale  chan struct{} // holds a token while the list of tools is out of date
	log    *stderrLog
	silent atomic.Bool // it has answered nothing since a call timed out

	conn    connection
	session *mcp.ClientSession
}

func newInstance(setCtx context.Context) *instance {
	inst := &instance{ready: make(chan struct{}), ended: make(chan struct{}), stale: make(chan struct{}, 1), log: newStderrLog()}
	inst.ctx, inst.stop = context.WithCancelCause(setCtx)
	return inst
}

func (inst *instance) isReady() bool {
	select {
	case <-inst.ready:
		return true
	default:
		return false
	}
}

// awaitReady waits until the instance is ready or has failed.
func (inst *instance) awaitReady(ctx context.Context) error {
	select {
	case <-inst.ready:
	case <-inst.ctx.Done():
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// fail ends the instance after an error from the SDK. It prefers the connection's own error, which is usually the real
// cause.
func (inst *instance) fail(what string, err error) {
	failure := inst.conn.lastError()
	if failure == nil {
		if failure = faultf("Check that it is an MCP server, and up to date.", "%s", what); err != nil {
			failure.cause += ": " + err.Error()
		}
	}
	inst.stop(failure)
}

// serve starts an instance, and keeps its list of tools up to date until it ends.
func (p *plugin) serve(inst, previous *instance) {
	defer close(inst.ended)
	if previous != nil {
		p.changed()
		<-previous.ended // it may hold a port or a lock
	}
	context.AfterFunc(inst.ctx, func() {
		if p.setCtx.Err() == nil {
			p.changed()
		}
	})
	if failure := p.check(); failure != nil {
		inst.stop(failure)
		return
	}
	startTimer := time.AfterFunc(p.timeout(), func() {
		inst.stop(faultf("Check that it is an MCP server and waits for no input, or raise its timeout.", "did not start within %v", p.timeout()))
	})
	defer startTimer.Stop()
	err := p.negotiate(inst)
	defer inst.conn.close()
	if err != nil {
		inst.fail("failed to start", err)
		return
	}
	defer inst.session.Close()
	go func() { inst.fail("closed the connection", inst.session.Wait()) }()
	for first := true; ; first = false {
		if err := p.list(inst); err != nil {
			inst.fail("could not list its tools", err)
			return
		}
		if first {
			startTimer.Stop()
			close(inst.ready)
		}
		p.changed()
		select {
		case <-inst.stale:
		case <-inst.ctx.Done():
			return
		}
	}
}

// negotiate connects with the version of MCP, and the HTTP transport, that the server takes.
func (p *plugin) negotiate(inst *instance) error {
	err := p.connect(inst, p.Config, lastHandshakeVersion)
	if rpcErr, ok := errors.AsType[*jsonrpc.Error](err); ok && (rpcErr.Code == mcp.CodeUnsupportedProtocolVersion || rpcErr.Code == jsonrpc.CodeMethodNotFound) {
		inst.conn.close()
		err = p.connect(inst, p.Config, "")
	}
	newer, overHTTP := inst.conn.(*httpServer)
	if err == nil || !overHTTP || p.SSE || !newer.wrongEndpoint.Load() {
		return err
	}
	newer.close()
	older := p.Config
	older.SSE = true
	if p.connect(inst, older, lastHandshakeVersion) == nil {
		return nil
	}
	if tried, _ := inst.conn.(*httpServer); tried.lastError() == nil || tried.wrongEndpoint.Load() { // the first refusal says more
		tried.close()
		inst.conn = newer
	}
	return err
}

// connect sets the instance's connection, and its session if the handshake succeeds. An empty version means the newest.
func (p *plugin) connect(inst *instance, config Config, version string) (err error) {
	if p.URL != "" {
		inst.conn = newHTTPServer(inst.ctx, config)
	} else {
		inst.conn = startStdioServer(inst, config, p.workspace)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "reins", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {
			select {
			case inst.stale <- struct{}{}:
			default:
			}
		},
	})
	root := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(p.workspace), "/")}
	client.AddRoots(&mcp.Root{URI: root.String(), Name: filepath.Base(p.workspace)}) //nolint:staticcheck // servers still ask for it
	inst.session, err = client.Connect(inst.ctx, inst.conn.transport(), &mcp.ClientSessionOptions{ProtocolVersion: version})
	return err
}
