package ui

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/config"
)

// target is where a command works, and with what settings.
type target struct {
	config.Config
	workspace string
	session   string // "" for a new one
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
	c, err := config.Load(config.Sources{File: options.configFile, Workspace: workspace, Flags: settingsOf(cmd), Schema: options.schemaFile})
	if err != nil {
		return c, usage(err)
	}
	if options.debug {
		c.Engine.Model.Debug = filepath.Join(c.Engine.DataDir, "debug", fmt.Sprint(time.Now().Format("20060102-150405-"), os.Getpid()))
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

func allSessions() ([]journal.Summary, error) {
	stored, err := store.Open(config.DataDir())
	if err != nil {
		return nil, err
	}
	return stored.Sessions()
}

func latestSession(workspace string) (journal.Summary, error) {
	return firstSession(func(s journal.Summary) bool { return s.Workspace == workspace }, "to continue in "+workspace)
}

func sessionWithID(start string) (journal.Summary, error) {
	stored, err := store.Open(config.DataDir())
	if err != nil {
		return journal.Summary{}, err
	}
	id, err := stored.Find(start)
	if errors.Is(err, store.ErrNoSession) {
		return journal.Summary{}, usage(err)
	} else if err != nil {
		return journal.Summary{}, err
	}
	return firstSession(func(s journal.Summary) bool { return s.Session == id }, id)
}

func firstSession(wanted func(journal.Summary) bool, what string) (journal.Summary, error) {
	sessions, err := allSessions()
	if err != nil {
		return journal.Summary{}, err
	}
	if i := slices.IndexFunc(sessions, wanted); i >= 0 {
		return sessions[i], nil
	}
	return journal.Summary{}, usagef("no session %s; `reins sessions` lists those of every folder", what)
}
