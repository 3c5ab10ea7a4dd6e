package tools

import (
	"cmp"
	"context"
	"sync"
	"time"

	"agent/reins/tools/command"
	"agent/reins/tools/secret"
)

// Env is everything that a tool is given for one call, besides its arguments.
type Env struct {
	Workspace string            // absolute, with links resolved
	Added     []string          // further folders that count as the workspace, likewise
	Environ   []string          // the environment of commands
	Timeout   time.Duration     // for a call that sets none itself
	MaxOutput int               // in bytes; the gate cuts longer output, so a tool should stop at a better place itself
	Seen      map[string]string // each file's hash when the task last read or wrote it, by Change.Path; read-only
	Shown     func() []Shown    // what the model has seen of files in this session, oldest first; nil if the user makes the call
	Mask      *secret.Mask      // a tool hides secrets before it cuts or stores a text; nil hides none

	Sandbox Sandbox
	Session *SessionState     // nil outside a session: then nothing runs in the background, and no output is kept
	Live    func(tail string) // receives the end of a running command's output, from any goroutine; may be nil
	Memory  Memory            // nil if memory is off
}

// Sandbox says where commands may write.
type Sandbox = command.Sandbox

// TextLimit is how many bytes of MaxOutput a tool may fill with text. The rest is for the notes that it adds below.
func (e Env) TextLimit() int {
	const defaultMaxOutput, roomForNotes = 30_000, 300
	limit := cmp.Or(e.MaxOutput, defaultMaxOutput)
	return max(limit-roomForNotes, limit/2)
}

// Runner returns a runner for commands in this environment.
func (e Env) Runner() command.Runner {
	runner := command.Runner{Workspace: e.Workspace, Added: e.Added, Environ: e.Environ, Sandbox: e.Sandbox, MaxOutput: e.TextLimit(), Mask: e.Mask, Live: e.Live}
	if e.Session != nil {
		runner.Outputs = e.Session.Outputs
	}
	return runner
}

// SessionState is what tools keep from one call of a session to the next. It is safe for concurrent use.
type SessionState struct {
	Jobs    command.Jobs
	Outputs *command.Outputs

	mu      sync.Mutex
	folders []Folder
}

// Folder is a folder that a session may read without approval wherever it lies, such as a loaded skill's.
type Folder struct {
	Path  string   // absolute, with links resolved
	Files []string // those worth offering to the model, relative and with slashes
}

// NewSessionState returns a state that keeps long outputs in outputDir, which is made when it is first needed.
func NewSessionState(outputDir string) *SessionState {
	return &SessionState{Outputs: command.NewOutputs(outputDir)}
}

// Close stops the session's background commands, and waits for them to end.
func (s *SessionState) Close() {
	if s != nil {
		command.Stop(s.Jobs.Running()...)
	}
}

// SetFolders replaces the extra folders that the session may read. If two hold the same file, the later one wins.
func (s *SessionState) SetFolders(folders []Folder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.folders = folders
}

// Folders returns the folders given to SetFolders.
func (s *SessionState) Folders() []Folder {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.folders
}

// Paths lists what read_file can read besides the workspace: the latest kept outputs, and the files of the extra folders.
func (s *SessionState) Paths() []string {
	const maxOutputs = 5
	if s == nil {
		return nil
	}
	names := s.Outputs.Latest(maxOutputs)
	for _, folder := range s.Folders() {
		names = append(names, folder.Files...)
	}
	return names
}

// Memory holds the facts that last from one session to the next. Remember and Forget only prepare a change. Its errors are
// written for the model.
type Memory interface {
	Recall(ctx context.Context, query string) ([]string, error)
	Remember(ctx context.Context, text string, everywhere bool) (MemoryChange, error)
	Forget(ctx context.Context, text string) (MemoryChange, error)
}

// MemoryChange is a fact that is ready to be kept or removed.
type MemoryChange struct {
	Text  string
	Why   string // it needs approval for this reason; "" if the user's own message asked for it
	Apply func() error
}
