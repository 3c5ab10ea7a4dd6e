// Package web makes HTTP requests that stay on one host, and converts replies to text. Start at [Request.Send].
package web

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html/charset"

	"agent/reins/tools/internal/document"
)

const (
	maxAddress   = 8 << 10
	maxReply     = 10 << 20 // bytes, once unpacked
	maxRedirects = 10
	maxTries     = 3
	firstWait    = 250 * time.Millisecond
	maxWait      = 10 * time.Second // that a server may ask for
)

var errTooLarge = fmt.Errorf("the reply is larger than %d MB", maxReply>>20)

// Request is what to send, and where.
type Request struct {
	Method string
	URL    *url.URL
	Body   string

	redirects int // that led to it
}

// Reply is the last answer from a host.
type Reply struct {
	Status int
	Next   *Request // where it redirects, if that is another host

	from   *url.URL
	header http.Header
	body   []byte
}

// Address parses a whole http or https URL.
func Address(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || len(text) > maxAddress || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%.200q is not an http:// or https:// address of at most %d bytes", text, maxAddress)
	}
	address.RawQuery = strings.ReplaceAll(address.RawQuery, " ", "%20")
	return address, nil
}

// Host is the one that r contacts, with its port.
func (r Request) Host() string {
	usual := "80"
	if r.URL.Scheme == "https" {
		usual = "443"
	}
	return net.JoinHostPort(strings.ToLower(r.URL.Hostname()), cmp.Or(r.URL.Port(), usual))
}

// Send makes the request, and follows redirects as far as they stay on its host. An error may come with a Status.
func (r Request) Send(ctx context.Context) (Reply, error) {
	for {
		reply, err := r.sendWithRetries(ctx)
		location := reply.header.Get("Location")
		if err != nil || location == "" || reply.Status/100 != 3 {
			return reply, err
		}
		next, err := r.redirected(reply.Status, location)
		if err != nil {
			return reply, err
		}
		if !r.sameHost(next) {
			reply.Next = &next
			return reply, nil
		}
		r = next
	}
}

// sameHost reports whether a redirect stays on r's host. An upgrade from http to https on the default ports does.
func (r Request) sameHost(next Request) bool {
	if r.URL.Scheme == next.URL.Scheme {
		return r.Host() == next.Host()
	}
	return next.URL.Scheme == "https" && strings.TrimSuffix(r.Host(), ":80") == strings.TrimSuffix(next.Host(), ":443")
}

func (r Request) redirected(status int, location string) (next Request, err error) {
	if r.redirects == maxRedirects {
		return r, fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	r.redirects++
	if whole, err := r.URL.Parse(location); err == nil {
		location = whole.String()
	}
	if r.URL, err = Address(location); err != nil {
		return r, fmt.Errorf("it redirects, but %w", err)
	}
	if status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect && r.Method != http.MethodHead {
		r.Method, r.Body = http.MethodGet, ""
	}
	return r, nil
}

// sendWithRetries retries only a GET, since any other request may have had its effect.
func (r Request) sendWithRetries(ctx context.Context) (Reply, error) {
	for try := 1; ; try++ {
		reply, err := r.sendOnce(ctx)
		asked, _ := strconv.ParseInt(reply.header.Get("Retry-After"), 10, 32)
		wait := max(firstWait<<(try-1), time.Duration(asked)*time.Second)
		if r.Method != http.MethodGet || try == maxTries || wait > maxWait || !isTransient(reply.Status, err) {
			return reply, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

// isTransient reports whether a retry could succeed.
func isTransient(status int, err error) bool {
	if err == nil {
		return slices.Contains([]int{408, 429, 500, 502, 503, 504}, status)
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, errTooLarge)
}

func (r Request) sendOnce(ctx context.Context) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL.String(), strings.NewReader(r.Body))
	if err != nil {
		return Reply{}, err
	}
	request.Header.Set("User-Agent", "reins")
	if r.Body != "" {
		request.Header.Set("Content-Type", contentTypeOf(r.Body))
	}
	client := http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: 15 * time.Second}).DialContext, TLSHandshakeTimeout: 15 * time.Second,
			DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 1 << 20,
		},
	}
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, cmp.Or(errors.Unwrap(err), err) // without the address, which the caller knows
	}
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, from: r.URL, header: response.Header}
	if response.ContentLength > maxReply && r.Method != http.MethodHead {
		return reply, errTooLarge
	}
	if reply.body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1)); len(reply.body) > maxReply {
		return reply, errTooLarge
	}
	return reply, err
}

func contentTypeOf(body string) string {
	switch {
	case json.Valid([]byte(body)):
		return "application/json"
	case strings.Contains(body, "=") && !strings.ContainsAny(body, " \n"):
		return "application/x-www-form-urlencoded"
	}
	return "text/plain; charset=utf-8"
}

// Text is the reply's body: a page as Markdown, a PDF as its text, and other text as it is.
func (r Reply) Text(ctx context.Context, converter document.Converter) (string, error) {
	if len(r.body) == 0 {
		return "", nil
	}
	if document.IsPDF(r.body) {
		return converter.Text(ctx, document.PDF, bytes.NewReader(r.body), int64(len(r.body)))
	}
	label := cmp.Or(r.header.Get("Content-Type"), http.DetectContentType(r.body))
	kind, parameters, _ := mime.ParseMediaType(label) // a faulty label names no kind
	isPage := kind == "text/html" || kind == "application/xhtml+xml"
	if !isPage { // only a page can name its own charset
		label = "text/plain; charset=" + cmp.Or(parameters["charset"], "utf-8")
	}
	decoded, err := charset.NewReader(bytes.NewReader(r.body), label)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(decoded)
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	switch {
	case err != nil:
		return "", err
	case bytes.IndexByte(text, 0) >= 0:
		return "", fmt.Errorf("it is binary (%.80s, %d bytes), not text", cmp.Or(kind, "of no known type"), len(r.body))
	case isPage:
		address := *r.from
		address.User = nil
		return converter.Markdown(ctx, bytes.NewReader(text), address.String())
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), nil
}
