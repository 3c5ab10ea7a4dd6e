package plugin

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"agent/reins/tools/secret"
)

// Config is one plugin: a Command to run, or a URL to reach.
type Config struct {
	Name string // unique in a Set

	Command string            // found on reins' own PATH, or relative to Dir
	Args    []string          // passed as they are, with no shell
	Dir     string            // relative to the workspace, which is the default
	Env     map[string]string // all that it gets beyond PATH, HOME, the locale, proxies and the like

	URL     string
	Headers map[string]string // sent to the URL's host alone
	SSE     bool              // the URL is known to use the older HTTP transport, so the newer is not tried

	Timeout time.Duration // for its start, and for each call; a minute if zero
	Enabled []string      // the tools to offer, by the server's names or by reins'; all if nil
}

func (c Config) timeout() time.Duration { return cmp.Or(max(c.Timeout, 0), time.Minute) }

// check returns what is wrong with the config, or nil.
func (c Config) check() *fault {
	switch address, err := url.Parse(c.URL); {
	case c.Command == "" && c.URL == "":
		return &fault{"has neither a command nor a url", "Give it one of them."}
	case c.Command != "" && c.URL != "":
		return &fault{"has both a command and a url", "Remove one of them."}
	case c.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return &fault{"has a url that is not an http or https address", "Write it like http://localhost:3001/mcp."}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(c.Headers[name]) {
			return faultf("Look for a line break in it, or a space in its name.", "has a header, %.80q, that HTTP does not allow", name)
		}
	}
	return nil
}

// networkVariables say which proxy to use and which certificates to trust. Programs differ on their case, so any case counts.
const networkVariables = `HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY GRPC_PROXY NO_GRPC_PROXY NODE_USE_ENV_PROXY
	NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY NPM_CONFIG_NOPROXY PIP_PROXY
	SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE AWS_CA_BUNDLE GIT_SSL_CAINFO GIT_SSL_CAPATH
	NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA NPM_CONFIG_CAFILE DENO_CERT DENO_TLS_CA_STORE
	PIP_CERT UV_NATIVE_TLS UV_SYSTEM_CERTS GRPC_DEFAULT_SSL_ROOTS_FILE_PATH`

// network returns the user's networkVariables as NAME=value, less those that the plugin sets itself in any case.
func (c Config) network() []string {
	passed := map[string]bool{}
	for name := range strings.FieldsSeq(networkVariables) {
		passed[name] = true
	}
	for name := range c.Env {
		delete(passed, strings.ToUpper(name))
	}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !passed[strings.ToUpper(name)]
	})
}

// environ returns the plugin's environment: the few variables that programs need on Unix and on Windows, and then its own.
func (c Config) environ() []string {
	environ := append([]string{}, c.network()...) // nil would pass on all of reins'
	for name := range strings.FieldsSeq(`PATH HOME USER LOGNAME SHELL LANG LC_ALL LC_CTYPE TZ TMPDIR
		XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR
		APPDATA LOCALAPPDATA COMSPEC HOMEDRIVE HOMEPATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES
		SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE`) {
		if value, ok := os.LookupEnv(name); ok {
			environ = append(environ, name+"="+value)
		}
	}
	for name, value := range c.Env {
		environ = append(environ, name+"="+value)
	}
	return environ
}

// Settings returns the plugin's variables and headers, as NAME=value.
func (c Config) Settings() (settings []string) {
	for _, values := range []map[string]string{c.Env, c.Headers} {
		for name, value := range values {
			settings = append(settings, name+"="+value)
		}
	}
	return settings
}

// mask hides the plugin's secrets in its status, since servers like to print them when they fail.
func (c Config) mask(text string) string {
	const shortest = 8 // anything shorter, such as "Bearer" or "true", is a common word
	for _, setting := range append(c.Settings(), c.network()...) {
		name, value, _ := strings.Cut(setting, "=")
		if address, err := url.Parse(value); err == nil && address.User != nil { // a proxy's login
			text = strings.ReplaceAll(text, value, address.Redacted())
		}
		for word := range strings.FieldsSeq(value) {
			if len(word) >= shortest && secret.IsName(name) {
				text = strings.ReplaceAll(text, word, "[hidden]")
			}
		}
	}
	return text
}
