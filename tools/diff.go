package tools

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/textfile"
)

// maxDiff bounds, in bytes, the diff that is shown and journalled.
const maxDiff = 1 << 20

// compare describes a change. Past some 100 differing lines, udiff stops looking for the smallest diff.
func compare(old original, next textfile.File) Change {
	change := Change{Path: old.at.Name, Before: old.hash, After: next.Hash(), Had: countLines(old.Text)}
	edits := udiff.Lines(old.Text, next.Text)
	for _, edit := range edits {
		change.Added += countLines(edit.New)
		change.Removed += countLines(old.Text[edit.Start:edit.End])
	}
	from := change.Path
	if old.hash == "" {
		from = "/dev/null"
	}
	diff, _ := udiff.ToUnified(from, change.Path, old.Text, edits, udiff.DefaultContextLines) // udiff's own edits always fit
	change.Diff = clip.Valid(diff)
	if len(change.Diff) > maxDiff {
		change.Diff = strings.TrimSuffix(clip.Head(change.Diff, maxDiff), "\n") + "\n\\ The rest of this diff is too long to show\n"
	}
	return change
}
