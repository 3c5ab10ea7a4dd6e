package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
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
	Parent    string         `json:"parent,omitempty"` // if it is a sub-task
	Updated   time.Time      `json:"updated"`
}

func sessionsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List the sessions of every folder, newest first",
		Example: `  reins sessions
  reins sessions --json | jq -r '.[] | select(.state == "paused") | .id'`,
		Args: refuseArguments("`reins sessions` has no command %q; it has search, show, export, fork, rename, rm and prune"),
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
			return printTable(sessionRows(sessions))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array: id, title, workspace, model, state, reason, parent, updated")
	addWorkspaceFilter(cmd)
	cmd.AddCommand(searchSessionsCommand(), showSessionCommand(), exportSessionCommand(), forkSessionCommand(), renameSessionCommand(),
		removeSessionsCommand(), pruneCommand())
	return cmd
}

func addWorkspaceFilter(cmd *cobra.Command) {
	cmd.Flags().StringP("workspace", "C", "", "only the sessions of `DIR` and its worktrees")
}

// chosenSessions returns the sessions of the workspace that -C names, or else all.
func chosenSessions(cmd *cobra.Command) (sessions []journal.Summary, err error) {
	workspace := cmd.Flag("workspace").Value.String()
	if workspace != "" {
		if workspace, err = resolveWorkspace(workspace); err != nil {
			return nil, err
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
		list[i] = listedSession{
			ID: s.Session, Title: s.Title, Workspace: s.Workspace, Model: s.Model, State: s.State, Reason: s.Reason, Parent: s.Parent, Updated: s.Updated,
		}
	}
	return list
}

func sessionRows(sessions []journal.Summary) [][]string {
	rows := [][]string{{"ID", "AGE", "STATE", "FOLDER", "TITLE"}}
	for _, s := range sessions {
		title := cells.Cut(cells.Line(s.Title), titleWidth)
		if s.Parent != "" {
			title = "sub-task: " + title
		}
		rows = append(rows, []string{s.Session, age(s.Updated), string(s.State), label.Folder(s.Workspace), title})
	}
	return rows
}

// age is label.Age in one word, so that a script can split a row at its spaces.
func age(then time.Time) string {
	return strings.TrimPrefix(strings.TrimSuffix(label.Age(then), " ago"), "just ")
}

// maxQuery is in bytes.
const maxQuery = 1000

// foundSession is one entry of `sessions search --json`.
type foundSession struct {
	listedSession
	Passage string `json:"passage"` // empty if only the title matches
}

func searchSessionsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "search [flags] WORD...",
		Short: "Find the sessions that hold every word",
		Long: `Find the sessions that hold every word, in their title or in their messages, replies, calls and results.
A word matches in either case, also inside another. The newest come first, each with a passage.`,
		Example: `  reins sessions search discount cart
  reins sessions search -C . --json 购物车`,
		Args: takes(1, math.MaxInt, "the words to look for"),
		RunE: func(cmd *cobra.Command, words []string) error {
			query := strings.Join(words, " ")
			if strings.TrimSpace(query) == "" || len(query) > maxQuery {
				return usagef("`reins sessions search` takes words to look for, of %d bytes at most", maxQuery)
			}
			sessions, err := chosenSessions(cmd)
			if err != nil {
				return err
			}
			found, err := searchSessions(cmd.Context(), sessions, query)
			switch {
			case err != nil:
				return err
			case asJSON:
				return plain.WriteJSON(os.Stdout, found)
			case len(found) == 0:
				warn("no session holds all of those words")
			}
			_, err = io.WriteString(os.Stdout, foundText(found))
			return err
		},
	}
	addWorkspaceFilter(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array of sessions, each with its passage")
	return cmd
}

func searchSessions(ctx context.Context, sessions []journal.Summary, query string) ([]foundSession, error) {
	ids, passages := make([]string, len(sessions)), map[string]string{}
	for i, session := range sessions {
		ids[i] = session.Session
	}
	err := withStore(func(stored *store.Store) error {
		for hits, err := range stored.Search(ctx, ids, query) {
			if err != nil {
				return err
			}
			for _, hit := range hits {
				passages[hit.Session] = hit.Passage
			}
		}
		return nil
	})
	found, words := []foundSession{}, strings.Fields(strings.ToLower(query))
	for _, session := range listed(sessions) {
		title := strings.ToLower(session.Title)
		if passages[session.ID] != "" || !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(title, word) }) {
			found = append(found, foundSession{session, passages[session.ID]})
		}
	}
	return found, err
}

func foundText(found []foundSession) string {
	var out strings.Builder
	for _, session := range found {
		title := cells.Cut(cells.Line(session.Title), titleWidth)
		fmt.Fprintf(&out, "%s  %s  %s  %s\n", session.ID, age(session.Updated), label.Folder(session.Workspace), title)
		if passage := cells.Line(session.Passage); passage != "" && passage != title {
			fmt.Fprintf(&out, "    %s\n", passage)
		}
	}
	return out.String()
}
