package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agent/reins/tools/plugin"
	"agent/reins/tools/skill"
)

// grants gathers what the user is about to trust.
type grants struct {
	hashes map[string]string // for Choices.Trusted
	shown  []string
	found  bool // anything, whether or not it needs trust
}

// Trust lets the workspace's config set anything but key bindings, its .mcp.json start plugins, and its skills run
// scripts and checks: each until it changes. It returns all that needed this, a line each, and records no more.
func Trust(from Sources) ([]string, error) {
	c, g := defaults(), grants{hashes: map[string]string{}}
	if err := c.applyUserFile(from.File); err != nil {
		return nil, err
	}
	shelves := c.Shelves(from.Workspace)
	if err := errors.Join(g.addConfig(&c, from.Workspace), g.addMCPJSON(from.Workspace), g.addSkills(shelves)); err != nil {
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
	if absent(err) {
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
	if absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	g.found, g.hashes[f.path] = true, f.hash()
	plugins, faults := plugin.ParseMCPJSON(f.text, func(name string) (string, bool) { return "${" + name + "}", true }) // no secret is shown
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

func (g *grants) addSkills(shelves []skill.SearchDir) error {
	for _, s := range skill.Find(shelves).Skills {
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
	choices, shelves := Remembered(), skill.SearchDirs("", "", workspace)
	maps.DeleteFunc(choices.Trusted, func(path, _ string) bool {
		return path == workspace || path == mcpJSON(workspace) ||
			slices.Contains(shelves, skill.SearchDir{Path: filepath.Dir(filepath.Dir(path)), FromWorkspace: true})
	})
	return choices.save()
}

// hash is of the text as it was parsed, so a change of line ends keeps the trust.
func (f *file) hash() string {
	return fmt.Sprintf("%x", sha256.Sum256(f.text))
}
