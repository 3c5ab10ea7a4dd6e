// Package plugin offers the tools of MCP servers, over stdio, streamable HTTP or the older HTTP with SSE.
// Start at [Start].
//
//	set := plugin.Start(workspace, configs, redraw) // returns at once
//	defer set.Close()
//	err := set.Wait(ctx) // until none is starting
//	registry := tools.NewRegistry(append(builtIn, set.Tools()...))
//	for _, status := range set.Statuses() { … }
//
// Configs come from the user's config, or through [ParseMCPJSON] from a workspace's .mcp.json. Whether that
// workspace is trusted is for the caller to decide: a plugin runs outside the sandbox.
//
// # Tools
//
// A tool is named PLUGIN__TOOL, in at most 64 of [a-zA-Z0-9_-]. No other tool of reins' may have two underscores in
// a row. Its Schema is flat, and allows all that the server's does; Prepare holds the arguments to the server's own,
// and its fault matches [tools.ErrInvalidCall]. The Action's Subject is the whole arguments as one line of JSON, and
// its Effect is Risky. A Tool stays usable across restarts.
//
// # Failure
//
// A plugin that cannot start, exits or loses its connection is Failed, and its processes are ended. The others carry
// on. Its tools stay listed, and the next call of one starts it again, as [Set.Restart] does. The call that met the
// failure reports it, and is repeated only if an HTTP server turned it away with its session. A line on stdout that is
// not MCP is skipped, and named in [Status.Notes].
//
// A call that overruns the Timeout is cancelled. The plugin is Failed only if it then answers nothing, not even a
// ping, until another call has overrun too.
//
// # Text
//
// All text from a plugin is bounded and valid UTF-8, but may hold control characters: clean it for the terminal.
// In a Status, the values of Headers and Env whose names suggest a secret are masked. Its Instructions are as the
// server wrote them, for the session's own mask.
//
// # Limits
//
// A message may have 16 MB, a plugin 1,000 tools, a tool's schema 256 KB, and a .mcp.json 1 MB.
package plugin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent/reins/tools"
)

// State is where a plugin stands.
type State string

// The states.
const (
	Starting State = "starting"
	Ready    State = "ready"
	Failed   State = "failed"
)

// Status is one plugin, for the user.
type Status struct {
	Name   string
	State  State
	Tools  []string // as the model knows them; they outlast a failure
	Cause  string   // if Failed, the words that follow its name: "exited with status 3"
	Fix    string   // if Failed, the next step, as a sentence
	Stderr string   // the last 2 KB
	Notes  []string // lesser faults, in words that follow its name: a tool left out, junk on stdout

	Instructions string // the server's, for the model; they outlast a failure
}

// Set is the plugins of one workspace. It is safe for concurrent use.
type Set struct {
	plugins []*plugin
	stop    context.CancelCauseFunc
}

// Start starts every plugin in the background. Changed, unless nil, is called from any goroutine after a plugin's
// state or tools have changed. It may call Tools and Statuses, and must not block.
func Start(workspace string, configs []Config, changed func()) *Set {
	if changed == nil {
		changed = func() {}
	}
	ctx, stop := context.WithCancelCause(context.Background())
	s, taken := &Set{stop: stop}, map[string]bool{}
	for _, config := range configs {
		p := &plugin{Config: config, workspace: workspace, prefix: prefixFor(config.Name, taken), setCtx: ctx, changed: changed}
		p.ensureStarted()
		s.plugins = append(s.plugins, p)
	}
	return s
}

// Wait returns once each plugin that was starting is Ready or Failed. The error is ctx's.
func (s *Set) Wait(ctx context.Context) error {
	for _, p := range s.plugins {
		if err := p.latest().awaitReady(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Tools lists what is on offer now: by plugin as configured, then by name.
func (s *Set) Tools() []tools.Tool {
	var all []tools.Tool
	for _, p := range s.plugins {
		p.mu.Lock()
		all = append(all, p.tools...)
		p.mu.Unlock()
	}
	return all
}

// Statuses has one for each Config, in order.
func (s *Set) Statuses() []Status {
	var all []Status
	for _, p := range s.plugins {
		all = append(all, p.status(p.latest()))
	}
	return all
}

// Restart ends a plugin, whatever its state, and starts it again in the background. The error is for an unknown name.
func (s *Set) Restart(name string) error {
	i := slices.IndexFunc(s.plugins, func(p *plugin) bool { return p.Name == name })
	if i >= 0 {
		s.plugins[i].latest().stop(&fault{"was restarted", "Try again."})
		s.plugins[i].ensureStarted()
		return nil
	}
	if len(s.plugins) == 0 {
		return fmt.Errorf("no plugin %.80q; none is configured", name)
	}
	var names []string
	for _, p := range s.plugins {
		names = append(names, p.Name)
	}
	return fmt.Errorf("no plugin %.80q; the plugins are: %s", name, strings.Join(names, ", "))
}

// Close ends every plugin for good, with all that it started, and waits for that.
func (s *Set) Close() {
	s.stop(&fault{"was closed", "Start reins again."})
	for _, p := range s.plugins {
		<-p.latest().ended
	}
}
