package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/tools/plugin"
	"agent/reins/ui/internal/acp"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/worktree"
)

func acpCommand() *cobra.Command {
	var options taskOptions
	cmd := &cobra.Command{
		Use:   "acp",
		Short: "Work inside an editor, through the Agent Client Protocol",
		Long: `Speak the Agent Client Protocol on stdin and stdout. An editor such as Zed or Neovim starts this command.
Each session works in the folder that the editor names, with that folder's settings and these flags.`,
		Example: `  reins acp
  reins acp --model qwen3:8b --approve edits`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if term.IsTerminal() {
				return usagef("`reins acp` is for an editor to start; give it as the command of a custom agent there")
			}
			engines := &editorEngines{cmd: cmd, options: options, pools: map[string]*clientPool{}, warnings: map[string][]string{}}
			ctx, stop := context.WithCancel(cmd.Context())
			err := acp.Serve(ctx, os.Stdin, os.Stdout, acp.Options{
				Version: buildVersion(),
				Workspace: func(folder string, plugins []acp.Plugin) (acp.Workspace, error) {
					return engines.workspace(ctx, folder, plugins)
				},
			})
			stop() // a session may still be waiting for the server's list of models
			return errors.Join(err, engines.close())
		},
	}
	options.addSettingFlags(cmd)
	return cmd
}

// editorEngines has a pool for each set of plugins that the editor has named, since an engine's plugins are fixed.
type editorEngines struct {
	cmd     *cobra.Command
	options taskOptions

	mu       sync.Mutex
	pools    map[string]*clientPool
	warnings map[string][]string // by workspace
}

func (e *editorEngines) workspace(ctx context.Context, folder string, plugins []acp.Plugin) (acp.Workspace, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := ctx.Err(); err != nil { // the engines have been closed
		return acp.Workspace{}, err
	}
	path, err := resolveWorkspace(folder)
	if err != nil {
		return acp.Workspace{}, err
	}
	encoded, _ := json.Marshal(plugins) // strings always encode
	pool := e.pools[string(encoded)]
	if pool == nil {
		pool = &clientPool{worktrees: worktree.In(config.DataDir()), byWorkspace: map[string]engine.Client{}}
		pool.configFor = func(workspace string) (engine.Config, error) { return e.configFor(ctx, workspace, plugins) }
		e.pools[string(encoded)] = pool
	}
	client, err := pool.client(path)
	return acp.Workspace{Client: client, Path: path, Warnings: e.warnings[pool.worktrees.Origin(path)]}, err
}

// configFor adds the editor's plugins to a workspace's settings. One of the same name in a config wins. The caller holds mu.
func (e *editorEngines) configFor(ctx context.Context, workspace string, plugins []acp.Plugin) (engine.Config, error) {
	c, err := loadConfig(e.cmd, e.options, workspace)
	if err != nil {
		return engine.Config{}, err
	}
	if err := resolveModel(ctx, &c.Engine.Model); err != nil {
		return engine.Config{}, err
	}
	c.Engine.KeepApproval = !e.cmd.Flags().Changed("approve")
	for _, p := range plugins {
		if !slices.ContainsFunc(c.Engine.Plugins, func(other plugin.Config) bool { return other.Name == p.Name }) {
			c.Engine.Plugins = append(c.Engine.Plugins, plugin.Config{Name: p.Name, Command: p.Command, Args: p.Args, Env: p.Env, URL: p.URL, Headers: p.Headers, SSE: p.SSE})
		}
	}
	e.warnings[workspace] = slices.Concat(c.Warnings, c.Unpriced())
	return c.Engine, nil
}

func (e *editorEngines) close() (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, pool := range e.pools {
		err = errors.Join(err, pool.close())
	}
	return err
}
