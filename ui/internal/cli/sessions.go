package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/plain"
	"agent/reins/ui/internal/worktree"
)

const titleWidth = 60

// listedSession is one entry of `sessions --json`. Scripts rely on it: fields may be added, and none may change.
type listedSession struct {
	ID        string         `json:"id"`
	Title     string         `json:"title"`
	Workspace string         `json:"workspace"`
	Model     string         `json:"model"`
	State     journal.State  `json:"state"`            // of its latest task
	Reason    journal.Reason `json:"reason,omitempty"` // if that stopped short
	Updated   time.Time      `json:"updated"`
}

func sessionsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List the sessions of every folder, newest first",
		Example: `  reins sessions
  reins sessions --json | jq -r '.[] | select(.state == "paused") | .id'`,
		Args: func(_ *cobra.Command, words []string) error {
			if len(words) > 0 {
				return usagef("`reins sessions` has no command %q; it has search, show, export, fork, rename, rm and prune", words[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			sessions, err := chosenSessions(cmd)
			switch {
			case err != nil:
				return err
			case asJSON:
				return plain.WriteJSON(os.Stdout, listed(sessions))
			case len(sessions) == 0:
				warn("no sessions yet; `reins` starts one")
				return nil
			}
			_, err = io.WriteString(os.Stdout, sessionTable(sessions))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array: id, title, workspace, model, state, reason, updated")
	addWorkspaceFilter(cmd)
	cmd.AddCommand(searchSessionsCommand(), showSessionCommand(), exportSessionCommand(), forkSessionCommand(), renameSessionCommand(),
		removeSessionsCommand(), pruneCommand())
	return cmd
}

func addWorkspaceFilter(cmd *cobra.Command) {
	cmd.Flags().StringP("workspace", "C", "", "only the sessions of `DIR` and its worktrees")
}

// chosenSessions lists those that the workspace filter lets through.
func chosenSessions(cmd *cobra.Command) (sessions []journal.Summary, err error) {
	workspace := cmd.Flag("workspace").Value.String()
	if workspace != "" {
		if workspace, err = resolveFolder(workspace); err != nil {
			return nil, usage(err)
		}
	}
	err = withStore(func(stored *store.Store) error {
		sessions, err = stored.Sessions()
		return err
	})
	origin := worktree.In(config.DataDir()).Origin
	return slices.DeleteFunc(sessions, func(s journal.Summary) bool {
		return workspace != "" && s.Workspace != workspace && origin(s.Workspace) != workspace
	}), err
}

func listed(sessions []journal.Summary) []listedSession {
	list := make([]listedSession, len(sessions))
	for i, s := range sessions {
		list[i] = listedSession{ID: s.Session, Title: s.Title, Workspace: s.Workspace, Model: s.Model, State: s.State, Reason: s.Reason, Updated: s.Updated}
	}
	return list
}

func sessionTable(sessions []journal.Summary) string {
	rows := [][]string{{"ID", "AGE", "STATE", "FOLDER", "TITLE"}}
	for _, s := range sessions {
		title := cells.Cut(cells.Line(s.Title), titleWidth)
		rows = append(rows, []string{s.Session, age(time.Since(s.Updated)), string(s.State), label.Folder(s.Workspace), title})
	}
	return aligned(rows)
}

func age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < day:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/day)
	}
}
