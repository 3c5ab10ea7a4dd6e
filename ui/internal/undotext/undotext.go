// Package undotext describes what an undo or a rewind covers and leaves, for both the console and the command line.
// Each string is one line, with its paths made safe.
package undotext

import (
	"fmt"
	"slices"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// Listed is how many files get a line each before a list is summarised.
const Listed = 10

// IDLength is how much of a task's ID is printed.
const IDLength = 12

// ShortID is enough of a task's ID to name it.
func ShortID(task string) string {
	return task[:min(len(task), IDLength)]
}

// Name is a file's path, or both paths of a move.
func Name(file engine.FileChange) string {
	switch {
	case file.Git:
		return "git's own files in " + label.Path(file.Path)
	case file.From != "":
		return fmt.Sprintf("%s (which had moved to %s)", label.Path(file.From), label.Path(file.Path))
	}
	return label.Path(file.Path)
}

// Count is "3 files", "3 files and git's own files" or "git's own files".
func Count(files []engine.FileChange) string {
	plain := len(without(files, func(file engine.FileChange) bool { return file.Git }))
	switch plain {
	case len(files):
		return label.Plural(plain, "file")
	case 0:
		return "git's own files"
	}
	return label.Plural(plain, "file") + " and git's own files"
}

// Rewritten returns the files that an undo would rewrite, or has.
func Rewritten(changes engine.Changes) []engine.FileChange {
	return without(changes.Files, func(file engine.FileChange) bool { return file.Left != "" })
}

// Unsure returns the files that are left only out of caution.
func Unsure(changes engine.Changes) []engine.FileChange {
	return without(changes.Files, func(file engine.FileChange) bool { return !file.Unsure })
}

// WithoutPutBack drops the files that were back already, for an undo that goes on to the unsure ones.
func WithoutPutBack(changes engine.Changes) engine.Changes {
	changes.Files = without(changes.Files, func(file engine.FileChange) bool {
		return file.State == engine.FilePutBack && file.Left != ""
	})
	return changes
}

// Left describes the files that an undo leaves. If there are many, summary groups them by reason, and names lists each.
func Left(changes engine.Changes) (summary, names []string) {
	var reasons []string
	byReason := map[string][]engine.FileChange{}
	left := without(changes.Files, func(file engine.FileChange) bool { return file.Left == "" })
	for _, file := range left {
		if byReason[file.Left] == nil {
			reasons = append(reasons, file.Left)
		}
		byReason[file.Left] = append(byReason[file.Left], file)
	}
	alone := 0
	for _, reason := range reasons {
		files := byReason[reason]
		lines := make([]string, len(files))
		for i, file := range files {
			lines[i] = fmt.Sprintf("Left %s: %s.", Name(file), label.Path(reason))
		}
		switch {
		case len(left) <= Listed:
			summary = append(summary, lines...)
			continue
		case len(summary) >= Listed: // a reason may name a path, so there can be as many reasons as files
			alone += len(files)
		case len(files) == 1:
			summary = append(summary, lines...)
		default:
			summary = append(summary, fmt.Sprintf("Left %s, each because %s.", Count(files), label.Path(reason)))
		}
		names = append(names, lines...)
	}
	if alone > 0 {
		summary = append(summary, fmt.Sprintf("Left %s for other reasons.", label.Plural(alone, "more file")))
	}
	return summary, names
}

// NotCovered says what the task could have changed beyond the reach of an undo.
func NotCovered(changes engine.Changes) (lines []string) {
	if gaps := changes.Uncovered; len(gaps) > 0 {
		lines = append(lines, "Not covered by undo: "+label.FirstPaths(gaps, Listed)+".")
	}
	if changes.Unconfined > 0 {
		lines = append(lines, fmt.Sprintf("%s ran outside the sandbox, and undo does not cover changes beyond the workspace.", label.Plural(changes.Unconfined, "call")))
	}
	return lines
}

// NoFiles explains a task that is the latest to undo, though it has no files.
func NoFiles(changes engine.Changes) []string {
	return append([]string{"This task changed no file that undo covers, but it may have changed something else."}, NotCovered(changes)...)
}

// Goal is the start of what the task was asked.
func Goal(changes engine.Changes) string {
	const width = 100
	return cells.Cut(cells.Line(changes.Goal), width)
}

func without(files []engine.FileChange, drop func(engine.FileChange) bool) []engine.FileChange {
	return slices.DeleteFunc(slices.Clone(files), drop)
}
