package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/undotext"
)

type undoOptions struct {
	taskSelector
	dryRun, yes, unsure bool
}

func undoCommand() *cobra.Command {
	var options undoOptions
	cmd := &cobra.Command{
		Use:   "undo [flags] [ID]",
		Short: "Put back the files that the latest task changed",
		Long: `Show what this folder's latest task or rewind changed, and put those files back. Run it again to take the undo back.
ID names a session or a task; the first few characters are enough.

It covers what file tools, commands, plugins and checks did in the workspace, and to git's own files, and says what it could not cover.
If the latest task could only have changed what has no copy, it changes nothing, and prints the ID of the task before.
A file that has changed since is listed, and left as it is. So is one that something else may have changed, unless you include it.
It asks first only in a terminal. The copies that it needs are kept for up to 30 days.`,
		Example: `  reins undo --dry-run
  reins undo
  reins undo 3f9a --include-unsure`,
		Args: atMostOneID,
		RunE: func(cmd *cobra.Command, words []string) error {
			options.id = strings.Join(words, "")
			return options.search(func(search taskSearch) error { return options.undo(cmd.Context(), search) })
		},
	}
	cmd.Flags().BoolVarP(&options.dryRun, "dry-run", "n", false, "show the whole diff and what it would do, and change nothing")
	cmd.Flags().BoolVarP(&options.yes, "yes", "y", false, "do not ask first")
	cmd.Flags().BoolVar(&options.unsure, "include-unsure", false, "also take back the changes that may not be the task's")
	cmd.Flags().StringVarP(&options.folder, "workspace", "C", "", "undo the latest task in `DIR`, not the current folder")
	return cmd
}

func (o undoOptions) undo(ctx context.Context, search taskSearch) error {
	found, err := search.latest()
	if errors.Is(err, engine.ErrNoChanges) {
		return fmt.Errorf("nothing to undo: %w", err)
	} else if err != nil {
		return err
	}
	if found.row.State.Active() && !o.dryRun {
		return fmt.Errorf("a task is running in session %s; wait for it, or stop it there first", found.row.Session)
	}
	u := plannedUndo{foundChanges: found, id: undotext.ShortID(found.Task), earlier: search.before(found.Changes), unsure: o.unsure}
	if found.Rewind > 0 && search.task == "" {
		u.id = found.row.Session
	}
	if o.unsure {
		if u.Changes, err = u.step(found.session.Files().PreviewUndo); err != nil {
			return err
		}
	}
	if _, err := fmt.Print(describeChanges(u.foundChanges, o.dryRun)); err != nil {
		return err
	}
	if len(u.Files) == 0 {
		return u.refuse(len(found.Files) > 0, o.dryRun)
	}
	if o.dryRun || !o.yes && term.IsTerminal() {
		fmt.Print(u.outcome(u.Changes, "Would put back", "Would change again"))
		if o.dryRun || !confirm(ctx, "Go ahead?") {
			fmt.Print(asLines("Nothing was changed."), u.unsureHint(u.Changes))
			return ctx.Err()
		}
	}
	return u.apply()
}

// plannedUndo is an undo, with its preview.
type plannedUndo struct {
	foundChanges
	id      string // by which the user can name it again
	earlier string // the task before it, in any session that was searched
	unsure  bool
}

// step previews the undo, or makes it.
func (u plannedUndo) step(do func(engine.UndoOptions) (engine.Changes, error)) (engine.Changes, error) {
	changes, err := do(engine.UndoOptions{Task: u.Task, Unsure: u.unsure})
	if u.unsure {
		changes = undotext.WithoutPutBack(changes)
	}
	return changes, err
}

// refuse explains why there is nothing to put back.
func (u plannedUndo) refuse(allBack, dryRun bool) error {
	why := undotext.NoFiles(u.Changes)
	if allBack {
		why = []string{"All of its files are back already."}
	}
	if fmt.Print(asLines(why...), u.earlierHint()); dryRun {
		fmt.Println("Nothing was changed.")
		return nil
	}
	return errNoFileChanged
}

var errNoFileChanged = errors.New("no file was changed")

func (u plannedUndo) apply() error {
	after, err := u.step(u.session.Files().Undo)
	if len(undotext.Rewritten(after)) == 0 && err == nil {
		err = errNoFileChanged
	} else if after.Undone == u.Undone && err != nil {
		return err
	}
	fmt.Print(u.outcome(after, "Put back", "Changed again"))
	if err == nil {
		fmt.Println("To take this back: reins undo", u.id)
	}
	if !u.Undone {
		fmt.Print(u.unsureHint(after), u.earlierHint())
	}
	return err
}

func (u plannedUndo) outcome(changes engine.Changes, undid, redid string) string {
	if u.Undone {
		return asLines(listOutcome(changes, redid)...)
	}
	return asLines(append(listOutcome(changes, undid), undotext.NotCovered(changes)...)...)
}

func (u plannedUndo) unsureHint(changes engine.Changes) string {
	unsure := undotext.Unsure(changes)
	if len(unsure) == 0 || u.unsure {
		return ""
	}
	return fmt.Sprintf("To put back %s too: reins undo --include-unsure %s\n", label.Plural(len(unsure), "unsure file"), u.id)
}

func (u plannedUndo) earlierHint() string {
	if u.earlier == "" {
		return ""
	}
	return fmt.Sprintf("To undo the task before it: reins undo %s\n", undotext.ShortID(u.earlier))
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

// maxDiffs is how many files' diffs an undo prints, unless it is a dry run.
const maxDiffs = 50

func describeChanges(found foundChanges, whole bool) string {
	var text strings.Builder
	id := undotext.ShortID(found.Task)
	fmt.Fprintf(&text, "Task %s in %s: %s\n\n", id, label.Folder(found.row.Workspace), undotext.Goal(found.Changes))
	if len(found.Files) > maxDiffs && !whole {
		fmt.Fprintf(&text, "It changed %s. To see how: reins diff %s\n\n", undotext.Count(found.Files), id)
	} else {
		for _, file := range found.Files {
			text.WriteString(cells.Reveal(strings.ReplaceAll(file.Diff, "\r\n", "\n")) + "\n")
		}
	}
	if found.Undone {
		text.WriteString("This task was undone, so this takes the undo back.\n")
	}
	return text.String()
}

// listOutcome names every file that is left, since nothing else records why. Long lists come first, so that the summary stays in view.
func listOutcome(changes engine.Changes, verb string) []string {
	var lines []string
	if rewritten := undotext.Rewritten(changes); len(rewritten) > undotext.Listed {
		lines = append(lines, verb+" "+undotext.Count(rewritten))
	}
	summarised := lines != nil
	for _, file := range undotext.Rewritten(changes) {
		if file.Midway {
			lines = append(lines, fmt.Sprintf("%s %s, as far as a change that something else made meanwhile", verb, undotext.Name(file)))
		} else if !summarised {
			lines = append(lines, verbFor(file, verb)+" "+undotext.Name(file))
		}
	}
	summary, names := undotext.Left(changes)
	if names != nil {
		names = append(names, "")
	}
	return slices.Concat(names, lines, summary)
}

// verbFor says "remove" for a new file, since that is what putting it back does.
func verbFor(file engine.FileChange, verb string) string {
	if removal := map[string]string{"Put back": "Removed", "Would put back": "Would remove"}[verb]; file.New && removal != "" {
		return removal
	}
	return verb
}
