package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"agent/reins/tools/secret"
)

// Options are a Client's credentials, and what else the user has set for its requests. See model.Config for each.
type Options struct {
	APIKey, APIKeyEnv            string
	SavedKeys                    SavedKeys
	Headers                      map[string]string
	KeyOnDemand, HeadersOnDemand bool
	ExtraBody                    json.RawMessage
	CAFile                       string
	Debug                        string
}

// SavedKeys is the keys that the user has typed in. Each goes only to the server that it was typed for.
type SavedKeys struct {
	File     string            // only named in messages
	ByServer map[string]string // by Address.Origin
}

// forServer returns the options with the key that is saved for a server, unless the config names one for it.
func (o Options) forServer(base *url.URL) Options {
	o.APIKey = strings.TrimSpace(o.APIKey)
	if saved := strings.TrimSpace(o.SavedKeys.ByServer[origin(base)]); saved != "" && (o.APIKey == "" || o.KeyOnDemand) {
		o.APIKey, o.APIKeyEnv, o.KeyOnDemand = saved, o.SavedKeys.File, false
	}
	return o
}

func (o Options) keySource() string {
	return cmp.Or(o.APIKeyEnv, "the variable named by model.api_key_env")
}

// Header is one of the user's headers, with each ${NAME} in it filled in from the environment.
type Header struct {
	Name, Value string
	Variables   []string
}

// FillHeaders returns the headers in the order of their names.
func FillHeaders(written map[string]string) (headers []Header) {
	for _, name := range slices.Sorted(maps.Keys(written)) {
		h := Header{Name: name}
		h.Value = strings.TrimSpace(regexp.MustCompile(`\$\{\w+\}`).ReplaceAllStringFunc(written[name], func(reference string) string {
			variable := strings.Trim(reference, "${}")
			h.Variables = append(h.Variables, variable)
			return strings.TrimSpace(os.Getenv(variable))
		}))
		headers = append(headers, h)
	}
	return headers
}

// IsSecret reports whether the header's name, or that of a variable in it, says that it holds a secret.
func (h Header) IsSecret() bool {
	return secret.IsName(h.Name) || slices.ContainsFunc(h.Variables, secret.IsName)
}

// checkCredentials fails if the key or a header could not be sent over HTTP.
func (c *Client) checkCredentials() error {
	if !fitsHeader(c.options.APIKey) {
		return fmt.Errorf("the key in %s holds a line break or another control character: set it again", c.options.keySource())
	}
	for _, h := range c.headers {
		if h.Name == "" || strings.ContainsAny(h.Name, " :") || !fitsHeader(h.Name) || !fitsHeader(h.Value) {
			return fmt.Errorf("the header %q cannot be sent: in model.headers, give it a one-word name and a one-line value", h.Name)
		}
		if i := slices.IndexFunc(h.Variables, isUnset); i >= 0 && !c.options.HeadersOnDemand {
			return fmt.Errorf("the header %q needs the variable %s, which is not set: set it, or change model.headers", h.Name, h.Variables[i])
		}
	}
	return nil
}

func isUnset(variable string) bool { return strings.TrimSpace(os.Getenv(variable)) == "" }

func fitsHeader(value string) bool { return !strings.ContainsFunc(value, unicode.IsControl) }

const maxCAFile = 4 << 20

// trusting returns settings that trust the authorities in a PEM file besides the system's. With no file, it returns nil.
func trusting(file string) (*tls.Config, error) {
	if file == "" {
		return nil, nil
	}
	if info, err := os.Stat(file); err == nil && (!info.Mode().IsRegular() || info.Size() > maxCAFile) {
		return nil, fmt.Errorf("model.ca_file names %s, which must be an ordinary file of up to %d MB", file, maxCAFile>>20)
	}
	certificates, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("model.ca_file cannot be read: %w", err)
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("cannot read this system's certificates: %w", err)
	}
	if !pool.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("model.ca_file names %s, which holds no certificate in PEM form: convert it with `openssl x509 -inform der`", file)
	}
	return &tls.Config{RootCAs: pool}, nil
}
