package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/plain"
)

func forkSessionCommand() *cobra.Command {
	var asJSON, withFiles bool
	cmd := &cobra.Command{
		Use:   "fork [flags] ID [MESSAGE]",
		Short: "Start a new session from an earlier message of another",
		Long: `Start a new session with the history before one of your messages, and print its ID.
"reins sessions show" numbers the messages; with no number, the fork has the whole history.
"reins resume" opens the fork with that message in the input, and "reins run --session" gives it another.

With --files, the files too go back to how they were before that message, and stderr lists them. One that you have changed since is left.
"reins undo" takes that back. Without it, no file is put back.
The fork cannot undo the tasks that came before it, and asks again about what you had always allowed.`,
		Example: `  reins resume $(reins sessions fork 3f9a 2)
  reins run --session $(reins sessions fork 3f9a 2) "use a map instead"
  reins sessions fork 3f9a 2 --files`,
		Args: takes(1, 2, "a session ID, and perhaps the number of a message"),
		RunE: func(_ *cobra.Command, words []string) (err error) {
			message := 0
			if len(words) > 1 {
				if message, err = strconv.Atoi(words[1]); err != nil || message < 1 {
					return usagef("%q is not the number of a message; `reins sessions show %s` numbers them, from 1", words[1], words[0])
				}
			}
			if withFiles && message == 0 {
				return usagef("--files needs the number of a message to go back to; `reins sessions show %s` numbers them", words[0])
			}
			var unfinished error // the fork was made, but some files could not be put back
			fork, err := changeSession(words[0], func(session engine.Session) (engine.Session, error) {
				if !withFiles {
					return session.Fork(message)
				}
				fork, changes, err := session.ForkWithFiles(message)
				if fork == nil {
					return nil, err
				}
				if unfinished = err; err == nil || changes.Task != "" {
					fmt.Fprint(os.Stderr, describeRewind(fork.ID(), changes))
				}
				return fork, nil
			})
			if errors.Is(err, engine.ErrNoSuchMessage) {
				return usagef("%w; `reins sessions show %s` numbers them", err, words[0])
			} else if err != nil {
				return err
			}
			return errors.Join(printSession(fork, asJSON, fork.Session), unfinished)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the new session as JSON")
	cmd.Flags().BoolVar(&withFiles, "files", false, "also put the files back as they were before MESSAGE")
	return cmd
}

func describeRewind(fork string, changes engine.Changes) string {
	last := "No file was put back."
	if changes.Task != "" {
		last = "To take this back: reins undo " + fork
	} else if len(changes.Files) == 0 {
		last = "No file had to be put back."
	}
	return asLines(append(listOutcome(changes, "Put back"), last)...)
}

func renameSessionCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "rename [flags] ID TITLE",
		Short:   "Give a session another title",
		Long:    "Give a session another title. It is put on one line, and cut to 200 characters.",
		Example: `  reins sessions rename 3f9a "Cart discounts"`,
		Args:    takes(2, math.MaxInt, "a session ID and its new title"),
		RunE: func(_ *cobra.Command, words []string) error {
			title := cells.Line(strings.Join(words[1:], " "))
			if title == "" {
				return usagef("a title cannot be empty")
			}
			renamed, err := changeSession(words[0], func(session engine.Session) (engine.Session, error) { return session, session.Rename(title) })
			if err != nil {
				return err
			}
			return printSession(renamed, asJSON, fmt.Sprintf("Renamed %s to “%s”", renamed.Session, renamed.Title))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the session as JSON")
	return cmd
}

// changeSession opens a session and calls change. It returns the summary of the session that change returns.
func changeSession(prefix string, change func(engine.Session) (engine.Session, error)) (journal.Summary, error) {
	row, err := sessionWithID(prefix)
	if err != nil {
		return row, err
	}
	err = withIdleClient(func(client engine.Client) error {
		session, err := client.Open(row.Session)
		if err == nil {
			session, err = change(session)
		}
		if err == nil {
			row, err = sessionWithID(session.ID())
		}
		return err
	})
	return row, err
}

func printSession(session journal.Summary, asJSON bool, text string) error {
	if asJSON {
		return plain.WriteJSON(os.Stdout, listed([]journal.Summary{session})[0])
	}
	_, err := fmt.Println(text)
	return err
}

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
func removeSessions(stored *store.Store, prefixes []string) (err error) {
	ids := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		if ids[i], err = stored.Find(prefix); errors.Is(err, store.ErrNoSession) {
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
	return withIdleClient(func(client engine.Client) error {
		pruned, err := client.Prune(ctx, before)
		if err == nil || pruned != (store.Pruned{}) {
			fmt.Printf("Freed %.1f MB. Sessions removed: %d. Undo copies removed: %d. Folders of kept output removed: %d.\n",
				float64(pruned.Bytes)/1e6, pruned.Sessions, pruned.Copies, pruned.Outputs)
		}
		return err
	})
}
