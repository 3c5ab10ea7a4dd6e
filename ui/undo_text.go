package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// shownOfTask is how much of a task's ID is printed.
const shownOfTask = 12

func shortTask(id string) string {
	return id[:min(len(id), shownOfTask)]
}

func describeChanges(changes engine.Changes, in journal.Summary) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Task %s in %s: %s\n\n", shortTask(changes.Task), label.Folder(in.Workspace), changes.Goal)
	for _, file := range changes.Files {
		if file.Diff != "" {
			text.WriteString(strings.ReplaceAll(file.Diff, "\r\n", "\n") + "\n")
		}
	}
	if changes.Undone {
		text.WriteString("This task was undone, so this takes the undo back.\n")
	}
	return text.String()
}

func listOutcome(changes engine.Changes, undid, redid string, redo bool) string {
	var text strings.Builder
	verb := undid
	if redo {
		verb = redid
	}
	for _, file := range changes.Files {
		switch {
		case file.Left != "":
			fmt.Fprintf(&text, "Left %s: %s\n", file.Path, file.Left)
		case file.Midway && !redo:
			fmt.Fprintf(&text, "%s %s, as far as a change that something else made during the task\n", verb, file.Path)
		default:
			fmt.Fprintln(&text, verb, file.Path)
		}
	}
	if changes.Unconfined > 0 && !redo {
		fmt.Fprintf(&text, "The task ran %s. What commands did to other files, or anywhere else, is not undone.\n", label.Plural(changes.Unconfined, "command"))
	}
	return text.String()
}

func carryOutUndo(session *engine.Session, before engine.Changes) error {
	after, err := session.Undo(engine.UndoOptions{Task: before.Task})
	if !slices.ContainsFunc(after.Files, func(file engine.FileChange) bool { return file.Left == "" }) && err == nil {
		err = errors.New("no file was changed")
	} else if after.Undone == before.Undone && err != nil {
		return err
	}
	fmt.Print(cells.Reveal(listOutcome(after, "Put back", "Changed again", before.Undone)))
	if err == nil {
		fmt.Printf("To take this back: reins undo %s\n", shortTask(after.Task))
	}
	if after.Earlier != "" && !before.Undone {
		fmt.Printf("To undo the task before it: reins undo %s\n", shortTask(after.Earlier))
	}
	return err
}
