// Package filenames finds a workspace's files from a few of their letters.
package filenames

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"agent/reins/engine"
)

const (
	mostFiles   = 200_000 // the shallowest are the ones kept
	mostMatches = 50
	freshFor    = 5 * time.Second // from one search to the next, which is to say while one name is typed
)

// Index is a workspace's files, less those that git ignores. It is safe for concurrent use.
type Index struct {
	Workspace string

	mu    sync.Mutex
	files []file
	used  time.Time
}

type file struct {
	name, lower string
	base        int // where the last part of lower starts
}

func filesOf(names []string) (files []file) {
	for _, name := range names {
		if utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl) { // else it could not be typed
			lower := strings.ToLower(name)
			files = append(files, file{name, lower, strings.LastIndexByte(lower, '/') + 1})
		}
	}
	return files
}

// Find returns the best matches, best first. It may walk the workspace, and gives up with nil once wanted is false.
// A query that starts outside the workspace is matched in its own folder, where a folder's name ends in a slash.
func (x *Index) Find(ctx context.Context, query string, wanted func() bool) []string {
	if folder, name := filepath.Split(query); filepath.IsAbs(folder) || strings.HasPrefix(folder, "~/") || strings.HasPrefix(folder, "../") {
		names := best(filesOf(x.inFolder(folder)), name)
		for i := range names {
			names[i] = folder + strings.Replace(names[i], folderMark, "/", 1)
		}
		return names
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if !wanted() {
		return nil
	}
	if time.Since(x.used) > freshFor {
		names := engine.ListFiles(ctx, x.Workspace, mostFiles)
		x.files = filesOf(names)
	}
	x.used = time.Now()
	return best(x.files, strings.TrimPrefix(query, "./"))
}

// folderMark stands for a folder's last slash while it is matched, so that its name counts as a last part.
const folderMark = "\uFFFF"

func (x *Index) inFolder(folder string) (names []string) {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(folder, "~/") {
		folder = home + folder[1:]
	} else if !filepath.IsAbs(folder) {
		folder = filepath.Join(x.Workspace, folder)
	}
	entries, _ := os.ReadDir(folder) // one that cannot be read has no matches
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name()+folderMark)
		} else {
			names = append(names, entry.Name())
		}
	}
	return names
}

type match struct {
	name string
	rank int
}

// best keeps the files' own order among equals.
func best(files []file, query string) (names []string) {
	query = strings.ToLower(query)
	var top []match
	for _, f := range files {
		rank, matches := f.rank(query)
		if !matches || len(top) == mostMatches && rank >= top[mostMatches-1].rank {
			continue
		}
		at, _ := slices.BinarySearchFunc(top, rank+1, func(m match, rank int) int { return cmp.Compare(m.rank, rank) })
		top = slices.Insert(top, at, match{f.name, rank})
		top = top[:min(len(top), mostMatches)]
	}
	for _, m := range top {
		names = append(names, m.name)
	}
	return names
}

// rank is lower for a better match: first by its kind, then by how close its letters lie, then by the path's length.
func (f file) rank(query string) (rank int, matches bool) {
	const kindStep, gapStep = 1 << 26, 1 << 13 // each above all that follows it
	if query == "" {
		if strings.HasPrefix(f.name, ".") {
			rank = 1
		}
		return rank, true
	}
	gaps, matches := spread(f.lower, query)
	if !matches {
		return 0, false
	}
	base, kind := f.lower[f.base:], 5
	gapsInBase, inBase := spread(base, query)
	switch {
	case f.lower == query:
		kind, gaps = 0, 0
	case strings.HasPrefix(base, query):
		kind, gaps = 1, 0
	case strings.Contains(base, query):
		kind, gaps = 2, 0
	case strings.Contains(f.lower, query):
		kind, gaps = 3, 0
	case inBase:
		kind, gaps = 4, gapsInBase
	}
	return kind*kindStep + gaps*gapStep + len(f.name), true
}

// spread finds the query's letters in order, and counts the bytes that lie between them.
func spread(text, query string) (gaps int, found bool) {
	for i, letter := range query {
		at := strings.IndexRune(text, letter)
		if at < 0 {
			return 0, false
		}
		if text = text[at+utf8.RuneLen(letter):]; i > 0 {
			gaps += at
		}
	}
	return gaps, true
}
