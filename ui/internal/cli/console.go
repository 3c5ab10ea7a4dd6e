package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/detach"
	"agent/reins/ui/internal/tui"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screens/setup"
	"agent/reins/ui/internal/tui/screens/themepicker"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/worktree"
)

func resumeCommand() *cobra.Command {
	var options taskOptions
	cmd := &cobra.Command{
		Use:   "resume [flags] ID",
		Short: "Reopen a session in the console",
		Long: `Reopen a session in the console. It works in its own folder, with that folder's settings.
"reins sessions" lists the IDs; the first few characters are enough.`,
		Example: `  reins resume 3f9a
  reins resume 3f9a --model qwen3:8b`,
		Args: func(_ *cobra.Command, words []string) error {
			if len(words) != 1 || words[0] == "" {
				return usagef("`reins resume` takes one session ID. `reins sessions` lists them, and `reins -c` reopens this folder's latest")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, words []string) error {
			options.session = words[0]
			return openConsole(cmd, options, "")
		},
	}
	options.addSettingFlags(cmd)
	return cmd
}

func dashboardCommand() *cobra.Command {
	var options taskOptions
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Watch and steer every task on this machine",
		Long: `Show every task on this machine, live, with those that need you first.
You can answer, message, pause and cancel any of them. No model server is needed until you start or resume one here.`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			t, theme, err := prepareConsole(cmd, options, "the dashboard needs a terminal; in a script or a pipe, use `reins sessions --json`")
			if err != nil {
				return err
			}
			choices, model := config.Remembered(), &t.Engine.Model
			model.BaseURL = cmp.Or(model.BaseURL, choices.Server)
			model.Name = cmp.Or(model.Name, choices.LastModel(model.BaseURL))
			return runConsole(cmd, options, t, tui.Options{Theme: theme, Dashboard: true})
		},
	}
	cmd.Flags().StringVarP(&options.folder, "workspace", "C", "", "start new tasks in `DIR`, not the current folder")
	options.addSettingFlags(cmd)
	return cmd
}

func openConsole(cmd *cobra.Command, options taskOptions, prompt string) error {
	t, theme, err := prepareConsole(cmd, options, "the console needs a terminal; in a script or a pipe, use `reins run PROMPT`")
	if err != nil {
		return err
	}
	if err := setUpModel(cmd.Context(), theme, &t.Config); errors.Is(err, setup.ErrQuit) {
		return nil
	} else if err != nil {
		return err
	}
	return runConsole(cmd, options, t, tui.Options{Theme: theme, Prompt: prompt})
}

// prepareConsole loads the settings, the keys and the theme. ifNone is the error for when there is no terminal.
func prepareConsole(cmd *cobra.Command, options taskOptions, ifNone string) (target, *themes.Theme, error) {
	t, err := findTarget(cmd, options)
	if err != nil {
		return t, nil, err
	}
	if !term.IsTerminal() {
		return t, nil, usagef("%s", ifNone)
	}
	theme, err := loadKeysAndTheme(&t.Config)
	return t, theme, err
}

// setUpModel fills in the server and the model, asking if it must, and remembers them.
func setUpModel(ctx context.Context, theme *themes.Theme, c *config.Config) error {
	choices := config.Remembered()
	model := c.Engine.Model
	named := model.BaseURL != ""
	model.BaseURL = cmp.Or(model.BaseURL, choices.Server)
	options := setup.Options{
		LastModel: choices.LastModel, LogDir: c.Engine.DataDir, Demo: func() error { return playDemo(ctx, theme, *c) },
		Hosted: engine.HostedServices(), SaveKey: config.SaveKey,
	}
	if model.BaseURL == "" { // once there is a server, no other is contacted unasked
		options.Local = engine.LocalServices()
	}
	model, err := setup.Run(ctx, theme, model, options)
	hasDropped := len(model.Headers) < len(c.Engine.Model.Headers) || len(model.ExtraBody) < len(c.Engine.Model.ExtraBody)
	c.Engine.Model = model
	if err != nil || model.Name == "" {
		return err
	}
	err = config.RememberModel(model.BaseURL, model.Name)
	if hasDropped { // the next start would send them to a server that is remembered
		c.Warnings = append(c.Warnings, "model.headers and model.extra_body are not sent to this server, and it is not remembered; give it a profile of its own")
	} else if err == nil && !named {
		err = config.RememberServer(model.BaseURL)
	}
	if err != nil {
		c.Warnings = append(c.Warnings, err.Error())
	}
	return nil
}

// runConsole fills in the rest of start from the settings.
func runConsole(cmd *cobra.Command, options taskOptions, t target, start tui.Options) (err error) {
	start.Worktrees = worktree.In(t.Engine.DataDir)
	pool := &clientPool{worktrees: start.Worktrees, byWorkspace: map[string]engine.Client{}}
	t.Engine.KeepApproval = !cmd.Flags().Changed("approve")
	pool.configFor = func(workspace string) (engine.Config, error) {
		if workspace == start.Worktrees.Origin(t.workspace) {
			return t.Engine, nil
		}
		other, err := loadConfig(cmd, options, workspace)
		other.Engine.Model = t.Engine.Model // the one that the first run settled on
		other.Engine.KeepApproval = t.Engine.KeepApproval
		return other.Engine, err
	}
	defer func() { err = errors.Join(err, pool.close()) }()
	e, err := pool.client(t.workspace)
	if err != nil {
		return err
	}
	e.Plugins(t.workspace).Start()
	start.History = e.History()
	if start.Workspace = t.workspace; t.session != "" {
		start.Workspace = start.Worktrees.Origin(t.workspace) // a worktree is for its own session
		if start.Session, err = e.Open(t.session); err != nil {
			return err
		}
	}
	start.Open, start.Borrow, start.Notices = pool.open, withSession, slices.Concat(t.Warnings, t.Unpriced())
	flags := flagsOf(cmd)
	start.CarryOn = func(session, message string) error {
		_, err := startWorker(detach.Job{Flags: append(savedFlags(session), flags...), Session: session, Prompt: message, KeepApproval: true})
		return err
	}
	start.Mouse, start.Reasoning, start.Notify = t.Mouse, t.Reasoning, t.Notify
	running, err := tui.Run(cmd.Context(), e, start)
	if len(running) == 0 {
		return err
	}
	return errors.Join(keepRunning(cmd, t.Notify, running, errors.Is(err, term.ErrClosed)), err)
}

// loadKeysAndTheme applies the user's key bindings, and loads their theme.
func loadKeysAndTheme(c *config.Config) (*themes.Theme, error) {
	if err := keys.Rebind(c.Keys); err != nil {
		return nil, usage(err)
	}
	theme, err := themepicker.Choose(c)
	if err != nil {
		return nil, usage(err)
	}
	return theme, nil
}

// clientPool holds one engine for each workspace that the console has opened, since each has its own settings.
type clientPool struct {
	configFor func(workspace string) (engine.Config, error)
	worktrees worktree.Dir // a worktree shares its origin's engine, and so its queue for the model

	mu          sync.Mutex
	byWorkspace map[string]engine.Client
}

func (e *clientPool) client(workspace string) (engine.Client, error) {
	workspace = e.worktrees.Origin(workspace)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.byWorkspace[workspace] == nil {
		config, err := e.configFor(workspace)
		if err != nil {
			return nil, err
		}
		started, err := host.New(config)
		if err != nil {
			return nil, err
		}
		e.byWorkspace[workspace] = started
	}
	return e.byWorkspace[workspace], nil
}

func (e *clientPool) open(task journal.Summary) (engine.Session, error) {
	owner, err := e.client(task.Workspace)
	if err != nil {
		return nil, err
	}
	return owner.Open(task.Session)
}

func (e *clientPool) close() (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, started := range e.byWorkspace {
		err = errors.Join(err, started.Close())
	}
	return err
}
