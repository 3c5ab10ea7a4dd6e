package plugin

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// farewell is how long a server has to hear that its session is over.
const farewell = time.Second

// remote is a server behind a URL. Its faults name only the host, since the rest of a URL may hold a key.
type remote struct {
	Config
	ctx     context.Context // ends every request
	stop    context.CancelFunc
	failure atomic.Pointer[fault]
}

func newRemote(run context.Context, config Config) *remote {
	r := &remote{Config: config}
	r.ctx, r.stop = context.WithCancel(context.Background())
	context.AfterFunc(run, func() { time.AfterFunc(farewell, r.stop) })
	return r
}

func (r *remote) transport() mcp.Transport {
	client := &http.Client{Transport: r, CheckRedirect: r.checkRedirect}
	return &mcp.StreamableClientTransport{Endpoint: r.URL, HTTPClient: client, MaxRetries: 2, MaxEventSize: largestMessage}
}

func (r *remote) trouble() *fault { return r.failure.Load() }

func (r *remote) close() { r.stop() }

func (r *remote) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0].URL; next.URL.Scheme == first.Scheme && next.URL.Host == first.Host && len(earlier) < 5 {
		return nil
	}
	failure := faultf("If you trust that address, make it the plugin's url.", "redirects to %s://%s", next.URL.Scheme, next.URL.Host)
	r.failure.Store(failure)
	return failure
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	release := context.AfterFunc(r.ctx, cancel)
	context.AfterFunc(ctx, func() { release() })
	request = request.Clone(ctx)
	for name, value := range r.Headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		if ctx.Err() == nil {
			r.failure.Store(faultf("Start the server, or correct the plugin's url.", "cannot be reached at %s: %v", request.URL.Host, err))
		}
		return nil, err
	}
	if request.Method == http.MethodPost { // a server may refuse the others
		r.failure.Store(refusal(response))
	}
	if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = http.MaxBytesReader(nil, response.Body, largestMessage)
	}
	return response, nil
}

// refusal is nil for a response that MCP can deal with.
func refusal(response *http.Response) *fault {
	var fix string
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		fix = "Check the key in the plugin's headers; reins cannot sign in through a browser."
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
		fix = "Try again later, or read the server's log."
	case status < http.StatusBadRequest:
		return nil
	case response.Request.Header.Get("Mcp-Session-Id") != "":
		fix = "The server may have forgotten the session; restart the plugin."
	case status == http.StatusBadRequest && response.Request.Header.Get("Mcp-Protocol-Version") > withHandshake:
		return nil // since then it is the status of a mere wrong call
	default:
		fix = "Check that the url is the server's streamable HTTP endpoint, which often ends in /mcp."
	}
	return faultf(fix, "got HTTP %d %s from %s", response.StatusCode, http.StatusText(response.StatusCode), response.Request.URL.Host)
}
