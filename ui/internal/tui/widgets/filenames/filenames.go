// Package filenames finds a workspace's files from a few of their letters.
package filenames

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sahilm/fuzzy"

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
	files []string
	used  time.Time
}

// typeable drops the names that could not be typed.
func typeable(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		return !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl)
	})
}

// Find returns the best matches, best first. It may walk the workspace, and gives up with nil once wanted is false.
// A query that starts outside the workspace is matched in its own folder, where a folder's name ends in a slash.
func (x *Index) Find(ctx context.Context, query string, wanted func() bool) []string {
	if folder, name := filepath.Split(query); filepath.IsAbs(folder) || strings.HasPrefix(folder, "~/") || strings.HasPrefix(folder, "../") {
		names := best(typeable(x.inFolder(folder)), name)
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
		x.files = typeable(engine.ListFiles(ctx, x.Workspace, mostFiles))
	}
	x.used = time.Now()
	return best(x.files, strings.TrimPrefix(query, "./"))
}

// folderMark stands for a folder's last slash while it is matched, so that its name counts as a last part.
const folderMark = "\uFFFF"

func (x *Index) inFolder(folder string) (names []string) {
	if folder = engine.ExpandHome(folder); !filepath.IsAbs(folder) {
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

// best orders the fuzzy matches by their tier, then by their score, and then as the files came.
func best(files []string, query string) (names []string) {
	var tiers [scattered + 1]fuzzy.Matches
	if query == "" { // all match, and hidden ones come last
		for _, name := range files {
			tier := exact
			if strings.HasPrefix(name, ".") {
				tier = scattered
			}
			tiers[tier] = append(tiers[tier], fuzzy.Match{Str: name})
		}
	}
	for _, match := range fuzzy.FindNoSort(query, files) {
		tier := tierOf(strings.ToLower(match.Str), strings.ToLower(query))
		tiers[tier] = append(tiers[tier], match)
	}
	for _, matches := range tiers {
		if len(names) < mostMatches {
			slices.SortStableFunc(matches, func(a, b fuzzy.Match) int { return cmp.Compare(b.Score, a.Score) })
		}
		for _, match := range matches[:min(len(matches), mostMatches-len(names))] {
			names = append(names, match.Str)
		}
	}
	return names
}

// The tiers of a match, best first. The fuzzy score alone knows nothing of a path's last part.
const (
	exact = iota
	startsName
	inName
	inPath
	scattered
)

func tierOf(file, query string) int {
	switch name := path.Base(file); {
	case file == query:
		return exact
	case strings.HasPrefix(name, query):
		return startsName
	case strings.Contains(name, query):
		return inName
	case strings.Contains(file, query):
		return inPath
	default:
		return scattered
	}
}
