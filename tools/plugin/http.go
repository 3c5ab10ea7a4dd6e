package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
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
	ctx           context.Context // ends every request
	stop          context.CancelFunc
	failure       atomic.Pointer[fault]
	wrongEndpoint atomic.Bool // the URL took no request of this transport
}

func newHTTPServer(ctx context.Context, config Config) *httpServer {
	s := &httpServer{Config: config}
	s.ctx, s.stop = context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() { time.AfterFunc(closeTimeout, s.stop) })
	return s
}

func (s *httpServer) transport() mcp.Transport {
	client := &http.Client{Transport: s, CheckRedirect: s.checkRedirect}
	if s.SSE {
		return &mcp.SSEClientTransport{Endpoint: s.URL, HTTPClient: client, MaxEventSize: maxMessageSize}
	}
	return &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, MaxRetries: 2, MaxEventSize: maxMessageSize}
}

func (s *httpServer) lastError() *fault { return s.failure.Load() }

func (s *httpServer) close() { s.stop() }

// isOwn reports whether an address is on the server that the user configured.
func (s *httpServer) isOwn(address *url.URL) bool {
	own, err := url.Parse(s.URL)
	return err == nil && origin(own) == origin(address)
}

func origin(address *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), usualPort)
}

func (s *httpServer) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if s.isOwn(next.URL) && len(earlier) < 5 {
		return nil
	}
	failure := faultf("If you trust that address, make it the plugin's url.", "redirects to %s", origin(next.URL))
	s.failure.Store(failure)
	return failure
}

// delivery records whether a call may have reached its tool. It travels in the call's context, under deliveryKey.
type (
	delivery    struct{ mayHaveRun atomic.Bool }
	deliveryKey struct{}
)

func noteDelivery(request *http.Request, mayHaveRun bool) {
	if call, ok := request.Context().Value(deliveryKey{}).(*delivery); ok && request.Method == http.MethodPost {
		call.mayHaveRun.Store(mayHaveRun)
	}
}

func (s *httpServer) RoundTrip(request *http.Request) (*http.Response, error) {
	if !s.isOwn(request.URL) { // over SSE, the server says where requests go
		failure := faultf("If you trust that address, use it in the plugin's url.", "asks for its requests at %s", origin(request.URL))
		s.failure.Store(failure)
		return nil, failure
	}
	ctx, cancel := context.WithCancel(request.Context())
	release := context.AfterFunc(s.ctx, cancel)
	context.AfterFunc(ctx, func() { release() })
	request = request.Clone(ctx)
	for name, value := range s.Headers {
		request.Header.Set(name, value)
	}
	noteDelivery(request, true)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		if ctx.Err() == nil {
			s.failure.Store(faultf("Start the server, or correct the plugin's url.", "cannot be reached at %s: %v", request.URL.Host, err))
		}
		return nil, err
	}
	lost := s.lostSession(response)
	noteDelivery(request, !lost)
	if request.Method == http.MethodPost || s.SSE { // a server may refuse the others
		s.failure.Store(s.statusFault(response, lost))
	}
	if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageSize)
	} else if s.SSE && request.Method == http.MethodGet {
		response.Body = filterEvents(response.Body)
	}
	return response, nil
}

// lostSession reports whether a request was turned away for its session. MCP gives 404 for that, but many servers answer
// 400, the reference server among them. They also answer 400 to a call that is wrong.
func (s *httpServer) lostSession(response *http.Response) bool {
	switch status := response.StatusCode; {
	case !s.inSession(response.Request):
		return false
	case status == http.StatusBadRequest:
		message := peekError(response)
		return message == "" || strings.Contains(strings.ToLower(message), "session")
	default:
		return status == http.StatusNotFound || status == http.StatusGone
	}
}

// peekError returns the message of a response that is a JSON-RPC error, and leaves its body to be read again.
func peekError(response *http.Response) string {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxMessageSize)) // what is cut short is no JSON
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	var answer struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &answer) // any other body has no message
	return answer.Error.Message
}

func (s *httpServer) inSession(request *http.Request) bool {
	return request.Header.Get("Mcp-Session-Id") != "" || s.SSE && request.Method == http.MethodPost
}

// statusFault explains an HTTP error status. It returns nil for a response that the SDK can handle.
func (s *httpServer) statusFault(response *http.Response, lostSession bool) *fault {
	var fix string
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		fix = "Check the key in the plugin's headers; reins cannot sign in through a browser."
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
		fix = "Try again later, or read the server's log."
	case status < http.StatusBadRequest:
		return nil
	case status == http.StatusBadRequest && s.inSession(response.Request) && !lostSession:
		return nil // the SDK reads the server's own reason
	case s.inSession(response.Request):
		fix = "The server may have forgotten the session; restart the plugin."
	case status == http.StatusBadRequest && response.Request.Header.Get("Mcp-Protocol-Version") > lastHandshakeVersion:
		return nil // later versions use 400 for an invalid call
	default:
		fix = "Check that the url is the server's MCP endpoint, which often ends in /mcp or /sse."
		s.wrongEndpoint.Store(true)
	}
	return faultf(fix, "got HTTP %d %s from %s", response.StatusCode, http.StatusText(response.StatusCode), response.Request.URL.Host)
}
