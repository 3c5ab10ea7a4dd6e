// Package ignore tells which paths git ignores, with no need of git.
package ignore

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/textfile"
)

// rule is one line of a .gitignore. It speaks of a path itself, and a walk stays out of a folder that is ignored.
type rule struct {
	folder      string // that of the .gitignore: absolute, with slashes, and one at the end
	glob        string
	needs       string // plain text that every match holds, to rule most paths out cheaply
	anchored    bool   // glob is a path from folder, and not a name at any depth
	foldersOnly bool
	keeps       bool
}

// Rules is the rules that reach a folder, the weakest first.
type Rules []rule

// Ignore takes an absolute path with slashes, which lies below the folder of each rule.
func (all Rules) Ignore(abs string, isFolder bool) bool {
	base := path.Base(abs)
	for i := range slices.Backward(all) {
		r, name := &all[i], base
		if r.anchored {
			name = strings.TrimPrefix(abs, r.folder)
		}
		if (isFolder || !r.foldersOnly) && strings.Contains(name, r.needs) && doublestar.MatchUnvalidated(r.glob, name) {
			return !r.keeps
		}
	}
	return false
}

// Within adds the rules of a folder's own .gitignore.
func (all Rules) Within(folder string) Rules {
	return all.with(folder, ".gitignore")
}

// with adds the rules in a file of a folder, if it can be read.
func (all Rules) with(folder, name string) Rules {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return all
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return all
	}
	opened, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe may just have taken its place
	if err != nil {
		return all
	}
	defer opened.Close()
	file, _ := textfile.Read(opened, encoding.Nop)
	all = slices.Clip(all)
	for line := range strings.SplitSeq(file.Text, "\n") {
		if r := parseRule(folder, line); r.glob != "" && line[0] != '#' && doublestar.ValidatePattern(r.glob) {
			all = append(all, r)
		}
	}
	return all
}

func parseRule(folder, line string) rule {
	r := rule{folder: strings.TrimSuffix(filepath.ToSlash(folder), "/") + "/"}
	if !strings.HasSuffix(line, `\ `) {
		line = strings.TrimRight(line, " ")
	}
	line, r.keeps = strings.CutPrefix(line, "!")
	line, r.foldersOnly = strings.CutSuffix(line, "/")
	r.anchored = strings.Contains(line, "/")
	line = strings.TrimPrefix(line, "/")
	if strings.HasSuffix(line, "/**") { // to git, that is what is inside, and not the folder too
		line += "/*"
	}
	r.glob = strings.ReplaceAll(strings.ReplaceAll(line, "{", `\{`), "}", `\}`)
	beforeSet, _, _ := strings.Cut(line, "[")
	for plain := range strings.FieldsFuncSeq(beforeSet, func(c rune) bool { return strings.ContainsRune(`*?\/`, c) }) {
		if len(plain) > len(r.needs) {
			r.needs = plain
		}
	}
	return r
}

// Above gathers the rules that reach down to a folder from the top of its repository, or else from top, which holds it.
// An ignored folder that is asked for by name has none.
func Above(top, folder string) Rules {
	for dir := top; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			top = dir
			break
		}
	}
	all := Rules{}.with(top, ".git/info/exclude")
	for part := range strings.FieldsFuncSeq(folder[len(top):], func(c rune) bool { return c == filepath.Separator }) {
		all, top = all.Within(top), filepath.Join(top, part)
		if all.Ignore(filepath.ToSlash(top), true) {
			all = nil
		}
	}
	return all
}
