package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/plugin"
)

// pluginPatience is how long after their start a console's task waits for plugins. One that is later joins at a later round.
const pluginPatience = 10 * time.Second

// plugins is those that run for one workspace. A worktree has its own, or they would work on its origin.
type plugins struct {
	*plugin.Set
	started time.Time
}

// pluginSets starts none until it is asked to.
type pluginSets struct {
	mu          sync.Mutex
	byWorkspace map[string]*plugins
	closed      bool
}

// IsPluginTool reports whether a name has the form of a plugin's tool.
func IsPluginTool(name string) bool { return strings.Contains(name, "__") }

// StartPlugins starts the workspace's plugins in the background, unless they have been. A task does so itself.
func (e *Engine) StartPlugins(workspace string) {
	sets := &e.plugins
	sets.mu.Lock()
	defer sets.mu.Unlock()
	if len(e.config.Plugins) > 0 && !sets.closed && sets.byWorkspace[workspace] == nil {
		sets.byWorkspace[workspace] = &plugins{plugin.Start(workspace, e.config.Plugins, nil), time.Now()}
	}
}

// AwaitPlugins starts them if need be, and says how they stand once none is starting, or ctx has ended.
func (e *Engine) AwaitPlugins(ctx context.Context, workspace string) []plugin.Status {
	e.StartPlugins(workspace)
	running := e.plugins.in(workspace)
	if running == nil {
		return nil
	}
	_ = running.Wait(ctx) // their states say it
	return running.Statuses()
}

// Plugins is AwaitPlugins for the session's workspace.
func (s *Session) Plugins(ctx context.Context) []plugin.Status {
	return s.engine.AwaitPlugins(ctx, s.log.task().Workspace)
}

// PluginsStarting reports whether Plugins would wait.
func (s *Session) PluginsStarting() bool {
	running := s.engine.plugins.in(s.log.task().Workspace)
	return running != nil && slices.ContainsFunc(running.Statuses(), func(status plugin.Status) bool { return status.State == plugin.Starting })
}

// RestartPlugin ends one, and starts it again in the background.
func (s *Session) RestartPlugin(name string) error {
	workspace := s.log.task().Workspace
	s.engine.StartPlugins(workspace)
	if running := s.engine.plugins.in(workspace); running != nil {
		return running.Restart(name)
	}
	return errors.New("there are no plugins; add [plugins.NAME] to the config")
}

func (p *pluginSets) in(workspace string) *plugins {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.byWorkspace[workspace]
}

func (p *pluginSets) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	var closing sync.WaitGroup
	for _, running := range p.byWorkspace {
		closing.Go(running.Close)
	}
	closing.Wait()
}

// pluginTools is the enabled ones, each with its source and the effect that the config grants it.
func (e *Engine) pluginTools(workspace string) (enabled []tools.Tool) {
	running := e.plugins.in(workspace)
	if running == nil {
		return nil
	}
	owners := map[string]string{}
	for _, status := range running.Statuses() {
		for _, name := range status.Tools {
			owners[name] = status.Name
		}
	}
	for _, tool := range running.Tools() {
		prepare, name := tool.Prepare, tool.Name
		tool.Prepare = func(ctx context.Context, env tools.Env, arguments json.RawMessage) (tools.Action, error) {
			action, err := prepare(ctx, env, arguments)
			action.Effect, action.Source = e.config.effectOf(name), tools.Source{Tool: name, Name: "plugin " + owners[name]}
			return action, err
		}
		if e.config.enables(name) {
			enabled = append(enabled, tool)
		}
	}
	return enabled
}

// awaitPlugins spares the prompt cache a change of tools in the second round.
// With no one watching, the answer matters more than the wait, and each plugin has its whole timeout.
func (t *task) awaitPlugins(ctx context.Context) {
	e, workspace := t.session.engine, t.log.task().Workspace
	e.StartPlugins(workspace)
	running := e.plugins.in(workspace)
	if running == nil {
		return
	}
	var starting []string
	for _, status := range running.Statuses() {
		if status.State == plugin.Starting && len(status.Tools) == 0 {
			starting = append(starting, status.Name)
		}
	}
	if !t.config.Unattended {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, running.started.Add(pluginPatience))
		defer cancel()
	}
	if starting == nil || ctx.Err() != nil {
		return
	}
	defer t.log.busyWith("Starting " + strings.Join(starting, ", "))()
	if t.config.Unattended {
		defer time.AfterFunc(pluginPatience/5, func() {
			t.log.record(journal.Notice{Text: "Waiting for plugins to start: " + strings.Join(starting, ", ")})
		}).Stop()
	}
	_ = running.Wait(ctx) // tellOfPlugins names any that has not started
}

// tellOfPlugins names each that is failing, unless the session's last word of it was the same.
func (t *task) tellOfPlugins() {
	running := t.session.engine.plugins.in(t.log.task().Workspace)
	if running == nil {
		return
	}
	for _, status := range running.Statuses() {
		trouble := PluginTrouble(status)
		if before, _ := t.session.told.Swap(status.Name, status.Cause+string(status.State)); trouble != "" && before != status.Cause+string(status.State) {
			t.log.record(journal.Notice{Text: trouble})
		}
	}
}

// PluginTrouble says what is wrong with a plugin, with the end of its stderr, or returns "".
func PluginTrouble(status plugin.Status) string {
	const mostLines = 8
	switch {
	case status.State == plugin.Starting && len(status.Tools) == 0:
		return fmt.Sprintf("The plugin %s is still starting. Its tools will be offered once it has.", status.Name)
	case status.State != plugin.Failed:
		return ""
	}
	text := fmt.Sprintf("The plugin %s %s. %s", status.Name, status.Cause, status.Fix)
	if lines := slices.Collect(strings.Lines(strings.TrimSpace(status.Stderr))); len(lines) > 0 {
		text += "\nIts stderr:\n" + strings.Join(lines[max(len(lines)-mostLines, 0):], "")
	}
	return text
}
