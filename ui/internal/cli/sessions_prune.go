package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/store"
)

func removeSessionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rm ID...",
		Aliases: []string{"remove", "delete"},
		Short:   "Delete sessions, with their kept outputs",
		Long: `Delete sessions, with their kept outputs and stats. Their tasks can no longer be undone. Their audit stays.
The first few characters of an ID are enough. "reins sessions prune" then deletes the copies of files that only they needed,
wipes the space and gives it back.`,
		Example: "  reins sessions rm 3f9a 77c0",
		Args: func(_ *cobra.Command, words []string) error {
			if len(words) == 0 {
				return usagef("`reins sessions rm` takes session IDs; `reins sessions` lists them")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, words []string) error {
			return withStore(func(stored *store.Store) error { return removeSessions(stored, words) })
		},
	}
}

// removeSessions removes none if any ID is wrong.
func removeSessions(stored *store.Store, starts []string) (err error) {
	ids := make([]string, len(starts))
	for i, start := range starts {
		if ids[i], err = stored.Find(start); errors.Is(err, store.ErrNoSession) {
			return usage(err)
		} else if err != nil {
			return err
		}
	}
	for _, id := range ids {
		if fault := stored.Remove(id); fault != nil {
			err = errors.Join(err, fmt.Errorf("cannot remove %s: %w", id, fault))
		} else {
			fmt.Println("Removed", id)
		}
	}
	return err
}

func pruneCommand() *cobra.Command {
	var olderThan string
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Free the space that reins no longer needs",
		Long: `Delete the copies of files that no change of the last 30 days needs, the last snapshot of each folder that is not in use,
the long outputs kept for finished tasks, and what removed sessions left, and then shrink the database.
The next task in a folder takes its first snapshot again. Sessions go only with --older-than. Running tasks and the audit are left alone.`,
		Example: `  reins sessions prune
  reins sessions prune --older-than 90d`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var before time.Time
			if cmd.Flags().Changed("older-than") {
				if before, err = pastTime("--older-than", olderThan); err != nil {
					return err
				}
			}
			return withStore(func(*store.Store) error { return prune(cmd.Context(), before) })
		},
	}
	cmd.Flags().StringVar(&olderThan, "older-than", "", "also delete the sessions last active before `AGE`, such as 90d, 12h or 2026-01-31")
	return cmd
}

func prune(ctx context.Context, before time.Time) error {
	e, err := idleEngine()
	if err != nil {
		return err
	}
	pruned, err := e.Prune(ctx, before)
	if err == nil || pruned != (store.Pruned{}) {
		fmt.Printf("Freed %.1f MB. Sessions removed: %d. Undo copies removed: %d. Folders of kept output removed: %d.\n",
			float64(pruned.Bytes)/1e6, pruned.Sessions, pruned.Copies, pruned.Outputs)
	}
	return errors.Join(err, e.Close())
}
