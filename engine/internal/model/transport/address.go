package transport

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const ollamaPort = "11434"

// ChatPath is the OpenAI wire's chat endpoint, below its base URL.
const ChatPath = "/chat/completions"

// The address is not quoted, since it may hold a password.
var errAddress = errors.New("the base URL is not an HTTP address: write it like http://127.0.0.1:11434 or https://example.com/v1")

// Address is a base URL, without any endpoint that was typed with it.
type Address struct {
	base  url.URL
	exact bool // it was typed with the chat endpoint, so nothing is missing from its path
}

// ParseAddress reads a base URL as people type it.
func ParseAddress(typed string) (Address, error) {
	typed = strings.Trim(strings.TrimSpace(typed), `"'<>`)
	if beforeQuery, _, _ := strings.Cut(typed, "?"); !strings.Contains(beforeQuery, "://") {
		typed = withScheme(typed)
	}
	u, err := url.Parse(typed)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || !validPort(u.Port()) {
		return Address{}, errAddress
	}
	u.Host = strings.ToLower(u.Host)
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil && ip.IsUnspecified() {
		// A server listens on such an address, but not every system can connect to it.
		loopback := "[::1]"
		if ip.Is4() {
			loopback = "127.0.0.1"
		}
		u.Host = strings.TrimSuffix(loopback+":"+u.Port(), ":")
	}
	path := strings.TrimRight(regexp.MustCompile(`//+`).ReplaceAllString(u.Path, "/"), "/")
	path, exact := cutSuffix(path, ChatPath)
	if !exact {
		path, _ = cutSuffix(path, "/api/chat", "/api/generate", "/api/tags", "/completions", "/responses", "/models")
	}
	if root, versioned := cutSuffix(path, "/v1"); versioned {
		path = root + "/v1"
	}
	return Address{url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: path, RawQuery: u.RawQuery}, exact}, nil
}

// withScheme completes an address as Ollama does: a bare host means port 11434.
// But a domain with a path, such as example.com/v1, is a hosted service.
func withScheme(typed string) string {
	end := strings.IndexAny(typed+"/", "/?#")
	start := strings.LastIndex(typed[:end], "@") + 1
	user, host, rest := typed[:start], typed[start:end], typed[end:]
	if _, err := strconv.Atoi(host); err == nil {
		host = ":" + host
	}
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name = strings.Trim(host, "[]")
	}
	if strings.EqualFold(name, "http") || strings.EqualFold(name, "https") {
		return typed // a mistyped scheme, as in http:/box
	}
	isDomain := strings.Contains(name, ".") && net.ParseIP(name) == nil
	scheme := "http://"
	switch {
	case port == "" && isDomain && len(rest) > 1:
		return "https://" + typed
	case port == "443":
		scheme = "https://"
	}
	return scheme + user + net.JoinHostPort(cmp.Or(name, "127.0.0.1"), cmp.Or(port, ollamaPort)) + rest
}

func validPort(port string) bool {
	_, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil
}

// cutSuffix removes the first of the suffixes that path has, in either case.
func cutSuffix(path string, suffixes ...string) (string, bool) {
	for _, suffix := range suffixes {
		if start := len(path) - len(suffix); start >= 0 && strings.EqualFold(path[start:], suffix) {
			return path[:start], true
		}
	}
	return path, false
}

// At returns the address with another path.
func (a Address) At(path string) *url.URL {
	a.base.Path = path
	return &a.base
}

// Root is the address without /v1 or /api. A server's own endpoints lie below it.
func (a Address) Root() *url.URL {
	path, _ := cutSuffix(a.base.Path, "/v1", "/api")
	return a.At(path)
}

// OpenAIBases returns the places where the OpenAI wire may be spoken, likeliest first.
func (a Address) OpenAIBases() []*url.URL {
	typed, versioned := a.At(a.base.Path), a.At(a.base.Path+"/v1")
	switch {
	case a.exact || strings.HasSuffix(typed.Path, "/v1"):
		return []*url.URL{typed}
	case typed.Path == "":
		return []*url.URL{versioned, typed}
	default:
		return []*url.URL{typed, versioned}
	}
}

// IsChatAtTop reports whether the user typed /chat/completions directly after the host.
func (a Address) IsChatAtTop() bool { return a.exact && a.base.Path == "" }

// Origin is the address's scheme, host and port.
func (a Address) Origin() string { return origin(&a.base) }

func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

// Display returns an address without the parts that may hold a secret.
func Display(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
