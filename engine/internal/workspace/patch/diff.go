package patch

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// searchLimit is about how many differing lines lcs looks through. It reports all that lies between as one change.
const searchLimit = 100

// Count returns how many lines a change adds and removes: none if either side is binary.
func Count(before, after []byte) (added, removed int) {
	if bytes.Equal(before, after) || !IsText(before) || !IsText(after) {
		return 0, 0
	}
	if len(before) == 0 || len(after) == 0 { // a new or a deleted file need not be split
		return countLines(after), countLines(before)
	}
	for _, change := range diffLines(splitLines(before), splitLines(after)) {
		added += change.ReplEnd - change.ReplStart
		removed += change.End - change.Start
	}
	return added, removed
}

func countLines(text []byte) int {
	count := bytes.Count(text, []byte("\n"))
	if len(text) > 0 && text[len(text)-1] != '\n' {
		count++
	}
	return count
}

// splitLines keeps each line's ending.
func splitLines(text []byte) []string {
	return slices.AppendSeq(make([]string, 0, countLines(text)), strings.Lines(string(text)))
}

// diffLines lists the changes in order, in time close to linear. Where lcs gives up, lines that occur once on each side
// divide the text into parts that it can manage, so that many small edits do not read as one rewrite.
func diffLines(old, next []string) []lcs.Diff {
	changes := lcs.DiffLines(old, next)
	size := 0
	for _, change := range changes {
		size += change.End - change.Start + change.ReplEnd - change.ReplStart
	}
	if size <= searchLimit {
		return changes
	}
	anchors := commonUniqueLines(old, next)
	if len(anchors) == 0 {
		return changes
	}
	changes = nil
	var from linePair
	for _, to := range append(anchors, linePair{len(old), len(next)}) {
		changes = appendChanges(changes, old[from.old:to.old], next[from.next:to.next], from)
		from = linePair{to.old + 1, to.next + 1}
	}
	return changes
}

// linePair is the index of a line on each side.
type linePair struct{ old, next int }

// appendChanges compares the parts that begin at the given lines.
func appendChanges(changes []lcs.Diff, old, next []string, at linePair) []lcs.Diff {
	if slices.Equal(old, next) {
		return changes
	}
	found := []lcs.Diff{{End: len(old), ReplEnd: len(next)}}
	if len(old) > 0 && len(next) > 0 && len(old)+len(next) > 2 {
		found = lcs.DiffLines(old, next)
	}
	for _, d := range found {
		changes = append(changes, lcs.Diff{Start: at.old + d.Start, End: at.old + d.End, ReplStart: at.next + d.ReplStart, ReplEnd: at.next + d.ReplEnd})
	}
	return changes
}

// commonUniqueLines finds the lines that occur once on each side, and keeps the most that are in the same order on both.
func commonUniqueLines(old, next []string) []linePair {
	const absent, repeated = -1, -2
	first := make(map[string]int, len(old))
	partner := make([]int, len(old)) // for each old line, its index in next
	for i, line := range old {
		partner[i] = absent
		if earlier, seen := first[line]; seen {
			partner[earlier] = repeated
		} else {
			first[line] = i
		}
	}
	for j, line := range next {
		switch i, seen := first[line]; {
		case !seen:
		case partner[i] == absent:
			partner[i] = j
		default:
			partner[i] = repeated
		}
	}
	var pairs []linePair
	for i, j := range partner {
		if j >= 0 {
			pairs = append(pairs, linePair{i, j})
		}
	}
	return longestIncreasing(pairs)
}

// longestIncreasing is patience sorting on the pairs' next index.
func longestIncreasing(pairs []linePair) []linePair {
	var ends []int // ends[n] is the pair with the lowest index that ends a run of n+1
	previous := make([]int, len(pairs))
	for i, pair := range pairs {
		n := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].next > pair.next })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	if len(ends) == 0 {
		return nil
	}
	run := make([]linePair, len(ends))
	for n, i := len(run)-1, ends[len(ends)-1]; n >= 0; n, i = n-1, previous[i] {
		run[n] = pairs[i]
	}
	return run
}
