package model

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"

	"agent/reins/store/journal"
)

// wire is one protocol for talking to a model server.
type wire interface {
	// url is the server's address, in a form that Dial accepts again.
	url() *url.URL
	// models lists all that the server has. The error is errNoPage if it keeps no list.
	models(ctx context.Context) ([]listed, error)
	// describe learns about a model without loading it.
	describe(ctx context.Context, name string) (traits, error)
	// optional names the fields that chat would send for r, and that a server may refuse.
	optional(r request) []string
	// chat streams one reply into out. It returns nil only if the reply was finished.
	chat(ctx context.Context, r request, out *stream) error
}

// traits is what a server says of a model.
type traits struct {
	window       int    // in tokens; 0 if unknown
	served       int    // the window that the server says it gives a request; 0 if unknown
	trained      int    // the model's own window; 0 if unknown
	parameters   count  // 0 if unknown
	noTools      string // if it cannot call tools, what the user can do about that
	garblesTools bool   // its template shows the model something other than their schemas
	blind        bool   // it takes no images; false if the server does not say
}

// request is one question to a model, in no wire's terms.
type request struct {
	model       string
	window      int // as far as it is known
	served      int // the window that Ollama is told
	size        int // of the prompt, as estimated
	turns       []turn
	tools       []journal.Tool
	schema      json.RawMessage // if set, the server holds the reply to it
	maxTokens   int
	temperature *float64
	think       string
	rawPatterns bool     // the server holds a string's JSON spelling to a pattern, and not its value
	odds        bool     // the server is to give the probabilities of tokens
	progress    bool     // the server is to report as it reads the prompt
	lessons     []string // the optional fields to leave out, and the remedies to apply
}

func (r request) sends(field string) bool {
	return !slices.Contains(r.lessons, field)
}

// The roles of a turn, as both wires name them.
const (
	roleSystem    = "system"
	roleUser      = "user"
	roleAssistant = "assistant"
	roleTool      = "tool"
)

// turn is one message of a request.
type turn struct {
	role, text     string
	images         []*journal.Image // in a user's turn
	reasoning      string
	reasoningField string
	calls          []journal.Call // their arguments are JSON objects
	answers        journal.Call   // in a tool's turn

	// Only the OpenAI wire has a place for these.
	details  json.RawMessage // OpenRouter's record of the reasoning
	nullText bool            // the content is null
	named    bool            // a tool's turn names its tool
}
