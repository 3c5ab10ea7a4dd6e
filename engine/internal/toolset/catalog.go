// Package toolset decides which tools a task has.
//
// The Catalog is every tool that the config allows: built in, a skill's scripts, and plugins' (plugins.go). A session's
// Set picks those that its model is told of (set.go), and loads skills (skills.go) and further tools by name.
package toolset

import (
	"slices"
	"sync"

	"agent/reins/engine"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/skill"
)

// Catalog is all the tools that the config allows. All sessions share it.
type Catalog struct {
	config  *engine.Config
	builtin *tools.Registry

	mu      sync.Mutex
	plugins map[string]*runningPlugins // by workspace; a worktree has its own, or they would work on its origin
	closed  bool
}

// NewCatalog starts no plugin yet.
func NewCatalog(config *engine.Config) *Catalog {
	c := &Catalog{config: config, plugins: map[string]*runningPlugins{}}
	c.builtin = tools.NewRegistry(slices.DeleteFunc(builtin.Tools(), func(tool tools.Tool) bool {
		return tool.Name == "memory" && !config.Memory.Enabled || !c.enables(tool.Name)
	}))
	return c
}

// All is what a session in the workspace can call, were all of it loaded.
func (c *Catalog) All(workspace string) *tools.Registry {
	var more []tools.Tool
	for _, s := range c.Skills() {
		more = append(more, c.scriptsOf(s)...)
	}
	return c.builtin.With(append(more, c.Plugins(workspace).tools()...))
}

func (c *Catalog) enables(name string) bool {
	if name == "edit_function" && !c.enables("edit_file") && !slices.Contains(c.config.Tools, name) {
		return false // a pattern that leaves out edit_file is meant to stop edits
	}
	return c.config.Tools == nil || slices.ContainsFunc(c.config.Tools, func(pattern string) bool { return tools.Matches(pattern, name) })
}

// effectOf is risky for a script or a plugin's tool, unless the config says otherwise. The longest pattern that fits counts.
func (c *Catalog) effectOf(name string) tools.Effect {
	effect, best := tools.Risky, ""
	for pattern, granted := range c.config.Effects {
		closer := len(pattern) > len(best) || len(pattern) == len(best) && pattern < best
		if pattern == name || best != name && closer && tools.Matches(pattern, name) {
			effect, best = granted, pattern
		}
	}
	return effect
}

// Skills returns the config's, unless the tool that loads them is off.
func (c *Catalog) Skills() []skill.Skill {
	if !c.enables(skill.LoadSkill) {
		return nil
	}
	return c.config.Skills
}

func (c *Catalog) skill(name string) (skill.Skill, bool) {
	all := c.Skills()
	if i := slices.IndexFunc(all, func(s skill.Skill) bool { return s.Name == name }); i >= 0 {
		return all[i], true
	}
	return skill.Skill{}, false
}

func (c *Catalog) scriptsOf(s skill.Skill) (scripts []tools.Tool) {
	if s.NeedsTrust() {
		return nil
	}
	for _, script := range s.Scripts {
		scripts = append(scripts, s.Tool(script, c.effectOf(script.Name)))
	}
	return scripts
}

// Close ends the plugins.
func (c *Catalog) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	var closing sync.WaitGroup
	for _, running := range c.plugins {
		closing.Go(running.Close)
	}
	closing.Wait()
}
