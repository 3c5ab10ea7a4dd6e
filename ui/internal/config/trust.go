package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agent/reins/engine"
	"agent/reins/tools/plugin"
	"agent/reins/tools/skill"
)

// WorkspaceFile is where a project keeps its settings.
func WorkspaceFile(workspace string) string {
	return filepath.Join(workspace, ".reins", fileName)
}

// applyWorkspaceFile applies the project's config. Anyone may have written it, so most keys need trust.
func (c *Config) applyWorkspaceFile(workspace string) error {
	f, err := readWorkspaceFile(workspace)
	if isMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	if f.dropBindings() {
		c.warnf("%s: [keys] is ignored: only your own config can rebind keys", f.where(bindingsTable))
	}
	allowed, why := allowAll, f.whyUntrusted(workspace)
	if why != "" {
		allowed = c.needsNoTrust()
	}
	withheld, err := f.apply(c, allowed)
	for _, s := range withheld {
		c.warnf("%s: %s.%s is ignored: %s; read it, then run `reins trust` in the workspace", f.where(s.table, s.name), s.table, s.name, why)
	}
	return err
}

func readWorkspaceFile(workspace string) (*file, error) {
	path := WorkspaceFile(workspace)
	if err := checkRegular(path); err != nil {
		return nil, err
	}
	return readFile(path)
}

// checkRegular refuses a link to a pipe or a terminal, since reading one may never end.
func checkRegular(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not an ordinary file; replace or remove it", path)
	}
	return err
}

// needsNoTrust allows the settings that run nothing, and that keep the user's own server, cost limit and safety.
// A key that is not named here needs trust, unless it changes nothing.
func (c *Config) needsNoTrust() func(key string, changed Config) bool {
	own := c.Engine
	return func(key string, changed Config) bool {
		switch next := changed.Engine; key {
		case "model.provider", "model.context", "model.tool_calls", "model.system_prompt", "model.temperature",
			"model.think", "model.max_output_tokens", "model.keep_alive", "model.first_token_timeout", "model.idle_timeout",
			"model.retries", "model.max_concurrent", "budget.max_rounds", "budget.max_tokens", "budget.max_tool_calls",
			"budget.max_time", "budget.attempts", "checks.files", "tools.timeout", "policy.deny", "policy.protect",
			"ui.theme", "ui.mouse", "ui.notify", "ui.reasoning":
			return true
		case "model.name": // Ollama would send the work to its cloud
			return next.Model.Name == own.Model.Name || !engine.IsCloudModel(next.Model.Name)
		case "budget.max_cost":
			return !costsMore(own.Budget.Cost, next.Budget.Cost)
		case "checks.schema":
			return c.schemaFile == "" || changed.schemaFile == c.schemaFile
		case "tools.enabled":
			return !offersMore(own.Tools, next.Tools)
		case "policy.approve":
			return !looser(engine.ApprovalModes(), own.Approve, next.Approve)
		case "sandbox.mode":
			return !looser(sandboxModes(), own.Sandbox.Mode, next.Sandbox.Mode)
		case "memory.enabled":
			return own.Memory.Enabled || !next.Memory.Enabled
		case "memory.extract":
			return own.Memory.Extract || !next.Memory.Extract
		default:
			return reflect.DeepEqual(changed, *c)
		}
	}
}

func costsMore(own, next float64) bool {
	return own > 0 && (next == 0 || next > own)
}

func looser[T comparable](strictestFirst []T, own, next T) bool {
	return slices.Index(strictestFirst, next) > slices.Index(strictestFirst, own)
}

func offersMore(own, next []string) bool {
	return own != nil && slices.ContainsFunc(next, func(name string) bool { return !slices.Contains(own, name) })
}

// grants gathers what the user is about to trust.
type grants struct {
	hashes map[string]string // for Choices.Trusted
	shown  []string
	found  bool // allowAll, whether or not it needs trust
}

// Trust lets the workspace's config set anything but key bindings, its .mcp.json start plugins, and its skills run
// scripts and checks: each until it changes. It returns a line for each thing that it has trusted.
func Trust(from Sources) ([]string, error) {
	c, g := defaults(), grants{hashes: map[string]string{}}
	if err := c.applyUserFile(from.File); err != nil {
		return nil, err
	}
	dirs := c.SkillDirs(from.Workspace)
	if err := errors.Join(g.addConfig(&c, from.Workspace), g.addMCPJSON(from.Workspace), g.addSkills(dirs)); err != nil {
		return nil, err
	}
	if !g.found {
		return nil, fmt.Errorf("there is no %s, .mcp.json or skill to trust; run this in the workspace, or name it with -C", WorkspaceFile(from.Workspace))
	}
	if len(g.hashes) == 0 {
		return nil, nil
	}
	choices := Remembered()
	if choices.Trusted == nil {
		choices.Trusted = map[string]string{}
	}
	maps.Copy(choices.Trusted, g.hashes)
	return g.shown, choices.save()
}

func (g *grants) addConfig(c *Config, workspace string) error {
	f, err := readWorkspaceFile(workspace)
	if isMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	g.found = true
	f.dropBindings()
	withheld, err := f.apply(c, c.needsNoTrust())
	for _, s := range withheld {
		var line strings.Builder
		err = cmp.Or(err, toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{s.name: s.value}))
		g.hashes[workspace], g.shown = f.hash(), append(g.shown, s.table+"."+strings.TrimSpace(line.String()))
	}
	return err
}

func (g *grants) addMCPJSON(workspace string) error {
	f, err := readMCPJSON(workspace)
	if isMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	g.found, g.hashes[f.path] = true, f.hash()
	plugins, faults := plugin.ParseMCPJSON(f.text, nil) // so that each default is shown, and no secret
	for _, p := range plugins {
		line := fmt.Sprintf(".mcp.json: %s contacts %s", p.Name, p.URL)
		if p.Command != "" {
			line = fmt.Sprintf(".mcp.json: %s runs, outside the sandbox: %s", p.Name, strings.Join(append([]string{p.Command}, p.Args...), " "))
		}
		if names := slices.Concat(slices.Sorted(maps.Keys(p.Env)), slices.Sorted(maps.Keys(p.Headers))); len(names) > 0 {
			line += " (with " + strings.Join(names, ", ") + ")"
		}
		g.shown = append(g.shown, line)
	}
	for _, fault := range faults {
		g.shown = append(g.shown, ".mcp.json: "+fault.Error())
	}
	return nil
}

func (g *grants) addSkills(dirs []skill.SearchDir) error {
	for _, s := range skill.Find(dirs).Skills {
		if g.found = g.found || s.FromWorkspace; !s.NeedsTrust() {
			continue
		}
		contents, err := s.Contents()
		if err != nil {
			return err
		}
		g.hashes[s.Path] = contents.Hash
		for _, script := range s.Scripts {
			g.shown = append(g.shown, fmt.Sprintf("skill %s: offers the script tools/%s", s.Name, filepath.Base(script.Path)))
		}
		for _, command := range slices.Concat(s.Checks.Commands, s.Checks.Outputs) {
			g.shown = append(g.shown, fmt.Sprintf("skill %s: runs unasked, as a check: %s", s.Name, command))
		}
	}
	return nil
}

// Distrust undoes Trust.
func Distrust(workspace string) error {
	choices, dirs := Remembered(), skill.SearchDirs("", "", workspace)
	maps.DeleteFunc(choices.Trusted, func(path, _ string) bool {
		return path == workspace || path == mcpJSON(workspace) ||
			slices.Contains(dirs, skill.SearchDir{Path: filepath.Dir(filepath.Dir(path)), FromWorkspace: true})
	})
	return choices.save()
}

// hash is of the text as it was parsed, so a change of line ends keeps the trust.
func (f *file) hash() string {
	return fmt.Sprintf("%x", sha256.Sum256(f.text))
}

// whyUntrusted returns "" if the user has trusted the file as it is now. key is the file's in Choices.Trusted.
func (f *file) whyUntrusted(key string) string {
	switch Remembered().Trusted[key] {
	case f.hash():
		return ""
	case "":
		return "you have not trusted this file"
	default:
		return "this file has changed since you trusted it"
	}
}
