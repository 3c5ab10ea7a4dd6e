package builtin

import (
	"fmt"
	"slices"
	"strings"

	"agent/reins/tools/internal/fspath"
)

// fileMatches is what a search has found in one file.
type fileMatches struct {
	name    string
	matches []matchLines
	size    int  // of their lines, in bytes
	hasMore bool // than would fit a result
}

// matchLines is a matching line with the lines around it.
type matchLines struct {
	lines  []string
	number int
	before int  // how many of the lines come before it
	define bool // it defines what is looked for
}

func (m matchLines) size() (size int) {
	for _, line := range m.lines {
		size += len(line) + 1
	}
	return size
}

// cutTo drops the lines furthest from the match until the rest fit, so that too much context does not hide the match itself.
func (m *matchLines) cutTo(room int) {
	for m.size() > room && len(m.lines) > 1 {
		if 2*m.before >= len(m.lines) {
			m.lines, m.before = m.lines[1:], m.before-1
		} else {
			m.lines = m.lines[:len(m.lines)-1]
		}
	}
}

// nearMatches is the lines that come nearest to a pattern of plain words: the nearest first, and then the earliest.
type nearMatches []nearMatch

type nearMatch struct {
	closeness int
	line      string
}

// toBeat is the closeness that a line must pass to be added.
func (n nearMatches) toBeat() int {
	if len(n) < maxNearMatches {
		return 0
	}
	return n[len(n)-1].closeness
}

func (n *nearMatches) add(match nearMatch) {
	*n = append(*n, match)
	slices.SortStableFunc(*n, func(a, b nearMatch) int { return b.closeness - a.closeness })
	*n = (*n)[:min(len(*n), maxNearMatches)]
}

// share cuts the files' matches to a number of bytes. The files take turns, so that one with very many crowds out no other.
func share(files []fileMatches, room int) (shared []fileMatches) {
	counts := make([]int, len(files))
	for turn, added := 0, true; added; turn++ {
		added = false
		for i, file := range files {
			if counts[i] == turn && turn < len(file.matches) && file.matches[turn].size() <= room {
				room -= file.matches[turn].size()
				counts[i], added = turn+1, true
			}
		}
	}
	for i, file := range files {
		shared = append(shared, fileMatches{name: file.name, matches: file.matches[:counts[i]], hasMore: file.hasMore || counts[i] < len(file.matches)})
	}
	return shared
}

func textOf(files []fileMatches) string {
	var lines []string
	for _, file := range files {
		for _, found := range file.matches {
			lines = append(lines, found.lines...)
		}
	}
	return strings.Join(lines, "\n")
}

// nameList counts some paths, and keeps the first few.
type nameList struct {
	first []string
	count int
}

func (n *nameList) add(name string) {
	const maxNames, maxLength = 3, 60
	if n.count++; len(n.first) < maxNames && len(name) <= maxLength {
		n.first = append(n.first, name)
	}
}

func (n *nameList) String() string {
	if more := n.count - len(n.first); more > 0 {
		return strings.Join(append(slices.Clip(n.first), fmt.Sprintf("%d more", more)), ", ")
	}
	return strings.Join(n.first, ", ")
}

// passedOver is what a search or a listing of a folder has not looked in.
type passedOver struct {
	ignored, links, documents, otherEncoding, unreadable nameList
	secret                                               int
}

// note reports whether the walk leaves an entry out. It counts one that is, or could hold, a name that fits the pattern.
func (p *passedOver) note(entry fspath.Entry, pattern string) bool {
	switch {
	case entry.Unreadable:
		p.unreadable.add(entryLabel(entry))
	case entry.Ignored && (entry.Type.IsDir() || matchesName(pattern, entry)):
		p.ignored.add(entryLabel(entry))
	}
	return entry.Unreadable || entry.Ignored
}

func (p *passedOver) String() string {
	var kinds []string
	for _, kind := range []struct {
		names nameList
		why   string
	}{
		{p.ignored, "ignored by git"}, {p.links, "linked"}, {p.documents, "PDF, Word or Excel"},
		{p.otherEncoding, "not UTF-8, so only the ASCII in them can match"}, {p.unreadable, "unreadable"},
	} {
		if kind.names.count > 0 {
			kinds = append(kinds, fmt.Sprintf("%s (%s)", &kind.names, kind.why))
		}
	}
	if p.secret > 0 {
		kinds = append(kinds, plural(p.secret, "file that usually holds", "files that usually hold")+" secrets")
	}
	if p.ignored.count+p.links.count+p.documents.count > 0 {
		return strings.Join(kinds, "; ") + ". To search one, give it as path"
	}
	return strings.Join(kinds, "; ")
}
