package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"agent/reins/engine/internal/model/mode"
	"agent/reins/engine/internal/model/transport"
)

// Config says where a model is and how to ask it. The zero value is Ollama on this machine.
type Config struct {
	BaseURL  string // as a person would type it
	Provider string // auto (or ""), ollama or openai
	Name     string

	APIKey    string
	APIKeyEnv string            // where the key comes from; only named in messages
	SavedKeys SavedKeys         // one for this server is used unless APIKey is set and not on demand
	Headers   map[string]string // ${NAME} in a value is that variable
	CAFile    string            // PEM: authorities to trust besides the system's

	// These hold back credentials that may be meant for another server, until this one answers 401 or 403.
	KeyOnDemand     bool // but OpenAI itself gets OPENAI_API_KEY at once
	HeadersOnDemand bool // only the headers that hold a variable, or whose names suggest a secret

	Context         int      // the window in tokens; 0 asks the server
	MaxOutputTokens int      // 0: half the window on Ollama, else the server's choice
	ToolCalls       string   // the calling mode: auto (or ""), native, prompt or guided
	Bare            bool     // native calls are taken as the server gives them: none is mended, or read from the text
	Temperature     *float64 // nil leaves it to the server
	Think           string   // on, off, none or a level; "" leaves it to the server
	KeepAlive       string   // how long Ollama keeps the model loaded: a duration, or seconds; "" is 30 minutes

	ExtraBody json.RawMessage // an object that is merged, deeply, into each chat request

	FirstTokenTimeout time.Duration // 0: 10 minutes
	IdleTimeout       time.Duration // 0: 2 minutes, but 10 on Ollama, which is silent while it writes a call
	Retries           int           // further tries after a transient fault
	MaxConcurrent     int           // 0: 1 on Ollama, else 4
	QueueDir          string        // where processes share those places; "" shares none

	Debug string // a folder for the raw traffic; "" keeps none
}

// SavedKeys is the keys that the user has typed in, by server.
type SavedKeys = transport.SavedKeys

// MovedTo returns the config for another server. If it named one, that server's credentials are held back until the new one
// asks for them, and its extra fields, which may hold a key too, are dropped.
func (c Config) MovedTo(address string) Config {
	if c.BaseURL != "" && c.BaseURL != address {
		c.KeyOnDemand, c.HeadersOnDemand, c.ExtraBody = true, true, nil
	}
	c.BaseURL = address
	return c
}

// WithSavedKey returns the config with a key that is for its present server alone, in place of any other.
func (c Config) WithSavedKey(key string) (Config, error) {
	address, err := transport.ParseAddress(c.BaseURL)
	keys := map[string]string{}
	maps.Copy(keys, c.SavedKeys.ByServer)
	keys[address.Origin()] = key
	c.SavedKeys.ByServer, c.KeyOnDemand = keys, true
	return c, err
}

// Secrets returns every credential that the config holds, and the variables that they come from.
func (c Config) Secrets() (values, variables []string) {
	values, variables = slices.AppendSeq([]string{c.APIKey}, maps.Values(c.SavedKeys.ByServer)), []string{c.APIKeyEnv}
	for _, h := range transport.FillHeaders(c.Headers) {
		if h.IsSecret() {
			values, variables = append(values, h.Value), append(variables, h.Variables...)
			for _, variable := range h.Variables {
				values = append(values, os.Getenv(variable))
			}
		}
	}
	return values, variables
}

// requestSettings changes with any setting that may have caused the refusal of a field.
func (c Config) requestSettings() string {
	settings, _ := json.Marshal(struct { // ExtraBody is JSON, and the rest always encode
		Think       string
		Temperature *float64
		MaxTokens   int
		ExtraBody   json.RawMessage
	}{c.Think, c.Temperature, c.MaxOutputTokens, c.ExtraBody})
	return digest(string(settings), 16)
}

func (c Config) check() error {
	if !slices.Contains([]string{"", "auto", "ollama", "openai"}, c.Provider) {
		return fmt.Errorf("there is no provider %q: use auto, ollama or openai", c.Provider)
	}
	if !c.autoMode() && mode.ByName[c.ToolCalls] == nil {
		known := strings.Join(slices.Sorted(maps.Keys(mode.ByName)), ", ")
		return fmt.Errorf("there is no calling mode %q: set model.tool_calls to one of auto, %s", c.ToolCalls, known)
	}
	return nil
}

func (c Config) autoMode() bool { return c.ToolCalls == "" || c.ToolCalls == "auto" }

func (c Config) transportOptions() transport.Options {
	return transport.Options{
		APIKey: c.APIKey, APIKeyEnv: c.APIKeyEnv, SavedKeys: c.SavedKeys, Headers: c.Headers, CAFile: c.CAFile, ExtraBody: c.ExtraBody,
		KeyOnDemand: c.KeyOnDemand, HeadersOnDemand: c.HeadersOnDemand, Debug: c.Debug,
	}
}

// keepAlive is long by default, since Ollama's own 5 minutes would lose the prompt cache during a slow approval.
func (c Config) keepAlive() (time.Duration, error) {
	text := cmp.Or(c.KeepAlive, "30m")
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf(`model.keep_alive is %q: use a duration such as "30m", or "-1" for ever`, c.KeepAlive)
	}
	return duration, nil
}
