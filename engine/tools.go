package engine

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/skill"
)

// Tools lists what a session in the workspace can call, were all of it loaded. A plugin's tools are there once it has started.
func (e *Engine) Tools(workspace string) []tools.Tool {
	all := e.tools.Tools()
	for _, s := range e.config.skills() {
		all = append(all, e.config.scriptsOf(s)...)
	}
	return append(all, e.pluginTools(workspace)...)
}

func (c *Config) enables(name string) bool {
	return c.Tools == nil || slices.ContainsFunc(c.Tools, func(pattern string) bool { return tools.Matches(pattern, name) })
}

// effectOf is risky for a script or a plugin's tool, unless the config says otherwise. The longest pattern that fits counts.
func (c *Config) effectOf(name string) tools.Effect {
	effect, best := tools.Risky, ""
	for pattern, granted := range c.Effects {
		closer := len(pattern) > len(best) || len(pattern) == len(best) && pattern < best
		if pattern == name || best != name && closer && tools.Matches(pattern, name) {
			effect, best = granted, pattern
		}
	}
	return effect
}

// toolsFor is what the model is told of. What has been loaded comes last, which keeps the most of a prompt cache.
func (s *Session) toolsFor(m *model.Model) (offered []journal.Tool) {
	config, session, prefix := &s.engine.config, s.log.session(), m.Prefix("", nil)
	spare := config.Tools == nil && prefix.Mode == guidedMode
	for _, tool := range s.engine.tools.Tools() {
		if !spare || !slices.Contains(sparedWhenGuided, tool.Name) || tool.Name == "fetch" && mayFetch(session) || slices.Contains(session.LoadedTools, tool.Name) {
			offered = append(offered, described(tool))
		}
	}
	offered = append(offered, offerSkills(config.skills(), prefix)...)
	offered = append(offered, offerPlugins(s.engine.pluginTools(session.Task.Workspace), session, prefix)...)
	for _, script := range s.loadedScripts() {
		offered = append(offered, described(script))
	}
	return config.Trace.explained(offered)
}

func described(tool tools.Tool) journal.Tool {
	return journal.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema}
}

// registry is what the model can call just now. A plugin's tool need not have been loaded.
func (t *task) registry() *tools.Registry {
	more := slices.Concat(t.session.loadedScripts(), t.session.engine.pluginTools(t.log.task().Workspace))
	if len(t.config.skills()) > 0 {
		more = append(more, loader(skill.LoadSkill, t.prepareSkill))
	}
	if t.log.session().Prefix.Offers(skill.LoadTool) {
		more = append(more, loader(skill.LoadTool, t.prepareLoadTool))
	}
	return t.session.engine.tools.With(more)
}

// ownRegistry is what the user can call: every script too. Only a call of a plugin's tool waits for the plugins.
func (t *task) ownRegistry(ctx context.Context, name string) *tools.Registry {
	if IsPluginTool(name) {
		t.awaitPlugins(ctx)
	}
	e := t.session.engine
	return e.tools.With(e.Tools(t.log.task().Workspace)[len(e.tools.Tools()):])
}

// loader is a tool that takes one name. The model is told of it by a menu.
func loader(name string, prepare func(name string) (tools.Action, error)) tools.Tool {
	return tools.Tool{Name: name, Schema: nameSchema(nil), Prepare: func(_ context.Context, _ tools.Env, raw json.RawMessage) (tools.Action, error) {
		var arguments struct{ Name string }
		_ = json.Unmarshal(raw, &arguments) // they have passed the schema
		return prepare(strings.TrimPrefix(strings.TrimSpace(arguments.Name), "/"))
	}}
}

// equip brings the tools on offer, and the folders that may be read, up to date with what has been loaded or has changed.
func (t *task) equip() {
	if len(t.config.Skills)+len(t.config.Plugins) == 0 {
		return
	}
	var folders []tools.Folder
	for _, loaded := range t.log.session().Skills {
		if s, found := t.config.skill(loaded.Skill); found {
			folders = append(folders, tools.Folder{Path: s.Folder, Files: loaded.Files})
		}
	}
	t.session.shells.SetFolders(folders)
	t.tellOfPlugins()
	if t.model != nil {
		t.settlePrefix()
	}
}
