// Package model asks a model server for the next turn of a conversation.
//
// A request passes through three layers, and its reply comes back through them:
//
//   - a mode turns journal events into a request that suits any server;
//   - an exchange queues it, times it, and tries it again, reshaped if the server refused its shape;
//   - a wire, Ollama's or OpenAI's, sends it and gathers the reply as it streams.
//
// Errors are written for the user: what happened, at which address, and what to do. None holds a secret.
package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Config says where a model is and how to ask it. The zero value is Ollama on this machine.
type Config struct {
	BaseURL  string // as a person would type it
	Provider string // auto (or ""), ollama or openai
	Name     string

	APIKey    string
	APIKeyEnv string // where the key comes from; only named in messages
	Headers   map[string]string

	// These hold back what may be meant for another server, until this one asks with a 401 or a 403.
	KeyOnDemand     bool // OpenAI gets the key of OPENAI_API_KEY at once
	HeadersOnDemand bool // those whose names suggest a secret

	Context         int      // the window in tokens; 0 asks the server
	MaxOutputTokens int      // 0: half the window on Ollama, else the server's choice
	ToolCalls       string   // the calling mode: auto (or ""), native, prompt or guided
	Bare            bool     // native calls are taken as the server gives them: none is mended, or read from the text
	Temperature     *float64 // nil leaves it to the server
	Think           string   // on, off or a level; "" leaves it to the server
	KeepAlive       string   // how long Ollama keeps the model loaded: a duration, or seconds; "" is 30 minutes

	FirstTokenTimeout time.Duration // 0: 10 minutes
	IdleTimeout       time.Duration // 0: 2 minutes, but 10 on Ollama, which is silent while it writes a call
	Retries           int           // further tries after a transient fault
	MaxConcurrent     int           // 0: 1 on Ollama, else 4

	Debug string // a folder for the raw traffic; "" keeps none
}

// Limits on what a server may send.
const (
	maxLine      = 8 << 20 // one event of a stream
	maxReply     = 8 << 20 // text, reasoning and calls together
	maxCalls     = 256     // in one reply
	maxPage      = 32 << 20
	maxErrorBody = 64 << 10
)

func (c Config) check() error {
	if !slices.Contains([]string{"", "auto", "ollama", "openai"}, c.Provider) {
		return fmt.Errorf("there is no provider %q: use auto, ollama or openai", c.Provider)
	}
	if !c.autoMode() && modes[c.ToolCalls] == nil {
		known := strings.Join(slices.Sorted(maps.Keys(modes)), ", ")
		return fmt.Errorf("there is no calling mode %q: set model.tool_calls to one of auto, %s", c.ToolCalls, known)
	}
	if !fitsHeader(c.APIKey) {
		return fmt.Errorf("the key in %s holds a line break or another control character: set it again", c.keySource())
	}
	for name, value := range c.Headers {
		if name == "" || strings.ContainsAny(name, " :") || !fitsHeader(name) || !fitsHeader(value) {
			return fmt.Errorf("the header %q cannot be sent: in model.headers, give it a one-word name and a one-line value", name)
		}
	}
	_, err := c.keepAlive()
	return err
}

func (c Config) autoMode() bool { return c.ToolCalls == "" || c.ToolCalls == "auto" }

func fitsHeader(value string) bool {
	return !strings.ContainsFunc(strings.TrimSpace(value), unicode.IsControl)
}

func (c Config) keySource() string {
	return cmp.Or(c.APIKeyEnv, "the variable named by model.api_key_env")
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
