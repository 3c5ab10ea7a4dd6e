// Package config loads the settings. Weakest first, they come from the defaults, the user's file, the workspace's
// file and the flags.
//
// Start at Load. keys.go is the table of keys that every source goes through, so a new key is added there and to
// config.example.toml. values.go checks each kind of value, and file.go applies a TOML file, with a line number for
// each error. trust.go decides what a workspace may set, and choices.go holds what reins remembers between runs.
// saved_keys.go holds the API keys that the user has typed in.
package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/ollama/ollama/envconfig"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/skill"
	binding "agent/reins/ui/internal/tui/keys"
)

// AutoTheme is the theme setting that follows the terminal's background.
const AutoTheme = "auto"

// Config is every setting.
type Config struct {
	Engine    engine.Config
	Theme     string
	Themes    string // the folder of the user's own
	Mouse     bool
	Notify    string // auto, bell, desktop or off
	Reasoning bool   // shown, folded
	Keys      []binding.Change
	Warnings  []string // for the user: what was ignored, and why

	// What is left out of Engine.Skills and Engine.Plugins. Each fault is among the Warnings too.
	SkillFaults  []skill.Fault
	HiddenSkills []skill.Skill // each has the name of a stronger one
	PluginFaults []string

	schemaFile string                    // relative to the workspace
	profiles   map[string]map[string]any // as written; they are filled in from [model] once that is final
}

// Sources says where to find the settings.
type Sources struct {
	File      string // it must exist; "" is UserFile, which need not
	Workspace string
	Flags     []Flag
	Profile   string // the one to start with, in place of [model]
	Schema    string // a file that replaces checks.schema, named from the current folder
}

// Flag is one key, set on the command line.
type Flag struct {
	Name  string // as typed, for errors
	Key   string // such as "budget.max_rounds"
	Value any    // as TOML would give it: a string, an int64 or a list
}

func defaults() Config {
	return Config{
		Theme: AutoTheme, Mouse: true, Notify: "auto", Reasoning: true,
		Engine: engine.Config{
			Model: engine.ModelConfig{
				Provider: "auto", APIKeyEnv: "OPENAI_API_KEY", KeyOnDemand: true, ToolCalls: "auto",
				FirstTokenTimeout: 10 * time.Minute, Retries: 3,
			},
			Budget:      journal.Budget{Rounds: 50, Tokens: 500_000, Calls: 200, Time: time.Hour},
			ToolTimeout: 2 * time.Minute,
			Approve:     engine.ApproveAsk,
			Guards:      engine.DefaultGuards(),
			Sandbox:     tools.Sandbox{Mode: "auto"},
			Memory:      engine.MemoryConfig{Enabled: true, Extract: true, Limit: 10_000},
		},
	}
}

// Load reads the settings. The server's address stays empty if neither they nor the environment name one.
func Load(from Sources) (Config, error) {
	c := defaults()
	if err := c.applyUserFile(from.File); err != nil {
		return Config{}, err
	}
	if err := c.applyWorkspaceFile(from.Workspace); err != nil {
		return Config{}, err
	}
	for _, flag := range from.Flags {
		if from.Profile != "" && strings.HasPrefix(flag.Key, "model.") { // startWith applies it to the profile
			continue
		}
		if err := c.applyFlag(flag); err != nil {
			return Config{}, err
		}
	}
	if err := c.loadSchema(from); err != nil {
		return Config{}, err
	}
	c.resolveGuards()
	c.resolveTrace()
	model := &c.Engine.Model
	if model.BaseURL == "" {
		model.BaseURL = serverInEnvironment()
	}
	model.SavedKeys = savedKeys()
	c.resolveProfiles()
	*model = withKey(*model)
	c.findSkills(from.Workspace)
	c.findCommands(from.Workspace)
	c.resolvePlugins(from.Workspace)
	c.Engine.DataDir, c.Engine.Sandbox.Private = DataDir(), ownFolders()
	if err := c.startWith(from.Profile, from.Flags); err != nil {
		return Config{}, err
	}
	return c, nil
}

// applyFlag sets one key. If that changes the server, the config's API key and headers are no longer sent unasked.
func (c *Config) applyFlag(flag Flag) error {
	model := &c.Engine.Model
	configured := *model
	if err := c.keys()[flag.Key](flag.Value); err != nil {
		return fmt.Errorf("%s %w", flag.Name, err)
	}
	if model.BaseURL != configured.BaseURL {
		*model = configured.MovedTo(model.BaseURL)
	}
	if len(model.ExtraBody) < len(configured.ExtraBody) {
		c.warnf("model.extra_body is left out, as %s names another server; give that server a profile with its own", flag.Name)
	}
	return nil
}

func withKey(model engine.ModelConfig) engine.ModelConfig {
	model.APIKey = strings.TrimSpace(os.Getenv(model.APIKeyEnv))
	return model
}

func (c *Config) warnf(format string, values ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, values...))
}

func serverInEnvironment() string {
	if envconfig.Var("OLLAMA_HOST") == "" {
		return strings.TrimSpace(os.Getenv("OPENAI_BASE_URL"))
	}
	address := envconfig.ConnectableHost()
	if address.Hostname() == "" { // ":port"
		address.Host = "127.0.0.1" + address.Host
	}
	return address.String()
}

const fileName = "config.toml"

// UserFile is where the user's own settings are kept.
func UserFile() string {
	return filepath.Join(home(xdg.ConfigHome), fileName)
}

// DataDir is where sessions and remembered choices are kept.
func DataDir() string {
	return home(xdg.DataHome)
}

func home(xdgFolder string) string {
	return cmp.Or(os.Getenv("REINS_HOME"), filepath.Join(xdgFolder, "reins"))
}

// Unpriced returns a warning for each model that budget.max_cost cannot count. Call it once the model is chosen.
func (c Config) Unpriced() []string {
	var warnings []string
	e := c.Engine
	for _, model := range slices.Compact(slices.Sorted(slices.Values([]string{e.Model.Name, e.Small, e.Large}))) {
		if _, priced := e.Prices[model]; e.Budget.Cost > 0 && model != "" && !priced {
			warnings = append(warnings, fmt.Sprintf("budget.max_cost does not count %q, which has no price; add one to model.prices", model))
		}
	}
	return warnings
}

// resolveGuards turns a guard's pause off if its hint is off, and warns if the pause comes first.
func (c *Config) resolveGuards() {
	guards := &c.Engine.Guards
	c.resolvePause("repeat", guards.Repeat, &guards.RepeatPause)
	c.resolvePause("stall", guards.Stall, &guards.StallPause)
}

func (c *Config) resolvePause(guard string, hint int, pause *int) {
	if hint == 0 {
		*pause = 0
	} else if 0 < *pause && *pause < hint {
		c.warnf("guards.%s_pause is %d, so a task pauses before its hint at guards.%[1]s = %[3]d; raise the first", guard, *pause, hint)
	}
}

// ownFolders returns the folders with the user's rules and trust, which the sandbox keeps commands from changing.
func ownFolders() (folders []string) {
	for _, folder := range []string{DataDir(), filepath.Dir(UserFile())} {
		if folder, err := filepath.Abs(folder); err == nil {
			folders = append(folders, folder)
		}
	}
	return folders
}
