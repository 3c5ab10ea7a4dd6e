package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent/reins/engine"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/detach"
	"agent/reins/ui/internal/plain"
	"agent/reins/ui/internal/tui/term"
)

// This file starts workers, and is what one runs.

// flagsOf returns the setting flags that a command was given, in a form that holds from any folder.
func flagsOf(cmd *cobra.Command) (flags []string) {
	settings := &cobra.Command{}
	new(taskOptions).addSettingFlags(settings)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			if slices.Contains([]string{"config", "schema", "add-dir"}, flag.Name) && value != "" {
				value, _ = filepath.Abs(value) // it has been found already
			}
			if settings.Flags().Lookup(flag.Name) != nil {
				flags = append(flags, "--"+flag.Name+"="+value)
			}
		}
	})
	return flags
}

func without(flags []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return slices.Contains(names, strings.TrimPrefix(name, "--"))
	})
}

func startWorker(job detach.Job) (session string, err error) {
	receipt, err := detach.Start(job)
	if err == nil && receipt.Error != "" {
		err = exit{receipt.Status, errors.New(receipt.Error)}
	}
	return receipt.Session, err
}

func runDetached(job detach.Job, asJSON bool) error {
	session, err := startWorker(job)
	switch {
	case err != nil:
		return err
	case asJSON:
		return plain.WriteJSON(os.Stdout, map[string]string{"session": session})
	}
	_, err = fmt.Println(session)
	return err
}

func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use: detach.Command, Hidden: true, Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var job detach.Job
			if term.IsTerminal() || json.NewDecoder(os.Stdin).Decode(&job) != nil {
				return usagef("reins starts its workers itself; use `reins run --detach`, or send that word to the model with: reins -- %s", detach.Command)
			}
			begun := false
			err := work(cmd.Context(), job, func(session string) {
				begun = true
				_ = json.NewEncoder(os.Stdout).Encode(detach.Receipt{Session: session}) // the task runs on if no one reads it
			})
			if begun || err == nil {
				return err
			}
			end, isExit := errors.AsType[exit](err)
			if !isExit {
				end = exit{statusFailed, err}
			}
			return json.NewEncoder(os.Stdout).Encode(detach.Receipt{Error: end.Error(), Status: end.status})
		},
	}
}

// work does a job, and returns when its task has stopped.
func work(ctx context.Context, job detach.Job, begun func(session string)) error {
	options, settings := taskOptions{}, &cobra.Command{}
	options.addSettingFlags(settings)
	if err := settings.ParseFlags(job.Flags); err != nil {
		return usage(err)
	}
	if options.session = job.Session; job.Session == "" {
		options.folder = job.Workspace
	}
	t, err := findTarget(settings, options)
	if err != nil {
		return err
	}
	if err := resolveModel(ctx, &t.Engine.Model); err != nil {
		return err
	}
	t.Engine.KeepApproval = job.KeepApproval
	return withClient(t.Engine, func(client engine.Client) error {
		session, err := t.open(client)
		if err != nil {
			return err
		}
		if job.TakeOver {
			err = session.TakeOver()
		} else {
			// The session may have had its mode under rules that do not hold now, and no one is here to see.
			if modes := engine.ApprovalModes(); slices.Index(modes, session.Settings().Approval()) > slices.Index(modes, t.Engine.Approve) {
				session.Settings().SetApproval(t.Engine.Approve)
			}
			err = session.Send(job.Prompt)
		}
		if err != nil {
			return notStarted(err, t.session)
		}
		saveFlags(session.ID(), append(job.Flags, "--approve="+string(session.Settings().Approval())))
		begun(session.ID())
		detach.Attend(ctx, t.Notify, session)
		return nil
	})
}

func flagsFile(stored *store.Store, session string) string {
	return filepath.Join(stored.OutputFolder(session), "flags.json")
}

// saveFlags keeps a worker's settings for the next one in its session. It leaves out those that the journal has, or that may hold a secret.
func saveFlags(session string, flags []string) {
	encoded, _ := json.Marshal(without(flags, "plan", "add-dir", "check", "check-output", "expect", "schema", "reveal", "debug")) // strings always encode
	_ = withStore(func(stored *store.Store) error {                                                                               // without them, the next one goes by the config
		file := flagsFile(stored, session)
		return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, encoded, 0o600))
	})
}

func savedFlags(session string) (flags []string) {
	_ = withStore(func(stored *store.Store) error { // most sessions have none
		encoded, _ := os.ReadFile(flagsFile(stored, session))
		return json.Unmarshal(encoded, &flags)
	})
	return flags
}

// keepRunning sees to the tasks of a console that has ended. If the terminal has closed, they stay in this process.
// Otherwise the shell is waiting for it, so each goes to a worker.
func keepRunning(cmd *cobra.Command, notify string, sessions []engine.Session, closed bool) (err error) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // ignoring it would pass that on to commands
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if closed {
		detach.Attend(ctx, notify, sessions...)
		return nil
	}
	for _, session := range sessions {
		err = errors.Join(err, handOver(ctx, session, flagsOf(cmd)))
	}
	return err
}

func handOver(ctx context.Context, session engine.Session, flags []string) error {
	slow := time.AfterFunc(time.Second, func() {
		warn(fmt.Sprintf("waiting for %s to end; Ctrl+C pauses the tasks instead, and closing the terminal does not", cells.Line(session.Now().Task.LastTool)))
	})
	defer slow.Stop()
	if err := session.HandOver(ctx); err != nil {
		return fmt.Errorf("%w: %w", term.ErrInterrupted, err)
	}
	slow.Stop()
	settings := session.Settings()
	flags = append(without(flags, "plan"), "--profile="+settings.Profile(), "--model="+settings.Model())
	if task := session.Now().Task; task.State != journal.Paused || task.Reason != journal.Interrupted { // it has just ended by itself
		return nil
	}
	if _, err := startWorker(detach.Job{Flags: flags, Session: session.ID(), TakeOver: true, KeepApproval: true}); err != nil {
		return fmt.Errorf("session %s is paused, as it could not be kept running: %w", session.ID(), err)
	}
	fmt.Printf("Running on: %s. To watch it: reins dashboard\n", session.ID())
	return nil
}
