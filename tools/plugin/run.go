package plugin

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	largestMessage = 16 << 20

	// withHandshake is the last version of MCP that opens with initialize. It is tried first: later ones open with
	// a request that an older server need not answer, and have no request for the roots.
	withHandshake = "2025-11-25"
)

// link is the way to a server.
type link interface {
	transport() mcp.Transport
	trouble() *fault // what has gone wrong beneath MCP, if anything
	close()
}

// run is a plugin from one start to its end.
type run struct {
	ctx   context.Context // its cause is a *fault
	stop  context.CancelCauseFunc
	ready chan struct{} // closed once link and session are set, and the tools listed
	ended chan struct{} // closed once nothing of it is left
	stale chan struct{} // holds a token while the list of tools is out of date
	log   *log

	link    link
	session *mcp.ClientSession
}

func newRun(life context.Context) *run {
	r := &run{ready: make(chan struct{}), ended: make(chan struct{}), stale: make(chan struct{}, 1), log: newLog()}
	r.ctx, r.stop = context.WithCancelCause(life)
	return r
}

// settle waits until the run is ready or has failed.
func (r *run) settle(ctx context.Context) error {
	select {
	case <-r.ready:
	case <-r.ctx.Done():
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// fail ends the run over an error of the SDK's, for which the link may know the real cause.
func (r *run) fail(what string, err error) {
	failure := r.link.trouble()
	if failure == nil {
		if failure = faultf("Check that it is an MCP server, and up to date.", "%s", what); err != nil {
			failure.cause += ": " + err.Error()
		}
	}
	r.stop(failure)
}

// serve is the whole of a run.
func (p *plugin) serve(r, previous *run) {
	defer close(r.ended)
	if previous != nil {
		p.changed()
		<-previous.ended // it may hold a port or a lock
	}
	context.AfterFunc(r.ctx, func() {
		if p.life.Err() == nil {
			p.changed()
		}
	})
	if failure := p.check(); failure != nil {
		r.stop(failure)
		return
	}
	patience := time.AfterFunc(p.timeout(), func() {
		r.stop(faultf("Check that it is an MCP server and waits for no input, or raise its timeout.", "did not start within %v", p.timeout()))
	})
	defer patience.Stop()
	err := p.connect(r, withHandshake)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && (refusal.Code == mcp.CodeUnsupportedProtocolVersion || refusal.Code == jsonrpc.CodeMethodNotFound) {
		r.link.close()
		err = p.connect(r, "")
	}
	defer r.link.close()
	if err != nil {
		r.fail("failed to start", err)
		return
	}
	defer r.session.Close()
	go func() { r.fail("closed the connection", r.session.Wait()) }()
	for first := true; ; first = false {
		if err := p.list(r); err != nil {
			r.fail("could not list its tools", err)
			return
		}
		if first {
			patience.Stop()
			close(r.ready)
		}
		p.changed()
		select {
		case <-r.stale:
		case <-r.ctx.Done():
			return
		}
	}
}

// connect sets the run's link, and its session if it can. An empty version is the newest.
func (p *plugin) connect(r *run, version string) (err error) {
	if p.URL != "" {
		r.link = newRemote(r.ctx, p.Config)
	} else {
		r.link = startChild(r.ctx, p.Config, p.workspace, r.log)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "reins", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {
			select {
			case r.stale <- struct{}{}:
			default:
			}
		},
	})
	root := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(p.workspace), "/")}
	client.AddRoots(&mcp.Root{URI: root.String(), Name: filepath.Base(p.workspace)}) //nolint:staticcheck // servers still ask for it
	r.session, err = client.Connect(r.ctx, r.link.transport(), &mcp.ClientSessionOptions{ProtocolVersion: version})
	return err
}
