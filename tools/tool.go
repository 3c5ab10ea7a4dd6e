// Package tools holds what a model can do, and the contract that the engine's gate holds each tool to.
//
// A call has two steps. Prepare works out what it would do and changes nothing; the gate then decides,
// asks, records the intent and only then runs the Action. No tool asks for permission itself.
package tools

import (
	"context"
	"encoding/json"
	"time"

	"agent/reins/tools/secret"
)

// Tool is one thing that a model can call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // flat, since Ollama drops bounds, defaults and oneOf

	// Prepare gets arguments that fit Schema. Its error is written for the model: what was wrong, and what to try.
	Prepare func(ctx context.Context, env Env, arguments json.RawMessage) (Action, error)
}

// Env is the world of one call.
type Env struct {
	Workspace string            // absolute, with links resolved
	Environ   []string          // for commands
	Timeout   time.Duration     // for a command that names none
	MaxOutput int               // in bytes; the gate cuts what is longer, so a tool that can stop at a better place does
	Seen      map[string]string // each file's hash when the task last read or wrote it, by Change.Path; read-only
	Shown     func() []Shown    // what the session has let the model know of files, oldest first; nil if the user makes the call
	Mask      *secret.Mask      // a tool hides secrets before it cuts or keeps a text; nil hides none

	Sandbox Sandbox
	Shells  *Shells           // the session's background commands and kept outputs; nil keeps none
	Live    func(tail string) // takes the end of a running command's output, from any goroutine; may be nil
	Memory  Memory            // nil if it is off

	encodings *encodings // the registry's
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

// Result is what came of an action.
type Result struct {
	Output   string // for the model: valid UTF-8, never empty
	Note     string // for the user, in a few words: "84 lines", "+2 −1", "exit 1", "file not found"
	Failed   bool
	ExitCode *int              // a command's, if it ran to its end
	Silent   bool              // a command printed nothing
	Job      <-chan struct{}   // set if the command runs on in the background, and closed when it ends
	Seen     map[string]string // what to add to Env.Seen
	Shown    *Shown            // what to add to Env.Shown
	Plan     []PlanItem        // the task's whole plan, if the call sets it
	Kept     string            // the path at which read_file finds all of an output that was cut
	Image    *Image            // for a model that sees
	Next     *Action           // a further step that needs a decision of its own; if it is not taken, this result stands

	Needs  []string // the optional arguments that Output tells the model to give, such as offset
	Quotes bool     // Output, after its first line, is the file's text to use as old_string
}

// PlanItem is one step of the model's own plan.
type PlanItem struct {
	Text string
	Done bool
}
