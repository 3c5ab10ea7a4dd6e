// Package engine runs tasks: it asks a model, passes each of its calls through one gate, and journals every step.
//
// A front end opens a Session, calls its methods (Send, Answer, Pause, Cancel) and watches it through a Cursor.
// Each running task is a goroutine that never waits for a watcher. Start reading at loop.go.
package engine

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"agent/reins/engine/internal/guard"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/plugin"
	"agent/reins/tools/skill"
)

var errClosed = errors.New("the engine is closed")

// Config is all that an Engine needs to know.
type Config struct {
	DataDir      string
	Model        ModelConfig
	SystemPrompt string         // replaces the built-in one; the workspace, the OS and the project's instructions still follow
	Budget       journal.Budget // for each task, and again for each resume
	Approve      ApprovalMode   // each session's, until SetApproval
	ToolTimeout  time.Duration
	Tools        []string // the tools on offer, where * is any text; nil means all. Scripts come with "skill"
	Unattended   bool     // there is no one to ask, so a call that would ask is denied
	Allow, Deny  []string // rules, such as "go test *"
	Protect      []string // paths that must stay as they are, such as "tests/**"
	Reveal       []string // the secrets that the model may see, by name or placeholder
	Sandbox      tools.Sandbox
	Memory       MemoryConfig
	Trace        TraceConfig

	Skills  []skill.Skill
	Plugins []plugin.Config
	Effects map[string]tools.Effect // of scripts and plugins' tools, by a pattern of the name; the rest are risky

	// Origin, if set, names the workspace whose memory and saved rules one that is a copy of it shares.
	Origin func(workspace string) string `json:"-"`

	// MayAsk, if set, is called before each round. An error cancels the task, and is shown as the reason.
	MayAsk func(journal.Session) error `json:"-"`

	// Profiles is the other servers that a session may move to, by name. Model is among them, under the name Profile.
	// Small, Large and Memory.Embed are on the server of the one named "", as is a profile with no BaseURL.
	Profiles map[string]ModelConfig
	Profile  string

	Guards Guards
	Checks journal.Required // of each session's tasks, until SetChecks
	Small  string           // the model for side requests, on the same server; "" is the main one
	Large  string           // the model that takes over a task that a guard would pause; "" is none
	Prices map[string]Price // by the model's name
}

// Guards says when each guard acts. Its zero value turns them all off.
type Guards = guard.Config

// DefaultGuards returns the settings that reins comes with.
func DefaultGuards() Guards {
	return guard.Config{Repeat: 3, RepeatPause: 5, Stall: 5, StallPause: 10, Breaker: 5, Corrections: 3, Babble: true, EarlyStop: 2, Damage: "auto", Completion: 3, Syntax: true}
}

// Engine runs any number of sessions. It is safe for concurrent use.
type Engine struct {
	config    Config
	store     *store.Store
	snapshots *snapshots
	tools     *tools.Registry // the built-in ones
	plugins   pluginSets
	links     map[string]*link // by profile
	secrets   secrets
	tracer    *tracer

	mu       sync.Mutex
	sessions map[string]*Session
	closed   bool
}

// New returns an Engine. It contacts the model's server only once a task needs it.
func New(config Config) (*Engine, error) {
	if b := config.Budget; b.Rounds <= 0 || b.Tokens <= 0 || b.Calls <= 0 || b.Time <= 0 || config.ToolTimeout <= 0 {
		return nil, errors.New("every budget, and the tool timeout, must be above zero")
	}
	if err := config.Approve.check(); err != nil {
		return nil, err
	}
	sessions, err := store.Open(config.DataDir)
	if err != nil {
		return nil, err
	}
	offered := slices.DeleteFunc(builtin.Tools(), func(tool tools.Tool) bool {
		return tool.Name == "memory" && !config.Memory.Enabled || !config.enables(tool.Name)
	})
	config.Profiles = config.allProfiles()
	secrets := secretsOf(config)
	return &Engine{
		config: config, store: sessions, snapshots: newSnapshots(config.DataDir, sessions),
		tools: tools.NewRegistry(offered), links: newLinks(config.Profiles, sessions), secrets: secrets,
		tracer: newTracer(config, secrets), sessions: map[string]*Session{}, plugins: pluginSets{byWorkspace: map[string]*plugins{}},
	}, nil
}

// NewSession starts a conversation in a folder. Nothing is stored until its first message.
func (e *Engine) NewSession(workspace string) (*Session, error) {
	workspace, err := resolveWorkspace(workspace)
	if err != nil {
		return nil, err
	}
	session := e.session(randomID(6))
	session.log.record(journal.Opened{Workspace: workspace})
	return session, nil
}

// Open returns a stored session, given its ID or a start of it that no other shares.
func (e *Engine) Open(id string) (*Session, error) {
	id, err := e.store.Find(id)
	if err != nil {
		return nil, err
	}
	session := e.session(id)
	if err := session.refresh(); err != nil {
		return nil, err
	}
	return session, nil
}

// Close pauses the running tasks and waits for them. It fails if any events could not be stored.
func (e *Engine) Close() error {
	e.mu.Lock()
	e.closed = true
	sessions := slices.Collect(maps.Values(e.sessions))
	e.mu.Unlock()

	for _, session := range sessions {
		session.Pause()
	}
	var faults []error
	for _, session := range sessions {
		faults = append(faults, session.close())
	}
	e.snapshots.close()
	e.plugins.close()
	e.tracer.close()
	return errors.Join(faults...)
}

func (e *Engine) isClosed() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.closed
}

// session returns the one Session that this engine keeps for an ID.
func (e *Engine) session(id string) *Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sessions[id] == nil {
		e.sessions[id] = newSession(e, id)
	}
	return e.sessions[id]
}

func resolveWorkspace(folder string) (string, error) {
	path, err := filepath.Abs(folder)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err == nil {
		_, err = os.Stat(path + string(filepath.Separator)) // fails for a file
	}
	if err != nil {
		return "", fmt.Errorf("cannot work in %s: %w; put the folder back, or start a session in another", folder, err)
	}
	return path, nil
}

func randomID(bytes int) string {
	id := make([]byte, bytes)
	_, _ = rand.Read(id) // never fails
	return hex.EncodeToString(id)
}

// newCallID has nine characters, as every server takes.
func newCallID() string {
	return randomID(5)[:9]
}
