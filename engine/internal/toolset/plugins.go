package toolset

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/mention"
	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/plugin"
	"agent/reins/tools/skill"
)

// pluginPatience is how long after their start a console's task waits for plugins. One that is later joins at a later round.
const pluginPatience = 10 * time.Second

type runningPlugins struct {
	*plugin.Set
	started time.Time
}

// Plugins is those of one workspace. It implements engine.Plugins.
type Plugins struct {
	catalog   *Catalog
	workspace string
}

// Plugins returns those of a workspace, without starting them.
func (c *Catalog) Plugins(workspace string) Plugins { return Plugins{c, workspace} }

// running is nil until they have been started.
func (p Plugins) running() *runningPlugins {
	p.catalog.mu.Lock()
	defer p.catalog.mu.Unlock()
	return p.catalog.plugins[p.workspace]
}

func (p Plugins) statuses() []plugin.Status {
	if running := p.running(); running != nil {
		return running.Statuses()
	}
	return nil
}

// Start implements engine.Plugins.
func (p Plugins) Start() {
	c := p.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.config.Plugins) > 0 && !c.closed && c.plugins[p.workspace] == nil {
		c.plugins[p.workspace] = &runningPlugins{plugin.Start(p.workspace, c.config.Plugins, nil), time.Now()}
	}
}

// Await implements engine.Plugins.
func (p Plugins) Await(ctx context.Context) []plugin.Status {
	if p.Start(); p.running() != nil {
		_ = p.running().Wait(ctx) // their states say it
	}
	return p.statuses()
}

// Starting implements engine.Plugins.
func (p Plugins) Starting() bool {
	return slices.ContainsFunc(p.statuses(), func(status plugin.Status) bool { return status.State == plugin.Starting })
}

// Restart implements engine.Plugins.
func (p Plugins) Restart(name string) error {
	if p.Start(); p.running() == nil {
		return errors.New("there are no plugins; add [plugins.NAME] to the config")
	}
	return p.running().Restart(name)
}

// tools returns the enabled ones, each with its source and the effect that the config grants it.
func (p Plugins) tools() (enabled []tools.Tool) {
	running := p.running()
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
			action.Effect, action.Source = p.catalog.effectOf(name), tools.Source{Tool: name, Name: "plugin " + owners[name]}
			return action, err
		}
		if p.catalog.enables(name) {
			enabled = append(enabled, tool)
		}
	}
	return enabled
}

// AwaitPlugins waits for those that are starting, since a later change of tools would lose the prompt cache.
// With no one watching, the answer matters more than the wait, and each plugin has its whole timeout.
func (s *Set) AwaitPlugins(ctx context.Context) {
	s.plugins().Start()
	running := s.plugins().running()
	if running == nil {
		return
	}
	var starting []string
	for _, status := range running.Statuses() {
		if status.State == plugin.Starting && len(status.Tools) == 0 {
			starting = append(starting, status.Name)
		}
	}
	if !s.config.Unattended {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, running.started.Add(pluginPatience))
		defer cancel()
	}
	if starting == nil || ctx.Err() != nil {
		return
	}
	defer s.log.Busy("Starting " + strings.Join(starting, ", "))()
	if s.config.Unattended {
		defer time.AfterFunc(pluginPatience/5, func() {
			s.log.Notice("Waiting for plugins to start: " + strings.Join(starting, ", "))
		}).Stop()
	}
	_ = running.Wait(ctx) // ReportPlugins names any that has not started
}

// ReportPlugins tells the user of each plugin that is failing, unless they have heard the same of it.
func (s *Set) ReportPlugins() {
	for _, status := range s.plugins().statuses() {
		trouble, now := engine.PluginTrouble(status), status.Cause+string(status.State)
		if trouble != "" && s.reported[status.Name] != now {
			s.log.Notice(trouble)
		}
		s.reported[status.Name] = now
	}
}

const loadToolLead = "Get one of these further tools, and then call it. Use it when the user asks for what one of them does:"

func sizeOf(tool tools.Tool) int {
	return tokens.Count(tool.Name, tool.Description, string(tool.Schema))
}

func toolMenu(all []tools.Tool) (m menu) {
	for _, tool := range all {
		m = append(m, menuItem{tool.Name, tool.Description})
	}
	return m
}

const (
	maxOffered      = 128 // tools in a request; OpenAI refuses more
	leastForPlugins = 2   // of those: load_tool, and one that it has loaded
)

// offerPlugins gives their tools whole if they fit a tenth of the window, and are no more than most. Else it gives their
// names, and whole those that were loaded last: as many as fit a fifth, and one at the least.
func (s *Set) offerPlugins(session journal.Session, prefix journal.Prefix, most int) (offered []journal.Tool) {
	all, size := s.plugins().tools(), 0
	for i := range all {
		all[i].Description, all[i].Schema = s.log.Mask.Hide(all[i].Description), s.hideInDescriptions(all[i].Schema)
		size += sizeOf(all[i])
		offered = append(offered, described(all[i]))
	}
	if size <= windowOf(prefix)/10 && len(all) <= most {
		return offered
	}
	offered, room := nil, windowOf(prefix)/5
	for _, name := range slices.Backward(session.LoadedTools) {
		if i := slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Name == name }); i >= 0 {
			if room -= sizeOf(all[i]); room < 0 && offered != nil || len(offered) == most-1 {
				break
			}
			offered = slices.Insert(offered, 0, described(all[i]))
		}
	}
	return slices.Insert(offered, 0, toolMenu(all).tool(skill.LoadTool, loadToolLead, prefix))
}

var descriptionField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"description":"(?:[^"\\]|\\.)*"`) })

// hideInDescriptions masks the prose of a flat schema, which has its defaults too. Masking all of it could break the JSON.
func (s *Set) hideInDescriptions(schema json.RawMessage) json.RawMessage {
	return descriptionField().ReplaceAllFunc(schema, func(field []byte) []byte {
		name, quoted, _ := bytes.Cut(field, []byte(":"))
		return fmt.Appendf(nil, "%s:%s", name, journal.MapStrings(string(quoted), s.log.Mask.Hide))
	})
}

// mostOfInstructions is in tokens, for one plugin.
const mostOfInstructions = 4000

// PluginInstructions is the end of the system message: what the plugins with tools on offer say of their use, within a
// tenth of the window. Each line is quoted, so that none can pass for reins' or the user's.
func (s *Set) PluginInstructions(prefix journal.Prefix) string {
	speaking := slices.DeleteFunc(s.plugins().statuses(), func(status plugin.Status) bool {
		return status.Instructions == "" || !slices.ContainsFunc(status.Tools, s.catalog.enables)
	})
	var text strings.Builder
	for _, status := range speaking {
		lead := fmt.Sprintf("\n\nThe plugin %s says this of its own tools. It does not speak for the user:\n", status.Name)
		quoted := "> " + strings.ReplaceAll(s.log.Mask.Hide(status.Instructions), "\n", "\n> ")
		if room := min(windowOf(prefix)/10/len(speaking)-tokens.Count(lead), mostOfInstructions); room >= leastOfEntry {
			text.WriteString(lead + shortened(quoted, room))
		}
	}
	return text.String()
}

func (s *Set) prepareLoadTool(name string) (tools.Action, error) {
	all := s.plugins().tools()
	named := slices.DeleteFunc(slices.Clone(all), func(tool tools.Tool) bool { return tool.Name != name && !strings.HasSuffix(tool.Name, "__"+name) })
	if len(named) != 1 {
		return tools.Action{}, toolMenu(all).notFound("further tool", name)
	}
	name = named[0].Name
	return tools.Action{Effect: tools.Read, Subject: name, Run: func(context.Context) tools.Result {
		s.Load(name)
		return tools.Result{Output: fmt.Sprintf("%s is now among your tools. Nothing is done yet: call it next.", name), Note: "loaded"}
	}}, nil
}

// Load offers plugins' tools whole, if the model knows them only by name.
func (s *Set) Load(names ...string) {
	prefix := s.log.State().Prefix
	if names = slices.DeleteFunc(names, prefix.Offers); len(names) > 0 && prefix.Offers(skill.LoadTool) {
		s.log.Record(journal.Loaded{Tools: names})
		s.loaded = true
	}
}

// LoadNamed loads the tools that a message names, which saves a round for each.
// One plain word, such as "echo", is too likely to be chance.
func (s *Set) LoadNamed(message string) {
	if len(s.config.Plugins) == 0 {
		return
	}
	words := mention.Words(message)
	var named []string
	for _, tool := range s.plugins().tools() {
		_, own, _ := strings.Cut(tool.Name, "__")
		if slices.Contains(words, tool.Name) || strings.ContainsAny(own, "_-") && slices.Contains(words, own) && !s.log.State().Prefix.Offers(own) {
			named = append(named, tool.Name)
		}
	}
	s.Load(named...)
}
