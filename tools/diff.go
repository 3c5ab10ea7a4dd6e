package tools

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/textfile"
)

const (
	maxDiff = 1 << 20 // bytes of the diff that is shown and journalled

	linesAround     = 2 // each side of what an edit changed
	maxChangedLines = 12
)

// compare describes a change. Past some 100 differing lines, udiff stops looking for the smallest diff.
func compare(old original, next textfile.File) Change {
	change := Change{Path: old.at.Name, Before: old.hash, After: next.Hash(), Had: countLines(old.Text), Old: old.Bytes(), New: next.Bytes()}
	edits := udiff.Lines(old.Text, next.Text)
	for _, edit := range edits {
		change.Added += countLines(edit.New)
		change.Removed += countLines(old.Text[edit.Start:edit.End])
	}
	from := change.Path
	if old.hash == "" {
		from = "/dev/null"
	}
	unchanged := udiff.DefaultContextLines
	if old.secret { // a diff stays in the session, and goes with its exports
		unchanged = 0
	}
	diff, _ := udiff.ToUnified(from, change.Path, old.Text, edits, unchanged) // udiff's own edits always fit
	change.Diff = clip.Valid(diff)
	if len(change.Diff) > maxDiff {
		change.Diff = strings.TrimSuffix(clip.Head(change.Diff, maxDiff), "\n") + "\n\\ The rest of this diff is too long to show\n"
	}
	return change
}

// changedLines quotes the part of after that differs from before, with no line numbers, so that it can be copied.
func changedLines(before, after string, room int) string {
	if after == "" {
		return ""
	}
	old, now := splitLines(before), splitLines(after)
	head, tail, shorter := 0, 0, min(len(old), len(now))
	for head < shorter && old[head] == now[head] {
		head++
	}
	for head+tail < shorter && old[len(old)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	first, end := max(head-linesAround, 0), min(len(now)-tail+linesAround, len(now))
	shown := page{room: min(room, maxQuotedBytes)}
	for _, line := range now[first:min(end, first+maxChangedLines)] {
		shown.add(around(line, 0))
	}
	quoted := fmt.Sprintf("\nFrom line %d, it now reads:\n%s", first+1, shown.String())
	if lastChanged := len(now) - tail; first+len(shown.lines) < lastChanged {
		return footed(quoted, "The changes go on to line %d.", lastChanged)
	}
	return quoted
}
