// Package transport is the HTTP client that both wires share. It sends the key, follows no redirect to another
// server, times out a stalled reply, and turns every failure into an *Error that tells the user what to do.
// No error, and no debug record, holds a secret.
//
// Start at Client, then Error. To recognise a new error message from a server, add it to causes.go.
package transport

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"agent/reins/engine/internal/model/habits"
	"agent/reins/engine/internal/model/rawjson"
)

// Limits on what a server may send. The sizes are in bytes.
const (
	MaxReply     = 8 << 20 // text, reasoning and calls together
	MaxCalls     = 256     // in one reply
	MaxPage      = 32 << 20
	MaxErrorBody = 64 << 10
)

const (
	connectTimeout = 5 * time.Second
	pageTimeout    = 10 * time.Second
	maxRedirects   = 5
)

// Client carries every request to one server. It is safe for concurrent use.
type Client struct {
	options   Options
	headers   []Header
	secrets   *strings.Replacer
	transport *http.Transport
	sender    http.RoundTripper // the transport, or a recorder in front of it
	keyWanted atomic.Bool       // the server has answered 401 or 403
}

// New makes a client, and contacts no one. Credentials in base are hidden like the key.
func New(options Options, base *url.URL) (c *Client, err error) {
	c = &Client{options: options.forServer(base), headers: FillHeaders(options.Headers), transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: pageTimeout,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
	}}
	if err := c.checkCredentials(); err != nil {
		return nil, err
	}
	if c.transport.TLSClientConfig, err = trusting(options.CAFile); err != nil {
		return nil, err
	}
	c.secrets, c.sender = c.secretReplacer(base), c.transport
	if options.Debug != "" {
		c.sender, err = newRecorder(options.Debug, c.secrets, c.transport)
	}
	return c, err
}

// HasOwnKey reports whether the user has given a key for this very server.
func (c *Client) HasOwnKey() bool {
	return c.options.APIKey != "" && !c.options.KeyOnDemand || !c.options.HeadersOnDemand && slices.ContainsFunc(c.headers, Header.IsSecret)
}

// Close drops the client's idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// PageClient returns an HTTP client for short answers that are not streamed.
func (c *Client) PageClient() *http.Client {
	client := c.client(func(body io.ReadCloser) io.Reader { return http.MaxBytesReader(nil, body, MaxPage) })
	client.Timeout = pageTimeout
	return client
}

// StreamClient returns an HTTP client with no timeout, which copies each body to tap as it is read.
func (c *Client) StreamClient(tap io.Writer) *http.Client {
	return c.client(func(body io.ReadCloser) io.Reader { return io.TeeReader(body, tap) })
}

// ChatClient is a StreamClient that merges the user's extra body into each request.
func (c *Client) ChatClient(tap io.Writer) *http.Client {
	client := c.StreamClient(tap)
	if len(c.options.ExtraBody) > 0 {
		client.Transport = bodyMerger{string(c.options.ExtraBody), client.Transport}
	}
	return client
}

// bodyMerger works on the encoded request, since Ollama's client has no place for a field that it does not know.
type bodyMerger struct {
	extra string
	next  http.RoundTripper
}

func (m bodyMerger) RoundTrip(request *http.Request) (*http.Response, error) {
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	merged, err := http.NewRequestWithContext(request.Context(), request.Method, request.URL.String(), strings.NewReader(rawjson.Merge(string(body), m.extra)))
	if err != nil {
		return nil, err
	}
	merged.Header = request.Header
	return m.next.RoundTrip(merged)
}

func (c *Client) client(wrapBody func(io.ReadCloser) io.Reader) *http.Client {
	return &http.Client{Transport: roundTripper{c, wrapBody}, CheckRedirect: stayOnServer}
}

// Get decodes the JSON at u.
func Get[Page any](ctx context.Context, c *Client, u *url.URL) (page Page, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return page, c.Explain(u, err)
	}
	response, err := c.PageClient().Do(request)
	if err != nil {
		return page, c.Explain(u, err)
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&page)
	if errors.Is(err, io.EOF) {
		err = ErrForeign
	}
	return page, c.Explain(u, err)
}

// Post sends JSON to u with one of a Client's HTTP clients. The caller passes any error to Explain.
func Post(ctx context.Context, client *http.Client, u *url.URL, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, u.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	return client.Do(request)
}

// roundTripper adds the key and headers, and returns a failing status as a *Refusal,
// because Ollama's client would lose the response's headers and most of its body.
type roundTripper struct {
	client   *Client
	wrapBody func(io.ReadCloser) io.Reader
}

func (t roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.client.send(request)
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
	}{t.wrapBody(response.Body), response.Body}
	return response, nil
}

type optional struct{}

// Optional marks requests that only probe a server which is known to answer. Their refusal does not count as asking for the key.
func Optional(ctx context.Context) context.Context { return context.WithValue(ctx, optional{}, true) }

// send repeats a request with the key, if that was held back and the server asks for one.
func (c *Client) send(request *http.Request) (*http.Response, error) {
	signed := c.signed(request)
	response, err := c.sender.RoundTrip(signed)
	if err != nil || request.Context().Value(optional{}) != nil || response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return response, err
	}
	c.keyWanted.Store(true)
	again := c.signed(request)
	if maps.EqualFunc(again.Header, signed.Header, slices.Equal) {
		return response, nil
	}
	response.Body.Close()
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return c.sender.RoundTrip(again)
}

// signed returns a copy of the request with the key and the headers that this server may have.
func (c *Client) signed(request *http.Request) *http.Request {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "reins")
	if c.options.APIKey != "" && request.URL.User == nil && !c.holdsKeyBack(request.URL) {
		name, scheme := habits.KeyHeader(request.URL.Hostname())
		request.Header.Set(name, scheme+c.options.APIKey)
	}
	for _, h := range c.headers {
		if c.keyWanted.Load() || !c.options.HeadersOnDemand || !h.IsSecret() && h.Variables == nil {
			request.Header.Set(h.Name, h.Value)
		}
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	return request
}

func (c *Client) holdsKeyBack(u *url.URL) bool {
	isOpenAIs := c.options.APIKeyEnv == "OPENAI_API_KEY" && u.Scheme == "https" && strings.HasSuffix("."+u.Hostname(), ".api.openai.com")
	return c.options.KeyOnDemand && !c.keyWanted.Load() && !isOpenAIs
}

// redirect is the error of a redirect that was not followed.
type redirect struct{ to *url.URL }

func (r redirect) Error() string { return "redirects to " + Display(r.to) }

// stayOnServer keeps the key and the conversation from going anywhere that the user did not name.
func stayOnServer(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(earlier) > maxRedirects {
		return redirect{next.URL}
	}
	return nil
}

const (
	maxExcerpt     = 400 // characters
	shortestSecret = 4   // hiding a value such as "1" would only garble the message
	hidden         = "[hidden]"
)

// secretReplacer hides the key, the headers' values and any credentials in the address.
func (c *Client) secretReplacer(base *url.URL) *strings.Replacer {
	password, _ := base.User.Password()
	values := []string{c.options.APIKey, password}
	if base.User != nil {
		values = append(values, base64.StdEncoding.EncodeToString([]byte(base.User.Username()+":"+password)))
	}
	if password == "" {
		values = append(values, base.User.Username()) // a token in the name's place
	}
	for _, h := range c.headers {
		_, token, _ := strings.Cut(h.Value, " ") // as in "Bearer token"
		values = append(values, h.Value, strings.TrimSpace(token))
		for _, variable := range h.Variables {
			values = append(values, strings.TrimSpace(os.Getenv(variable)))
		}
	}
	for name, query := range base.Query() {
		if name != habits.PublicQuery {
			values = append(values, query...)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		if len(value) >= shortestSecret {
			inJSON, _ := json.Marshal(value)
			for _, form := range []string{value, url.QueryEscape(value), string(inJSON[1 : len(inJSON)-1]), strings.ReplaceAll(value, "/", `\/`)} {
				pairs = append(pairs, form, hidden)
			}
		}
	}
	return strings.NewReplacer(pairs...)
}

// Excerpt makes a server's words fit for a message: one short line, with no secret or control character in it.
func (c *Client) Excerpt(text string) string {
	words := strings.FieldsFunc(c.secrets.Replace(text), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return strings.TrimSuffix(Shorten(strings.Join(words, " "), maxExcerpt), ".")
}

// Shorten cuts the middle out of a text that has more than limit characters.
func Shorten(text string, limit int) string {
	line := []rune(text)
	if len(line) <= limit {
		return text
	}
	return string(line[:limit/2]) + " … " + string(line[len(line)-limit/2:])
}
