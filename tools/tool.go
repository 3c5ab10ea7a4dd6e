// Package tools is the contract between the engine and anything that a model can call.
//
// A call has two steps. [Tool].Prepare works out what the call would do, changes nothing, and returns an [Action]. The
// engine's gate then decides, asks the user if it must, and calls Action.Run, which returns a [Result]. No tool asks for
// permission itself. A [Registry] finds the tool for a call and checks its arguments.
//
// Start in tool.go. The tools themselves are in builtin, skill and plugin.
package tools

import (
	"context"
	"encoding/json"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/fspath"
)

// Tool is one thing that a model can call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // flat, since Ollama drops bounds, defaults and oneOf

	// Prepare gets arguments that fit Schema. Its error is written for the model: what was wrong, and what to try.
	Prepare func(ctx context.Context, env Env, arguments json.RawMessage) (Action, error)
}

// Effect is how much harm a call could do.
type Effect string

// The effects, mildest first.
const (
	Read  Effect = "read"
	Write Effect = "write"
	Risky Effect = "risky"
)

// Action is a call that is ready to run.
type Action struct {
	Effect    Effect
	Why       string // what makes it risky, in a few words for the user
	Subject   string // the path, the pattern or the whole command
	Command   bool   // Subject is a shell command
	Host      string // the one that it contacts, with its port
	Sends     bool   // it may change something there
	Sandboxed bool
	Escapes   bool    // it repeats a command outside the sandbox, so only the user can allow it
	OnJob     bool    // it reads the output of a command in the background, and may wait for more
	Change    *Change // what Run will write, if that is known
	Source    Source  // zero for a built-in tool

	// Run returns promptly once ctx ends, with the output so far.
	Run func(ctx context.Context) Result
}

// Source is where a tool comes from.
type Source struct {
	Tool          string // its own name, by which rules know it
	Name          string // "skill NAME" or "plugin NAME"
	Version, Hash string // a skill's
}

// Change is new content for one file.
type Change struct {
	Path           string // relative to the workspace, with slashes, if it lies inside; else absolute
	Before, After  string // the content's SHA-256 in hex; Before is empty for a new file
	Diff           string // unified
	Added, Removed int    // lines
	Had            int    // the lines that the file had
	Old, New       []byte // the contents that Before and After are of
}

// Result is the outcome of an Action. Output is for the model alone: the engine reads the other fields, never the text.
type Result struct {
	Output   string // for the model: valid UTF-8, never empty
	Note     string // for the user, in a few words: "84 lines", "+2 −1", "exit 1", "file not found"
	Notice   string // a sentence that the user must not miss
	Failed   bool
	ExitCode *int              // a command's, if it ran to its end
	Silent   bool              // a command printed nothing
	Job      <-chan struct{}   // set if the command runs on in the background, and closed when it ends
	Seen     map[string]string // what to add to Env.Seen
	Shown    *Shown            // what to add to Env.Shown
	Plan     []PlanItem        // the task's whole plan, if the call sets it
	Kept     string            // the path at which read_file finds all of an output that was cut
	Image    *Image            // one that the user has named, for a model that accepts images
	Pictures []*Image          // those that the tool has returned
	Next     *Action           // a follow-up that needs its own approval; if it is denied, this result is used

	Needs  []string // the optional arguments that Output tells the model to give, such as offset
	Quotes bool     // Output, after its first line, is the file's text to use as old_string
}

// PlanItem is one step of the model's own plan.
type PlanItem struct {
	Text string
	Done bool
}

// Shown records what one call showed the model of a file: some lines that it read, a change that it made, or the whole file.
// write_file uses these to refuse to replace content that the model has not seen.
type Shown struct {
	Path  string // as in Change.Path
	Hash  string // of the content
	From  string // for a change to a part, the hash before it; the model knows the new content only if it knew that one
	First int    // for a read, the first and the last line that came whole; else 0
	Last  int
	Lines int // for a read, all that the file has
}

// Cap keeps the head and tail of text within limit bytes, saying how much was cut and how to get the rest.
// The result is valid UTF-8.
func Cap(text string, limit int) string { return clip.Ends(text, limit) }

// TempFilePrefix starts the name of a file that is written first and then renamed over its target.
// Listings and snapshots leave such files out.
const TempFilePrefix = fspath.TempFilePrefix
