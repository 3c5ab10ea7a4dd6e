package gitrepo

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/git-pkgs/gitignore"
	"github.com/go-git/gcfg/v2"
)

const (
	maxFileSize     = 64 << 20 // of an ignore file or a config file
	maxIncludeDepth = 3
)

// IgnoreRules is the ignore rules in force in one folder. The zero value ignores nothing.
// A value never changes, so a walk can share it between folders and goroutines.
type IgnoreRules struct {
	root    string       // the folder that the matcher's paths are relative to: absolute, with slashes, and one at the end
	files   []ignoreFile // the weakest first
	matcher func() *gitignore.Matcher
	sieve   sieve
	tracked func() []string // sorted, and relative to root; nil outside a repository
}

type ignoreFile struct {
	dir     string // the folder that it applies to, relative to root
	content []byte
}

// RulesAbove returns the rules that folder inherits. They start at the top of the repository that holds top,
// or at top itself if there is none. top is folder or one of its parents.
//
// A folder that is itself ignored inherits none, so that it can still be listed when it is asked for by name.
func RulesAbove(top, folder string) IgnoreRules {
	for dir := top; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if hasDotGit(dir) {
			top = dir
			break
		}
	}
	var rules IgnoreRules
	for part := range strings.FieldsFuncSeq(folder[len(top):], func(c rune) bool { return c == filepath.Separator }) {
		rules, top = rules.Enter(top), filepath.Join(top, part)
		if rules.Ignores(filepath.ToSlash(top), true) {
			rules = IgnoreRules{}
		}
	}
	return rules
}

// Enter returns the rules in force inside a folder, given those that it inherits. As in git, the top of a repository
// inherits none, and starts with the user's global ignore file and its own info/exclude.
func (r IgnoreRules) Enter(folder string) IgnoreRules {
	var paths []string
	prefix := strings.TrimSuffix(filepath.ToSlash(folder), "/") + "/"
	if hasDotGit(folder) {
		r = IgnoreRules{root: prefix, tracked: sync.OnceValue(func() []string { return trackedPaths(folder) })}
		if gitDir := Dir(folder); gitDir != "" {
			paths = []string{globalIgnoreFile(folder, gitDir), filepath.Join(gitDir, "info", "exclude")}
		}
	}
	own := filepath.Join(folder, ".gitignore")
	if info, err := os.Lstat(own); err == nil && info.Mode().IsRegular() { // git does not follow a link here
		paths = append(paths, own)
	}
	if paths == nil {
		return r
	}
	r.root, r.files, r.sieve = cmp.Or(r.root, prefix), slices.Clip(r.files), slices.Clip(r.sieve)
	for _, path := range paths {
		content := readRegular(path, maxFileSize)
		r.files = append(r.files, ignoreFile{dir: strings.TrimSuffix(strings.TrimPrefix(prefix, r.root), "/"), content: content})
		r.sieve = r.sieve.with(content)
	}
	r.matcher = sync.OnceValue(func() *gitignore.Matcher {
		matcher := gitignore.New("") // a new one, since a Matcher cannot be added to while it is shared
		for _, file := range r.files {
			matcher.AddPatterns(file.content, file.dir)
		}
		return matcher
	})
	return r
}

// Ignores reports whether the rules ignore a path in their folder, given that they ignore no folder above it. The path is
// absolute, with slashes.
func (r IgnoreRules) Ignores(path string, isDir bool) bool {
	path = strings.TrimPrefix(path, r.root)
	return r.sieve.passes(path, isDir) && r.matcher().MatchPath(path, isDir)
}

// Tracks reports whether git tracks a path or anything below it. No rule applies to a file that it tracks.
func (r IgnoreRules) Tracks(path string) bool {
	if r.tracked == nil {
		return false
	}
	path, tracked := strings.TrimPrefix(path, r.root), r.tracked()
	_, found := slices.BinarySearch(tracked, path)
	below, _ := slices.BinarySearch(tracked, path+"/")
	return found || below < len(tracked) && strings.HasPrefix(tracked[below], path+"/")
}

func hasDotGit(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
}

// globalIgnoreFile returns core.excludesFile from the user's and the repository's config, or git's default.
// The gitignore library would run git for this, outside the sandbox and on every walk.
func globalIgnoreFile(top, gitDir string) string {
	home, _ := os.UserHomeDir() // without one, the files below are not found
	userDir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	configs := []string{filepath.Join(userDir, "config"), filepath.Join(home, ".gitconfig")}
	if only, isSet := os.LookupEnv("GIT_CONFIG_GLOBAL"); isSet {
		configs = []string{only}
	}
	expand := func(path, base string) string {
		if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			return filepath.Join(home, rest)
		}
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(base, path)
	}

	found := filepath.Join(userDir, "ignore")
	var read func(config string, depth int)
	read = func(config string, depth int) {
		// The settings that come before a syntax error still count.
		_ = gcfg.ReadWithOptions(bytes.NewReader(readRegular(config, maxFileSize)), gcfg.WithCallback(func(e gcfg.Event) error {
			switch key := strings.ToLower(e.Section + "." + e.Key); {
			case e.HasSubsection:
			case key == "core.excludesfile":
				found = expand(e.Value, top)
			case key == "include.path" && depth < maxIncludeDepth:
				read(expand(e.Value, filepath.Dir(config)), depth+1)
			}
			return nil
		}))
	}
	for _, config := range append(configs, filepath.Join(gitDir, "config")) {
		read(config, 0)
	}
	return found
}

// readRegular returns up to limit bytes of a file, or nil if it is not a regular file that can be read.
func readRegular(path string, limit int64) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe may just have taken its place
	if err != nil {
		return nil
	}
	defer file.Close()
	content := make([]byte, min(info.Size(), limit))
	n, _ := io.ReadFull(file, content) // the rules before an error still count
	return content[:n]
}
