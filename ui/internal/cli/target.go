package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/engine"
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

// findTarget settles the session first, since a reopened one brings its own workspace, and so its own settings.
func findTarget(cmd *cobra.Command, options taskOptions) (t target, err error) {
	if t.workspace, err = resolveFolder(options.folder); err != nil {
		return t, usage(err)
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
		return t, usagef("session %s works in %s; leave out -C", past.Session, past.Workspace)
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
	c, err := config.Load(config.Sources{File: options.configFile, Workspace: origin(workspace), Flags: settingsOf(cmd), Profile: options.profile, Schema: options.schemaFile})
	if err != nil {
		return c, usage(err)
	}
	c.Engine.Origin = origin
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

func resolveFolder(folder string) (string, error) {
	path, err := filepath.Abs(folder)
	if err != nil {
		return "", fmt.Errorf("cannot find the current folder: %w", err)
	}
	if info, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("cannot work in %s: %w", path, errors.Unwrap(err))
	} else if !info.IsDir() {
		return "", fmt.Errorf("cannot work in %s: it is not a folder", path)
	}
	return filepath.EvalSymlinks(path)
}
