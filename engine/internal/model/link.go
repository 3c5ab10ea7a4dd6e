package model

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"agent/reins/tools/secret"
)

const (
	connectTimeout = 5 * time.Second
	pageTimeout    = 10 * time.Second
	maxRedirects   = 5
)

// link carries every request to one server, and puts its failures into words.
type link struct {
	config    Config
	secrets   *strings.Replacer
	transport *http.Transport
	sender    http.RoundTripper // the transport, or a recorder in front of it
	asked     *atomic.Bool      // the server has asked for a key
}

func newLink(config Config, base *url.URL) (l *link, err error) {
	config.APIKey = strings.TrimSpace(config.APIKey)
	l = &link{config: config, asked: new(atomic.Bool), secrets: secrets(config, base), transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: pageTimeout,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
	}}
	l.sender = l.transport
	if config.Debug != "" {
		l.sender, err = newRecorder(config.Debug, l.secrets, l.transport)
	}
	return l, err
}

// pages returns a client for short answers that come whole.
func (l *link) pages() *http.Client {
	client := l.client(func(body io.ReadCloser) io.Reader { return http.MaxBytesReader(nil, body, maxPage) })
	client.Timeout = pageTimeout
	return client
}

// streams returns a client that copies each body to tap as it is read.
func (l *link) streams(tap io.Writer) *http.Client {
	return l.client(func(body io.ReadCloser) io.Reader { return io.TeeReader(body, tap) })
}

func (l *link) client(through func(io.ReadCloser) io.Reader) *http.Client {
	return &http.Client{Transport: roundTripper{l, through}, CheckRedirect: stayOnServer}
}

// roundTripper adds the key and headers, and returns a failing status as a *refusal:
// Ollama's client would lose its headers and most of its body.
type roundTripper struct {
	link    *link
	through func(io.ReadCloser) io.Reader
}

func (t roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.link.send(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		defer response.Body.Close()
		return nil, readRefusal(response)
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{t.through(response.Body), response.Body}
	return response, nil
}

// send repeats a request with the key, if that was held back and the server asks for one.
func (l *link) send(request *http.Request) (*http.Response, error) {
	signed := l.signed(request)
	response, err := l.sender.RoundTrip(signed)
	if err != nil || response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return response, err
	}
	l.asked.Store(true)
	again := l.signed(request)
	if maps.EqualFunc(again.Header, signed.Header, slices.Equal) {
		return response, nil
	}
	response.Body.Close()
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return l.sender.RoundTrip(again)
}

func (l *link) signed(request *http.Request) *http.Request {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "reins")
	asked, config := l.asked.Load(), l.config
	isOpenAIs := config.APIKeyEnv == "OPENAI_API_KEY" && request.URL.Scheme == "https" && strings.HasSuffix("."+request.URL.Hostname(), ".api.openai.com")
	if config.APIKey != "" && request.URL.User == nil && (asked || !config.KeyOnDemand || isOpenAIs) {
		request.Header.Set("Authorization", "Bearer "+config.APIKey)
	}
	for name, value := range config.Headers {
		if asked || !config.HeadersOnDemand || !secret.IsName(name) {
			request.Header.Set(name, strings.TrimSpace(value))
		}
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	return request
}

// redirect is one that was not followed.
type redirect struct{ to *url.URL }

func (r redirect) Error() string { return "redirects to " + shown(r.to) }

// stayOnServer keeps the key and the conversation from going anywhere that the user did not name.
func stayOnServer(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(earlier) > maxRedirects {
		return redirect{next.URL}
	}
	return nil
}

// errForeign is an answer that no model server would give.
var errForeign = errors.New("not what a model server sends")

// getPage decodes the JSON at u.
func getPage[Page any](ctx context.Context, l *link, u *url.URL) (page Page, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return page, l.explain(u, err)
	}
	response, err := l.pages().Do(request)
	if err != nil {
		return page, l.explain(u, err)
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&page)
	if errors.Is(err, io.EOF) {
		err = errForeign
	}
	return page, l.explain(u, err)
}
