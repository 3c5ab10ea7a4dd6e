package plugin

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// closeTimeout is how long a server's requests may go on after its instance ends, so that it can be told that the session is
// over.
const closeTimeout = time.Second

// httpServer is a server behind a URL. Its errors name only the host, since the rest of a URL may hold a key.
type httpServer struct {
	Config
	ctx     context.Context // ends every request
	stop    context.CancelFunc
	failure atomic.Pointer[fault]
}

func newHTTPServer(ctx context.Context, config Config) *httpServer {
	s := &httpServer{Config: config}
	s.ctx, s.stop = context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() { time.AfterFunc(closeTimeout, s.stop) })
	return s
}

func (s *httpServer) transport() mcp.Transport {
	client := &http.Client{Transport: s, CheckRedirect: s.checkRedirect}
	return &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, MaxRetries: 2, MaxEventSize: maxMessageSize}
}

func (s *httpServer) lastError() *fault { return s.failure.Load() }

func (s *httpServer) close() { s.stop() }

func (s *httpServer) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0].URL; next.URL.Scheme == first.Scheme && next.URL.Host == first.Host && len(earlier) < 5 {
		return nil
	}
	failure := faultf("If you trust that address, make it the plugin's url.", "redirects to %s://%s", next.URL.Scheme, next.URL.Host)
	s.failure.Store(failure)
	return failure
}

func (s *httpServer) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	release := context.AfterFunc(s.ctx, cancel)
	context.AfterFunc(ctx, func() { release() })
	request = request.Clone(ctx)
	for name, value := range s.Headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		if ctx.Err() == nil {
			s.failure.Store(faultf("Start the server, or correct the plugin's url.", "cannot be reached at %s: %v", request.URL.Host, err))
		}
		return nil, err
	}
	if request.Method == http.MethodPost { // a server may refuse the others
		s.failure.Store(statusFault(response))
	}
	if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageSize)
	}
	return response, nil
}

// statusFault explains an HTTP error status. It returns nil for a response that the SDK can handle.
func statusFault(response *http.Response) *fault {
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
	case status == http.StatusBadRequest && response.Request.Header.Get("Mcp-Protocol-Version") > lastHandshakeVersion:
		return nil // later versions use 400 for an invalid call
	default:
		fix = "Check that the url is the server's streamable HTTP endpoint, which often ends in /mcp."
	}
	return faultf(fix, "got HTTP %d %s from %s", response.StatusCode, http.StatusText(response.StatusCode), response.Request.URL.Host)
}
