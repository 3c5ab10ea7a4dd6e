package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/store"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/export"
	"agent/reins/ui/internal/label"
)

const documentHelp = `The JSON is one object: format (1), id, title, workspace, model, forked_from, started, updated and entries.
Each entry has kind, time, task and text, and by its kind:
  user        number, which "reins sessions fork" takes
  assistant   model, reasoning
  tool        tool, arguments, subject, outcome, note, changed; its text is the result
  note        something that reins itself said; with changed, if the checks or a background job changed files`

func showSessionCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "show [flags] ID",
		Short:   "Print a session's conversation, with its messages numbered",
		Long:    "Print a session's conversation, with its messages numbered and a line for each call.\n\n" + documentHelp,
		Example: "  reins sessions show 3f9a | less",
		Args:    takes(1, 1, "one session ID"),
		RunE: func(_ *cobra.Command, words []string) error {
			doc, err := documentOf(words[0])
			if err != nil {
				return err
			}
			if asJSON {
				return export.AsJSON.Write(os.Stdout, doc)
			}
			_, err = io.WriteString(os.Stdout, conversationText(doc))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print it as JSON, with the calls' results")
	return cmd
}

func exportSessionCommand() *cobra.Command {
	var asJSON bool
	var output string
	cmd := &cobra.Command{
		Use:   "export [flags] ID",
		Short: "Write a session as Markdown or JSON",
		Long:  "Write a whole session as Markdown or JSON. A file is made for you alone to read, and never replaces another.\n\n" + documentHelp,
		Example: `  reins sessions export 3f9a -o cart.md
  reins sessions export 3f9a --json | jq -r '.entries[] | select(.kind == "user") | .text'`,
		Args: takes(1, 1, "one session ID, and -o FILE to name a file"),
		RunE: func(_ *cobra.Command, words []string) error {
			doc, err := documentOf(words[0])
			if err != nil {
				return err
			}
			format := export.FormatOf(output)
			if asJSON {
				format = export.AsJSON
			}
			if output == "" || output == "-" {
				return format.Write(os.Stdout, doc)
			}
			path, err := format.Save(output, doc)
			if err == nil {
				fmt.Println("Exported to", cells.Clean(path))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON, as a FILE that ends in .json also does")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to a new `FILE`, or to one in this folder, and not to stdout")
	return cmd
}

// documentOf holds what can be read of a session with a damaged end, and says so.
func documentOf(start string) (doc export.Document, err error) {
	session, err := sessionWithID(start)
	if err != nil {
		return doc, err
	}
	err = withStore(func(stored *store.Store) error {
		events, _, err := stored.Events(session.Session, 0)
		if doc = export.Of(session.Session, events); errors.Is(err, store.ErrBadTail) {
			warn(err.Error())
			return nil
		}
		return err
	})
	return doc, err
}

// conversationText indents all but the messages' numbers, so that no text can pass for one.
func conversationText(doc export.Document) string {
	const indent = "    "
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n%s\n", cells.Line(doc.Title), cells.Line(strings.Join([]string{doc.ID, label.Folder(doc.Workspace), doc.Model}, " ")))
	for _, entry := range doc.Entries {
		text := strings.ReplaceAll(strings.TrimSpace(cells.Clean(entry.Text)), "\n", "\n"+indent)
		switch {
		case entry.Kind == export.User:
			fmt.Fprintf(&out, "\n%d › %s\n\n", entry.Number, text)
		case entry.Kind == export.Tool:
			fmt.Fprintf(&out, "%s[%s]\n", indent, cells.Line(entry.Tool+" "+entry.Subject+": "+entry.Ending()))
		case entry.Kind == export.Note:
			fmt.Fprintf(&out, "%s(%s)\n", indent, text)
		case text != "":
			fmt.Fprintf(&out, "%s%s\n", indent, text)
		}
	}
	return out.String()
}
