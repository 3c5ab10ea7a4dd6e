// Package host is the engine.Client. It puts the engine's parts together (host.go), and owns each session and its running
// task (session.go, runner.go). If another process runs that, it steers it there (steer.go) and follows it (cursor.go).
package host

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"agent/reins/engine"
	"agent/reins/engine/internal/agent"
	"agent/reins/engine/internal/changes"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/masking"
	"agent/reins/engine/internal/memory"
	"agent/reins/engine/internal/prompt"
	"agent/reins/engine/internal/router"
	"agent/reins/engine/internal/toolset"
	"agent/reins/engine/internal/trace"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/tools/secret"
)

var errClosed = errors.New("the engine is closed")

// host runs any number of sessions.
type host struct {
	config    *engine.Config
	store     *store.Store
	snapshots *changes.Snapshots
	catalog   *toolset.Catalog
	servers   router.Servers
	warmer    prompt.Warmer
	keys      masking.Keys
	traceLog  *trace.Log
	exporter  *trace.Exporter // may be nil
	storing   serialQueue     // the settings that are on their way to the store

	mu       sync.Mutex
	sessions map[string]*session
	closed   bool
}

// New returns a Client. It contacts the model's server only once a task needs it.
func New(config engine.Config) (engine.Client, error) {
	if b := config.Budget; b.Rounds <= 0 || b.Tokens <= 0 || b.Calls <= 0 || b.Time <= 0 || config.ToolTimeout <= 0 {
		return nil, errors.New("every budget, and the tool timeout, must be above zero")
	}
	if !slices.Contains(engine.ApprovalModes(), config.Approve) {
		return nil, fmt.Errorf("%q is no approval mode; use one of %v", config.Approve, engine.ApprovalModes())
	}
	added := slices.Clone(config.Added)
	for i, folder := range added {
		var err error
		if added[i], err = resolveFolder(folder); err != nil {
			return nil, fmt.Errorf("cannot add %s: %w", folder, err)
		}
	}
	config.Added = added
	stored, err := store.Open(config.DataDir)
	if err != nil {
		return nil, err
	}
	config.Profiles = allProfiles(config)
	h := &host{
		config: &config, store: stored, snapshots: changes.NewSnapshots(config.DataDir, stored),
		catalog: toolset.NewCatalog(&config), servers: router.NewServers(config.Profiles, stored), keys: masking.KeysOf(&config),
		traceLog: trace.NewLog(config.DataDir), sessions: map[string]*session{},
	}
	if c := config.Trace; c.Endpoint != "" {
		h.exporter = trace.NewExporter(trace.Collector{URL: c.Endpoint, Headers: c.Headers, Content: c.Content, Hide: h.keys.NewMask().Hide}, h.traceLog)
	}
	return h, nil
}

// allProfiles adds the main model to the profiles, and its server to those that name none.
func allProfiles(c engine.Config) map[string]engine.ModelConfig {
	all := map[string]engine.ModelConfig{}
	maps.Copy(all, c.Profiles)
	all[c.Profile] = c.Model
	for name, profile := range all {
		profile.BaseURL = cmp.Or(profile.BaseURL, all[""].BaseURL)
		profile.QueueDir = filepath.Join(c.DataDir, "queue")
		all[name] = profile
	}
	return all
}

func (h *host) NewSession(workspace string) (engine.Session, error) {
	workspace, err := resolveWorkspace(workspace)
	if err != nil {
		return nil, err
	}
	s := h.session(eventlog.NewID(6))
	s.log.Record(journal.Opened{Workspace: workspace})
	return s, nil
}

func (h *host) Open(id string) (engine.Session, error) {
	id, err := h.store.Find(id)
	if err != nil {
		return nil, err
	}
	s := h.session(id)
	if err := s.runner.refresh(); err != nil {
		return nil, err
	}
	return s, nil
}

// session returns the one that this host keeps for an ID.
func (h *host) session(id string) *session {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sessions[id] == nil {
		h.sessions[id] = newSession(h, h.partsFor(id, h.config, h.keys.NewMask()))
	}
	return h.sessions[id]
}

// partsFor puts together what a session's tasks work with.
func (h *host) partsFor(id string, config *engine.Config, mask *secret.Mask) *agent.Session {
	trace := &eventlog.Trace{Log: h.traceLog, Exporter: h.exporter}
	log := eventlog.New(h.store, id, mask, trace)
	models := router.New(config, h.servers, log)
	tools := toolset.NewSet(h.catalog, log, models, h.store.OutputFolder(id))
	origin := func() string { return h.origin(log.Task().Workspace) }
	settings := agent.NewSettings(config, log)
	return &agent.Session{
		Config:    config,
		Log:       log,
		Trace:     trace,
		Settings:  settings,
		Router:    models,
		Tools:     tools,
		Prompt:    prompt.Builder{Config: config, Log: log, Tools: tools, Router: models, Warmer: &h.warmer, Setup: settings.Setup},
		Compactor: prompt.NewCompactor(log, models, &h.warmer),
		Files:     changes.NewTracker(config, h.snapshots, log, h.store.OutputFolder(id)),
		Secrets:   masking.NewAnnouncer(log, config.Unattended),
		Environ:   h.keys.Environ,
		Origin:    origin,
		Facts:     func(embedFailed func(error)) memory.Bank { return facts{h, origin()}.bank(embedFailed) },
	}
}

func (h *host) origin(workspace string) string {
	if h.config.Origin == nil {
		return workspace
	}
	return h.config.Origin(workspace)
}

func (h *host) History() engine.History { return History(h.store) }

func (h *host) Memory(workspace string) engine.Memory { return facts{h, h.origin(workspace)} }

func (h *host) Plugins(workspace string) engine.Plugins { return h.catalog.Plugins(workspace) }

func (h *host) Tools(workspace string) (all []engine.Tool) {
	for _, tool := range h.catalog.All(workspace).Tools() {
		all = append(all, engine.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
	}
	return all
}

func (h *host) Close() error {
	<-h.storing.do(func() {})
	h.mu.Lock()
	h.closed = true
	sessions := slices.Collect(maps.Values(h.sessions))
	h.mu.Unlock()

	h.warmer.Close()
	for _, s := range sessions {
		s.runner.pause()
	}
	var faults []error
	for _, s := range sessions {
		faults = append(faults, s.runner.close())
	}
	h.snapshots.Stop()
	h.catalog.Close()
	if h.exporter != nil {
		h.exporter.Close()
	}
	return errors.Join(faults...)
}

func (h *host) isClosed() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.closed
}

func resolveWorkspace(folder string) (string, error) {
	path, err := resolveFolder(folder)
	if err != nil {
		return "", fmt.Errorf("cannot work in %s: %w; if the folder has moved, give its new place with -C", folder, err)
	}
	return path, nil
}

// resolveFolder returns an existing folder's absolute path, with links resolved.
func resolveFolder(folder string) (string, error) {
	path, err := filepath.Abs(folder)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err == nil {
		_, err = os.Stat(path + string(filepath.Separator)) // fails for a file
	}
	return path, err
}
