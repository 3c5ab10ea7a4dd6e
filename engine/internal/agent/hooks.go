package agent

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/engine/internal/changes"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/shell"
)

// This file runs the user's hooks on the files that one of the model's calls has changed.

const (
	maxHookPaths = 2000 // a call that changes more has installed or unpacked something
	pathsPerRun  = 100  // so that a command stays within the system's limit
)

// runHooks adds to a call's result what the hooks have found or done. What they change counts as the call's.
func (g *gate) runHooks(ctx context.Context, call string, made []journal.Change, result *journal.Result) error {
	var paths []string
	for _, net := range journal.Visible(journal.Net(made)) {
		if net.After.Kind == journal.Regular {
			paths = append(paths, net.Path)
		}
	}
	if len(paths) > maxHookPaths {
		g.Log.Notice(fmt.Sprintf("The hooks were not run: the call changed %d files, and the limit is %d.", len(paths), maxHookPaths))
		return nil
	}
	if !slices.ContainsFunc(g.Config.AfterChange, func(hook engine.Hook) bool { return len(argumentsFor(hook, paths)) > 0 }) {
		return nil
	}
	watch, err := g.Files.WatchAll(ctx, call)
	if err != nil {
		return err
	}
	defer watch.Abandon(ctx)
	for _, hook := range g.Config.AfterChange {
		for some := range slices.Chunk(argumentsFor(hook, paths), pathsPerRun) {
			if how, output := g.runHook(ctx, hook, some); how != "" && ctx.Err() == nil {
				g.Log.Notice(fmt.Sprintf("The hook %s %s%s", quote(hook.Command), how, lastOutputLine(output)))
				result.Output += fmt.Sprintf("\n[The change is made, but the user's hook %q %s.]\n%s", hook.Command, how, strings.TrimSpace(output))
				break
			}
		}
	}
	found, err := watch.End(ctx, nil)
	if done := changes.Done(found.Changes); done != "" {
		result.Output += "\n[The user's hook then " + done + ". Read a file again before you edit it.]"
	}
	result.Output = strings.TrimSuffix(result.Output+"\n"+found.PutBack, "\n")
	return err
}

// argumentsFor picks the paths that a hook takes, and keeps each from passing for an option.
func argumentsFor(hook engine.Hook, paths []string) (arguments []string) {
	for _, name := range paths {
		if fits, _ := path.Match(hook.Files, path.Base(name)); !fits && hook.Files != "" { // the config has checked the pattern
			continue
		}
		if strings.ContainsAny(name[:1], "-+@") {
			name = "./" + name
		}
		arguments = append(arguments, filepath.FromSlash(name))
	}
	return arguments
}

// runHook says how a hook has failed, or returns "".
func (g *gate) runHook(ctx context.Context, hook engine.Hook, paths []string) (how, output string) {
	command, err := shell.WithArguments(hook.Command, paths...)
	if err != nil {
		return err.Error(), ""
	}
	ctx, cancel := context.WithTimeout(ctx, g.Config.ToolTimeout)
	defer cancel()
	switch outcome, err := g.env().Runner().Run(ctx, command); {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("timed out after %v", g.Config.ToolTimeout), outcome.Output
	case err != nil:
		return "did not start", err.Error()
	case outcome.Status != 0:
		return fmt.Sprintf("failed with exit status %d", outcome.Status), tools.Cap(outcome.Output, g.outputLimit()/2)
	}
	return "", ""
}
