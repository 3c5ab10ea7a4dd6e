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
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/plain"
)

// longestQuery is in bytes.
const longestQuery = 1000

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
			if strings.TrimSpace(query) == "" || len(query) > longestQuery {
				return usagef("`reins sessions search` takes words to look for, of %d bytes at most", longestQuery)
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
		fmt.Fprintf(&out, "%s  %s  %s  %s\n", session.ID, age(time.Since(session.Updated)), label.Folder(session.Workspace), title)
		if passage := cells.Line(session.Passage); passage != "" && passage != title {
			fmt.Fprintf(&out, "    %s\n", passage)
		}
	}
	return out.String()
}
