package ui

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/term"
)

type undoOptions struct {
	folder, id  string
	dryRun, yes bool
}

func undoCommand() *cobra.Command {
	var options undoOptions
	cmd := &cobra.Command{
		Use:   "undo [flags] [ID]",
		Short: "Put back the files that the latest task changed",
		Long: `Show the whole diff of this folder's latest task that changed files, and put those files back.
Run it again to take the undo back. ID names a session or a task; the first few characters are enough.

It covers the file tools, and what commands did to files that the task had seen or that they named.
Other effects of commands are not undone. A file that has changed since is listed, and left as it is.
It asks first only in a terminal. The copies that it needs are kept for 30 days.`,
		Example: `  reins undo --dry-run
  reins undo
  reins undo 3f9a`,
		Args: func(_ *cobra.Command, words []string) error {
			if len(words) > 1 || len(words) == 1 && words[0] == "" {
				return usagef("`reins undo` takes one ID at most; `reins sessions` lists them")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, words []string) error {
			options.id = strings.Join(words, "")
			return withStore(func(stored *store.Store) error { return options.undo(cmd.Context(), stored) })
		},
	}
	cmd.Flags().BoolVarP(&options.dryRun, "dry-run", "n", false, "show what it would do, and change nothing")
	cmd.Flags().BoolVarP(&options.yes, "yes", "y", false, "do not ask first")
	cmd.Flags().StringVarP(&options.folder, "workspace", "C", "", "undo the latest task in `DIR`, not the current folder")
	return cmd
}

func (o undoOptions) undo(ctx context.Context, stored *store.Store) (err error) {
	sessions, task, err := o.candidates(stored)
	if err != nil {
		return err
	}
	e, err := idleEngine()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	session, row, changes, err := latestChanges(e, sessions, task)
	if err != nil {
		return err
	}
	if row.State.Active() && !o.dryRun {
		return fmt.Errorf("a task is running in session %s; wait for it, or stop it there first", row.Session)
	}
	if _, err := fmt.Print(cells.Reveal(describeChanges(changes, row))); err != nil {
		return err
	}
	if o.dryRun || !o.yes && term.IsTerminal() {
		fmt.Print(cells.Reveal(listOutcome(changes, "Would put back", "Would change again", changes.Undone)))
		if o.dryRun || !confirm(ctx, "Go ahead?") {
			fmt.Println("Nothing was changed.")
			return ctx.Err()
		}
	}
	return carryOutUndo(session, changes)
}

// candidates returns the sessions to look in, newest first, and the task if the ID names one.
func (o undoOptions) candidates(stored *store.Store) (sessions []journal.Summary, task string, err error) {
	workspace, err := resolveFolder(o.folder)
	if err != nil {
		return nil, "", usage(err)
	}
	id := ""
	if o.id != "" {
		if id, task, err = sessionOrTask(stored, o.id); err != nil {
			return nil, "", err
		}
	}
	all, err := stored.Sessions()
	for _, row := range all {
		if row.Session == id || id == "" && row.Workspace == workspace {
			sessions = append(sessions, row)
		}
	}
	return sessions, task, err
}

func latestChanges(e *engine.Engine, sessions []journal.Summary, task string) (found *engine.Session, in journal.Summary, latest engine.Changes, err error) {
	for _, row := range sessions {
		if row.Updated.Before(latest.Updated) {
			break
		}
		session, err := e.Open(row.Session)
		if err != nil {
			return nil, in, latest, err
		}
		changes, err := session.Changes(task)
		if err != nil && !errors.Is(err, engine.ErrNoChanges) {
			return nil, in, latest, err
		}
		if changes.Updated.After(latest.Updated) {
			found, in, latest = session, row, changes
		}
	}
	if found == nil {
		err = fmt.Errorf("nothing to undo: %w", engine.ErrNoChanges)
	}
	return found, in, latest, err
}

func confirm(ctx context.Context, question string) bool {
	fmt.Print(question, " [y/N] ")
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-typed:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
