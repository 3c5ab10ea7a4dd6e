package toolset

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"agent/reins/engine"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/guard"
	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/router"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/skill"
)

// Guided is the calling mode for small models, in which a schema holds each reply.
const Guided = "guided"

// sparedWhenGuided is the tools that a guided model gets only if the user names them: each is one more way to go wrong.
var sparedWhenGuided = []string{"plan", "memory", "fetch"}

// Set is the tools of one session. Only Offered and State may be used while a task runs, from outside it.
type Set struct {
	State *tools.SessionState

	catalog  *Catalog
	config   *engine.Config
	log      *eventlog.Log
	router   *router.Router
	loaded   bool              // a skill or a tool has been, since the last TakeLoaded
	reported map[string]string // how each plugin stood when the user last heard, by its name

	hasTables func() bool // looks once, since a changed list of tools loses the prompt cache
}

// NewSet takes the folder in which commands' long outputs are kept.
func NewSet(catalog *Catalog, log *eventlog.Log, router *router.Router, outputs string) *Set {
	s := &Set{State: tools.NewSessionState(outputs), catalog: catalog, config: catalog.config, log: log, router: router, reported: map[string]string{}}
	s.hasTables = sync.OnceValue(func() bool { return builtin.HasTables(context.Background(), log.Task().Workspace) })
	return s
}

func (s *Set) plugins() Plugins { return s.catalog.Plugins(s.log.Task().Workspace) }

// Offered is what a model is told of, given its prefix without tools. What has been loaded comes last, which keeps the most of a prompt cache.
func (s *Set) Offered(prefix journal.Prefix, onlyReads bool) (offered []journal.Tool) {
	session := s.log.State()
	spare := s.config.Tools == nil && prefix.Mode == Guided
	for _, tool := range s.catalog.builtin.Tools() {
		if tool.Name == "edit_function" && prefix.Mode != Guided && !slices.Contains(s.config.Tools, tool.Name) {
			continue // a strong model can copy an old_string
		}
		if onlyReads && slices.Contains(guard.FileTools, tool.Name) {
			continue
		}
		if tool.Name == "query" && !session.Prefix.Offers("query") && !s.hasTables() {
			continue
		}
		if !spare || !slices.Contains(sparedWhenGuided, tool.Name) || tool.Name == "fetch" && mayFetch(session) || slices.Contains(session.LoadedTools, tool.Name) {
			offered = append(offered, described(tool))
		}
	}
	offered = append(offered, offerSkills(s.catalog.Skills(), prefix)...)
	scripts := s.loadedScripts() // one that is left out can still be called
	scripts = scripts[:min(len(scripts), maxOffered-len(offered)-leastForPlugins)]
	offered = append(offered, s.offerPlugins(session, prefix, maxOffered-len(offered)-len(scripts))...)
	for _, script := range scripts {
		offered = append(offered, described(script))
	}
	if s.config.Trace.Explain {
		return model.Explained(offered)
	}
	return offered
}

// mayFetch reports whether the user has given an address. Until then, a guided model would only make one up.
func mayFetch(session journal.Session) bool {
	return session.Prefix.Mode == Guided && session.Prefix.Offers("fetch") ||
		slices.ContainsFunc(session.Messages, func(message string) bool {
			return strings.Contains(message, "://") || strings.Contains(message, "www.")
		})
}

func described(tool tools.Tool) journal.Tool {
	return journal.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema}
}

// ForModel is what the model can call just now. A plugin's tool need not have been loaded.
func (s *Set) ForModel() *tools.Registry {
	more := slices.Concat(s.loadedScripts(), s.plugins().tools())
	if len(s.catalog.Skills()) > 0 {
		more = append(more, loader(skill.LoadSkill, s.prepareSkill))
	}
	if s.log.State().Prefix.Offers(skill.LoadTool) {
		more = append(more, loader(skill.LoadTool, s.prepareLoadTool))
	}
	return s.catalog.builtin.With(more)
}

// ForUser is what the user can call, which is every script too. It waits for the plugins only if the name is of one of their tools.
func (s *Set) ForUser(ctx context.Context, name string) *tools.Registry {
	if engine.IsPluginTool(name) {
		s.AwaitPlugins(ctx)
	}
	return s.catalog.All(s.log.Task().Workspace)
}

// loader is a tool that takes one name. The model is told of it by a menu.
func loader(name string, prepare func(name string) (tools.Action, error)) tools.Tool {
	return tools.Tool{Name: name, Schema: nameSchema(nil), Prepare: func(_ context.Context, _ tools.Env, raw json.RawMessage) (tools.Action, error) {
		var arguments struct{ Name string }
		_ = json.Unmarshal(raw, &arguments) // they have passed the schema
		return prepare(strings.TrimPrefix(strings.TrimSpace(arguments.Name), "/"))
	}}
}

// TakeLoaded reports whether a skill or a tool has been loaded since it was last asked, so that Offered has changed.
func (s *Set) TakeLoaded() (loaded bool) {
	loaded, s.loaded = s.loaded, false
	return loaded
}
