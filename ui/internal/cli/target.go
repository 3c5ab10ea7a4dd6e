package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/worktree"
)

// target is where a command works, and with what settings.
type target struct {
	config.Config
	workspace string
	session   string // "" for a new one
}

// open returns the session that was asked for, or a new one.
func (t target) open(e engine.Client) (engine.Session, error) {
	if t.session == "" {
		return e.NewSession(t.workspace)
	}
	return e.Open(t.session)
}

// withTarget makes a command's RunE, which finds the target before it calls run.
func (o *taskOptions) withTarget(run func(cmd *cobra.Command, t target, words []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, words []string) error {
		t, err := findTarget(cmd, *o)
		if err != nil {
			return err
		}
		return run(cmd, t, words)
	}
}

// findTarget finds the session first, since a reopened one has its own workspace, and so its own settings.
func findTarget(cmd *cobra.Command, options taskOptions) (t target, err error) {
	if t.workspace, err = resolveWorkspace(options.folder); err != nil {
		return t, err
	}
	named := options.session != "" || cmd.Flags().Changed("session")
	var past journal.Summary
	switch {
	case named && options.latest:
		return t, usagef("--continue and --session each choose a session; give only one")
	case named:
		past, err = sessionWithID(options.session)
	case options.latest:
		past, err = latestSession(t.workspace)
	}
	if err != nil {
		return t, err
	}
	if past.Session != "" && options.folder != "" && past.Workspace != t.workspace {
		if exists(past.Workspace) {
			return t, usagef("session %s works in %s; leave out -C", past.Session, past.Workspace)
		}
		if err := withStore(func(stored *store.Store) error { return stored.Move(past.Session, t.workspace) }); err != nil {
			return t, err
		}
		past.Workspace = t.workspace
	}
	t.session, t.workspace = past.Session, cmp.Or(past.Workspace, t.workspace)
	t.Config, err = loadConfig(cmd, options, t.workspace)
	return t, err
}

func loadConfig(cmd *cobra.Command, options taskOptions, workspace string) (config.Config, error) {
	if options.schemaFile == "" && cmd.Flags().Changed("schema") {
		return config.Config{}, usagef("--schema must name a file")
	}
	origin := worktree.In(config.DataDir()).Origin
	c, err := config.Load(config.Sources{File: options.configFile, Workspace: origin(workspace), Flags: givenSettings(cmd), Profile: options.profile, Schema: options.schemaFile})
	if err != nil {
		return c, usage(err)
	}
	c.Engine.Origin, c.Engine.Plan = origin, options.plan
	for _, folder := range options.added {
		if folder == "" {
			return c, usagef("--add-dir must name a folder")
		}
		if folder, err = resolveFolder(folder); err != nil {
			return c, err
		}
		c.Engine.Added = append(c.Engine.Added, folder)
	}
	if options.debug {
		c.Engine.Model.Debug = filepath.Join(c.Engine.DataDir, "debug", fmt.Sprint(time.Now().Format("20060102-150405-"), os.Getpid()))
		for name, profile := range c.Engine.Profiles {
			profile.Debug = filepath.Join(c.Engine.Model.Debug, "profile-"+url.PathEscape(name))
			c.Engine.Profiles[name] = profile
		}
		c.Warnings = append(c.Warnings, "the raw requests and replies are kept in "+c.Engine.Model.Debug)
	}
	return c, nil
}

// resolveFolder returns a workspace's path as sessions record it. "" is the current folder.
func resolveFolder(folder string) (string, error) {
	path, err := filepath.Abs(folder)
	if err != nil {
		return "", usagef("cannot find the current folder: %w", err)
	}
	if info, err := os.Stat(path); err != nil {
		return "", usagef("cannot work in %s: %w", path, errors.Unwrap(err))
	} else if !info.IsDir() {
		return "", usagef("cannot work in %s: it is not a folder", path)
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", usage(err)
	}
	return path, nil
}

// resolveWorkspace is resolveFolder for one whose past is needed. If the folder has been renamed, that is brought to it.
func resolveWorkspace(folder string) (string, error) {
	workspace, err := resolveFolder(folder)
	if err != nil {
		return "", err
	}
	from, fault := host.FollowMove(config.DataDir(), workspace)
	if from != "" {
		warn("this folder was " + from + ", and its sessions have moved with it")
	}
	if fault != nil {
		warn(fault.Error())
	}
	return workspace, nil
}

// resolvePastFolder is for a filter on stored data, which outlives its folder. "" stays "".
func resolvePastFolder(folder string) (string, error) {
	if folder == "" {
		return "", nil
	}
	if path, err := resolveWorkspace(folder); err == nil {
		return path, nil
	}
	return filepath.Abs(folder)
}

// withClient starts an engine, and closes it after use.
func withClient(settings engine.Config, use func(engine.Client) error) error {
	client, err := host.New(settings)
	if err != nil {
		return err
	}
	return errors.Join(use(client), client.Close())
}

// withIdleClient is for a command that runs no task. It reads no config, so a task that broke the config can still be undone.
func withIdleClient(use func(engine.Client) error) error {
	return withClient(engine.Config{
		DataDir: config.DataDir(), Approve: engine.ApproveRead, ToolTimeout: time.Second,
		Budget: journal.Budget{Rounds: 1, Tokens: 1, Calls: 1, Time: time.Second},
	}, use)
}

// resolveModel fills in the server and the model without asking the user.
func resolveModel(ctx context.Context, model *engine.ModelConfig) (err error) {
	model.BaseURL = cmp.Or(model.BaseURL, config.Remembered().Server)
	if model.Name == "" {
		model.Name, err = chooseModel(ctx, *model)
	}
	return err
}

// chooseModel returns the model last used on the server, or its only one.
func chooseModel(ctx context.Context, model engine.ModelConfig) (string, error) {
	say := sync.OnceFunc(func() { fmt.Fprintln(os.Stderr, "reins: waiting for the server to load its model") })
	server, err := engine.Connect(engine.ShowingLoad(ctx, func(engine.Draft) { say() }), model)
	if err != nil {
		return "", err
	}
	choices := config.Remembered()
	last := cmp.Or(choices.LastModel(model.BaseURL), choices.LastModel(server.URL()))
	if last != "" && !errors.Is(server.Check(ctx, last), engine.ErrUnknownModel) {
		return last, nil
	}
	models, err := server.Models(ctx)
	switch {
	case err != nil:
		return "", err
	case len(models) == 0:
		return "", usagef("%s lists no models; name one with --model, or start `reins` in a terminal to set one up", server.RedactedURL())
	case len(models) == 1:
		return models[0].Name, nil
	}
	var list strings.Builder
	for _, model := range models {
		fmt.Fprint(&list, "\n  ", model.Name)
	}
	return "", usagef("choose a model with --model; %s has:%s", server.RedactedURL(), &list)
}
