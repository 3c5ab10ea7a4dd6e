package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/plain"
)

func toolsCommand() *cobra.Command {
	var options taskOptions
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "tools [flags] [TOOL [JSON | NAME=VALUE...]]",
		Short: "List the tools, or run one with no model",
		Long: `List the tools that a model is offered, or run one and print what a model would be told.
Skills' scripts and plugins' tools are among them; the plugins are started to list or run theirs.

You typed the call, so it needs no approval. Deny rules and the sandbox hold, it is audited,
and ` + "`reins undo`" + ` puts back what it changed. It is kept as a session, unless -c or --session names one.

Exit status: 0 done, 1 failed or denied, 2 wrong usage or arguments, 130 interrupted.`,
		Example: `  reins tools
  reins tools read_file path=report.pdf limit=40
  reins tools -C ~/shop search '{"pattern": "TODO"}'`,
		RunE: func(cmd *cobra.Command, words []string) (err error) {
			t, err := findTarget(cmd, options)
			if err != nil {
				return err
			}
			for _, warning := range t.Warnings {
				warn(warning)
			}
			t.Engine.Unattended = true
			e, err := host.New(t.Engine)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, e.Close()) }()
			if len(words) == 0 || engine.IsPluginTool(words[0]) {
				for _, status := range e.Plugins(t.workspace).Await(cmd.Context()) {
					if trouble := engine.PluginTrouble(status); trouble != "" {
						warn(trouble)
					}
					for _, note := range status.Notes {
						warn("The plugin " + status.Name + " " + note)
					}
				}
			}
			if len(words) == 0 {
				return listTools(e.Tools(t.workspace), asJSON)
			}
			result, err := callTool(cmd.Context(), e, t, words[0], words[1:])
			if err != nil {
				return err
			}
			return printToolResult(cmd.Context(), result, asJSON)
		},
	}
	options.addSessionFlags(cmd)
	cmd.Flags().StringVar(&options.configFile, "config", "", "read `FILE` in place of your own config")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list, with each schema, or the result as JSON")
	return cmd
}

func callTool(ctx context.Context, e engine.Client, t target, name string, words []string) (journal.Result, error) {
	arguments, err := toolArguments(e.Tools(t.workspace), name, words)
	if err != nil {
		return journal.Result{}, err
	}
	session, err := t.open(e)
	if err != nil {
		return journal.Result{}, err
	}
	return awaitCall(ctx, session, name, arguments)
}

func awaitCall(ctx context.Context, session engine.Session, name, arguments string) (result journal.Result, err error) {
	watching, cursor := context.WithoutCancel(ctx), session.Watch() // an interrupted call still has a result
	update, err := cursor.Next(watching)
	if err == nil {
		err = session.Call(name, arguments)
	}
	defer context.AfterFunc(ctx, session.Pause)()
	for running := true; running && err == nil; running = update.Running {
		update, err = cursor.Next(watching)
		for _, event := range update.Events {
			if latest, isResult := event.Body.(journal.Result); isResult {
				result = latest
			}
		}
	}
	if err == nil && result.Outcome == "" {
		err = fmt.Errorf("the call was not made: %s", update.Task.Reason)
	}
	return result, err
}

func printToolResult(ctx context.Context, result journal.Result, asJSON bool) (err error) {
	switch {
	case asJSON:
		err = plain.WriteJSON(os.Stdout, struct {
			Outcome journal.Outcome `json:"outcome"`
			Note    string          `json:"note"`
			Output  string          `json:"output"`
		}{result.Outcome, result.Note, result.Output})
	case result.Outcome == journal.OK:
		_, err = fmt.Println(strings.TrimSuffix(cells.Clean(result.Output), "\n"))
	default:
		warn(result.Output)
	}
	switch {
	case result.Outcome == journal.OK:
		return err
	case ctx.Err() != nil:
		return exit{statusInterrupted, err}
	case result.Outcome == journal.Invalid:
		return exit{statusUsage, err}
	}
	return exit{statusFailed, err}
}
