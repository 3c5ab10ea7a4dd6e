// Package wire is the contract between package model and a protocol: the Wire interface, the Request that it
// sends, and the Stream that gathers its reply. Packages ollama and openai implement it.
package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
)

// Wire is one protocol for talking to a model server. Its errors come from transport.Client.Explain.
type Wire interface {
	// URL is the server's address, in a form that model.Dial accepts again.
	URL() *url.URL
	// EmbedURL is the endpoint for embeddings.
	EmbedURL() *url.URL
	// Models lists all that the server has. The error is transport.ErrNoPage if it keeps no list.
	Models(ctx context.Context) ([]Listed, error)
	// Describe learns about a model. Only a router, which knows nothing of it before, is made to load it.
	Describe(ctx context.Context, name string) (Traits, error)
	// OptionalFields names the fields that Chat would send for r, and that a server may refuse.
	OptionalFields(r Request) []string
	// Chat streams one reply into out. It returns nil only if the reply was finished.
	Chat(ctx context.Context, r Request, out *Stream) error
}

// Info is a model as its server lists it.
type Info struct {
	Name       string
	Size       int64  // in bytes; 0 if the server does not say
	Parameters string // such as "8.2B"; empty if the server does not say
}

// Listed is an entry in a server's list of models.
type Listed struct {
	Info
	CannotChat bool
}

// Traits is what a server says of a model. A number is 0 if it is unknown, and a window is in tokens.
type Traits struct {
	Window       int // the one to use: from the config, or else from the server
	Served       int // the window that the server says it gives a request
	Trained      int // the model's own window
	Parameters   int64
	NoTools      string // if it cannot call tools, what the user can do about that
	GarblesTools bool   // its template shows the model something other than their schemas
	NoImages     bool   // false if the server does not say
	Unloaded     bool   // the server has a window for it only once a request has loaded it
	Remote       bool   // the server passes its requests on to a cloud
	LeastThink   string // its lowest level of thinking, if it cannot stop
}

// ParseParameters reads a model's size as servers write it, such as "8.2B". One such as "8x7B" gives 0.
func ParseParameters(size string) int64 {
	size = strings.NewReplacer("K", "e3", "M", "e6", "B", "e9", "T", "e12", " ", "").Replace(strings.ToUpper(size))
	rounded, _ := strconv.ParseFloat(size, 64)
	return int64(rounded)
}

// Request is one request to a model, for any wire.
type Request struct {
	Model        string
	Window       int // in tokens, as far as it is known
	ServerWindow int // the window that Ollama is told to allocate
	Size         int // of the prompt in tokens, as estimated
	Turns        []Turn
	Tools        []journal.Tool
	NoCalls      bool            // the tools are there only to keep the cache; Ollama cannot be told so
	Schema       json.RawMessage // if set, the server holds the reply to it
	MaxTokens    int
	Temperature  *float64
	ReplyLimit   int // the most that the server takes as a limit on the reply; 0 if it has named none
	Think        string
	LeastThink   string   // as in Traits
	RawPatterns  bool     // the server matches a schema's pattern against a string's JSON spelling, not its value
	Logprobs     bool     // ask for the probabilities of tokens
	Workarounds  []string // the optional fields to leave out, among others that only package model reads
}

// ThinkingOff reports whether the request asks for no thinking.
func (r Request) ThinkingOff() bool { return r.Think == "off" || r.Think == "none" }

// SkipsThinking reports whether the request asks for no thinking, of a model that can do without.
func (r Request) SkipsThinking() bool { return r.ThinkingOff() && r.LeastThink == "" }

// Limited returns a limit on the reply, lowered to what the server takes.
func (r Request) Limited(tokens int) int { return min(tokens, cmp.Or(r.ReplyLimit, tokens)) }

// Sends reports whether an optional field may be sent.
func (r Request) Sends(field string) bool {
	return !slices.Contains(r.Workarounds, field)
}

// Both wires ask for the probabilities of tokens in the same way.
const (
	LogprobsField = "logprobs"
	TopLogprobs   = 20 // alternatives for each token; OpenAI gives no more
)

// The roles of a turn, as both wires name them.
const (
	RoleSystem    = "system"
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

// Turn is one message of a request.
type Turn struct {
	Role, Text     string
	Images         []*journal.Image // in a user's turn
	Reasoning      string
	ReasoningField string         // the name under which the server sent the reasoning
	Calls          []journal.Call // their arguments are JSON objects
	Answers        journal.Call   // in a tool's turn, the call whose result it is

	// Only the OpenAI wire has a place for these.
	Details  json.RawMessage // OpenRouter's reasoning_details, without which some providers refuse the calls
	Opaque   string          // as in journal.Reply
	NullText bool            // the content is null
	Named    bool            // a tool's turn names its tool
}

// JoinUserTurns makes one turn of the user turns at the start, and says how many there were.
func JoinUserTurns(turns []Turn) (Turn, int) {
	var texts []string
	var images []*journal.Image
	for _, t := range turns {
		if t.Role != RoleUser {
			break
		}
		texts, images = append(texts, t.Text), append(images, t.Images...)
	}
	return Turn{Role: RoleUser, Text: strings.Join(texts, "\n\n"), Images: images}, len(texts)
}

// Estimate returns the rough size of turns and tools, in tokens.
func Estimate(turns []Turn, tools []journal.Tool) (total int) {
	for _, t := range turns {
		total += tokens.Count(t.Text, t.Reasoning)
		for _, call := range t.Calls {
			total += tokens.Count(call.Name, call.Arguments)
		}
	}
	for _, tool := range tools {
		total += tokens.Count(tool.Name, tool.Description, string(tool.Schema))
	}
	return total
}
