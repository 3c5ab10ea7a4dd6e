// Package config gathers the settings. Weakest first, they are the defaults, the user's file, the
// workspace's file and the flags. Every one of those goes through the same table, in keys.go.
package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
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
	Profiles  map[string]engine.ModelConfig // other servers and models, each complete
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
	profiles   map[string]map[string]any // as written, until the main model is settled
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
		if from.Profile != "" && strings.HasPrefix(flag.Key, "model.") { // it is the profile's
			continue
		}
		if err := c.applyFlag(flag); err != nil {
			return Config{}, err
		}
	}
	if err := c.loadSchema(from); err != nil {
		return Config{}, err
	}
	c.settleGuards()
	c.settleTrace()
	model := &c.Engine.Model
	if model.BaseURL == "" {
		model.BaseURL = serverInEnvironment()
	}
	c.settleProfiles()
	*model = withKey(*model)
	c.findSkills(from.Workspace)
	c.settlePlugins(from.Workspace)
	c.Engine.DataDir, c.Engine.Sandbox.Private = DataDir(), ownFolders()
	if err := c.startWith(from.Profile, from.Flags); err != nil {
		return Config{}, err
	}
	return c, nil
}

// applyFlag keeps the key that the config gives for one server from going unasked to another.
func (c *Config) applyFlag(flag Flag) error {
	model := &c.Engine.Model
	configured := model.BaseURL
	if err := c.keys()[flag.Key](flag.Value); err != nil {
		return fmt.Errorf("%s %w", flag.Name, err)
	}
	if configured != "" && model.BaseURL != configured {
		model.KeyOnDemand, model.HeadersOnDemand = true, true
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
