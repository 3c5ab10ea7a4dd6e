package shell

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agent/reins/tools/internal/fspath"
)

const (
	maxDirs   = 8      // working folders that a command line may reach with cd
	maxListed = 20_000 // names that its globs may go through
)

var errOutside = errors.New("reaches outside the workspace")

// paths works out which files the words of one command line can name.
type paths struct {
	workspace string
	added     []string // further folders that count as the workspace
	dirs      []string // every folder that the shell may be in by now: any cd may have failed, or been in a subshell
	globbed   int      // how many names the globs have gone through
}

func newPaths(workspace string, added []string) *paths {
	return &paths{workspace: workspace, added: added, dirs: []string{workspace}}
}

// checkInside requires that each word, taken as a path, stays in the workspace.
func (p *paths) checkInside(words ...word) error {
	for _, w := range words {
		leaves := func(dir string) bool { return !p.resolve(dir, w.text).IsWithin(p.added) }
		if w.text != "/dev/null" && slices.ContainsFunc(p.dirs, leaves) {
			return errOutside
		}
	}
	return nil
}

func (p *paths) resolve(dir, path string) fspath.Path {
	return fspath.Resolve(p.workspace, joinPath(dir, path))
}

// joinPath joins without cleaning, since link/.. is not the folder that holds the link.
func joinPath(dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(filepath.ToSlash(path), "/") {
		return path
	}
	return dir + "/" + path
}

func (p *paths) words(sources []*syntax.Word) (words []word, err error) {
	words = make([]word, len(sources))
	for i, source := range sources {
		if words[i], err = p.word(source); err != nil {
			return nil, err
		}
	}
	return words, nil
}

// word evaluates a word, and checks all that it could match if it is a glob.
func (p *paths) word(source *syntax.Word) (word, error) {
	var s wordBuilder
	if err := s.add(source.Parts, false); err != nil {
		return word{}, err
	}
	w, unquoted := word{text: string(s.text)}, string(s.unquoted)
	switch {
	case strings.HasPrefix(unquoted, "~") || strings.Contains(unquoted, "=~") || strings.Contains(unquoted, ":~"):
		return w, errOutside
	case hasBraces(unquoted):
		return w, errTooComplex
	case !strings.ContainsAny(unquoted, "*?["):
		return w, nil
	case strings.ContainsAny(w.text, `[\`):
		return w, errTooComplex
	}
	w.glob = true
	for _, dir := range p.dirs {
		// The locale decides how much ? takes, so let it take anything.
		if err := p.glob(&w, dir, "", strings.ReplaceAll(w.text, "?", "*")); err != nil {
			return w, err
		}
	}
	return w, nil
}

// glob checks every path that pattern could match below soFar, and adds it to w.matches. It lists no folder outside the
// workspace.
func (p *paths) glob(w *word, dir, soFar, pattern string) error {
	plain := len(pattern)
	if before, _, wild := strings.Cut(pattern, "*"); wild {
		plain = strings.LastIndexByte(before, '/') + 1
	}
	soFar, pattern = soFar+pattern[:plain], pattern[plain:]
	at := p.resolve(dir, soFar)
	switch {
	case !at.IsWithin(p.added):
		return errOutside
	case strings.HasPrefix(soFar, "-"):
		return errors.New("matches a name that looks like an option")
	case pattern == "":
		w.matches = append(w.matches, joinPath(dir, soFar))
		return nil
	}
	part, _, _ := strings.Cut(pattern, "/")
	names := namesIn(at.Abs(), strings.HasPrefix(part, "."))
	if p.globbed += len(names); p.globbed > maxListed {
		return errors.New("matches too many files to check")
	}
	for _, name := range names {
		if matched, _ := path.Match(part, name); matched {
			if err := p.glob(w, dir, soFar+name, pattern[len(part):]); err != nil {
				return err
			}
		}
	}
	return nil
}

// namesIn lists a folder as a glob sees it: hidden names only if asked for, and in some shells .. among them.
func namesIn(folder string, hidden bool) []string {
	var names []string
	if hidden {
		names = []string{".", ".."}
	}
	entries, _ := os.ReadDir(folder) // the shell will find nothing there either
	for _, entry := range entries {
		if hidden || !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}
