package cli

import (
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/undotext"
)

// mostDiffed is how many files' diffs an undo prints, unless it is a dry run.
const mostDiffed = 50

func describeChanges(found foundChanges, whole bool) string {
	var text strings.Builder
	id := undotext.ShortID(found.Task)
	fmt.Fprintf(&text, "Task %s in %s: %s\n\n", id, label.Folder(found.row.Workspace), undotext.Goal(found.Changes))
	if len(found.Files) > mostDiffed && !whole {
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

// verbFor says outright that to put back a new file is to remove it.
func verbFor(file engine.FileChange, verb string) string {
	if removal := map[string]string{"Put back": "Removed", "Would put back": "Would remove"}[verb]; file.New && removal != "" {
		return removal
	}
	return verb
}

func asLines(lines ...string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
