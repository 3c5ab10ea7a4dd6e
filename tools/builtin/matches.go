package builtin

import (
	"fmt"
	"slices"
	"strings"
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
	define bool // it defines what is looked for
}

func (m matchLines) size() (size int) {
	for _, line := range m.lines {
		size += len(line) + 1
	}
	return size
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

// passedOver is what a search of a folder has not looked in.
type passedOver struct {
	ignored, links, documents, otherEncoding nameList
	secret, unreadable                       int
}

func (p *passedOver) String() string {
	var kinds []string
	for _, kind := range []struct {
		names nameList
		why   string
	}{
		{p.ignored, "ignored by git"}, {p.links, "linked"}, {p.documents, "PDF, Word or Excel"},
		{p.otherEncoding, "not UTF-8, so only the ASCII in them can match"},
	} {
		if kind.names.count > 0 {
			kinds = append(kinds, fmt.Sprintf("%s (%s)", &kind.names, kind.why))
		}
	}
	if p.secret > 0 {
		kinds = append(kinds, plural(p.secret, "file that usually holds", "files that usually hold")+" secrets")
	}
	if p.unreadable > 0 {
		kinds = append(kinds, plural(p.unreadable, "unreadable file", "unreadable files"))
	}
	if p.ignored.count+p.links.count+p.documents.count > 0 {
		return strings.Join(kinds, "; ") + ". To search one, give it as path"
	}
	return strings.Join(kinds, "; ")
}
