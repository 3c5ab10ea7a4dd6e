package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/guard"
	"agent/reins/engine/internal/policy"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/instructions"
	"agent/reins/tools/plugin"
	"agent/reins/tools/shell"
	"agent/reins/tools/skill"
)

// Config is all that a host needs to know to run tasks.
type Config struct {
	DataDir      string
	UserFolder   string // of the user's config, which may hold their own AGENTS.md
	Model        ModelConfig
	SystemPrompt string         // replaces the built-in one; the workspace, the OS and the project's instructions still follow
	Budget       journal.Budget // for each task, and again for each resume
	Attempts     int            // the most fresh tries at a task that has a check; 0 is several in guided mode, and else one
	Approve      ApprovalMode   // each session's, until SetApproval
	KeepApproval bool           // a reopened session has the mode that it had, in place of Approve
	Plan         bool           // each session starts in plan mode
	Added        []string       // further folders that count as the workspace, each absolute
	AfterChange  []Hook
	ToolTimeout  time.Duration
	Tools        []string // the tools on offer, where * is any text; nil means all. Scripts come with "skill"
	Unattended   bool     // there is no one to ask, so a call that would ask is denied
	Allow, Deny  []string // rules, such as "go test *"
	Protect      []string // paths that must stay as they are, such as "tests/**"
	Reveal       []string // the secrets that the model may see, by name or placeholder
	Sandbox      tools.Sandbox
	Memory       MemoryConfig
	Trace        TraceConfig

	Commands []instructions.Command // the user's and the project's slash commands
	Skills   []skill.Skill
	Plugins  []plugin.Config
	Effects  map[string]tools.Effect // of scripts and plugins' tools, by a pattern of the name; the rest are risky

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

// Hook is a command that is given the paths of the files that a call has changed.
type Hook struct {
	Command string
	Files   string // a pattern of the names that it takes, such as *.go; "" is all
}

// Guards says when each guard acts. Its zero value turns them all off.
type Guards = guard.Config

// DefaultGuards returns the settings that reins comes with.
func DefaultGuards() Guards {
	return guard.Config{
		Repeat: 3, RepeatPause: 5, Stall: 5, StallPause: 10, Breaker: 5, Corrections: 3, Babble: true, EarlyStop: 2, Damage: "auto", Completion: 3, Syntax: true,
		ProjectCheck: true, Review: true, Steps: true,
	}
}

// MemoryConfig says what is remembered between sessions. Its zero value is nothing.
type MemoryConfig struct {
	Enabled bool
	Extract bool   // keep a lasting preference or fact that the user states without asking for that
	Limit   int    // facts, for the user and for each workspace
	Embed   string // the model that lets meaning be searched too; "" is none
}

// TraceConfig says what is recorded beside the journal, and where it is sent.
type TraceConfig struct {
	Endpoint string            // the whole URL that takes OTLP/HTTP spans; "" exports nothing
	Headers  map[string]string // sent to it; nil leaves them to OpenTelemetry's variables
	Content  bool              // spans hold messages, arguments and results
	Explain  bool              // the model gives a reason for each call and for stopping
}

// Price is what a million tokens cost. Cached ones cost Input unless Cached is set.
type Price struct {
	Input, Cached, Output float64
}

// CheckRule says what is wrong with an allow or deny rule, in words that follow "which".
func CheckRule(rule string) error {
	_, err := policy.Parse(rule)
	return err
}

// CheckHook says what is wrong with a hook, in words that follow "which".
func CheckHook(hook Hook) error {
	if _, err := path.Match(hook.Files, ""); err != nil || strings.Contains(hook.Files, "/") {
		return errors.New(`must have a pattern of names for its files, such as "*.go"`)
	}
	_, err := shell.WithArguments(hook.Command)
	return err
}

// CheckProtected says what is wrong with a pattern of protected paths, in words that follow "which".
func CheckProtected(pattern string) error { return policy.CheckProtected(pattern) }

// CheckSchema says why answers cannot be held to a JSON Schema. Its error reads on from the schema's name: "is not valid JSON".
func CheckSchema(schema json.RawMessage) error {
	return check.ValidateSchema(schema)
}

// SavedRules returns the allow rules that the user's answers have saved for a workspace, whose path has no links in it.
func SavedRules(dataDir, workspace string) ([]string, error) {
	return policy.SavedFor(dataDir, workspace).List()
}

// ForgetRule removes one of them, for running sessions too.
func ForgetRule(dataDir, workspace, rule string) error {
	err := policy.SavedFor(dataDir, workspace).Remove(rule)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no rule %q is saved for %s", rule, workspace)
	}
	return err
}
