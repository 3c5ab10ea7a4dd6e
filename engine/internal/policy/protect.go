package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxListed is how many files and folders are searched for links.
const maxListed = 50_000

// Protection is the paths in a workspace that must stay as they are. A pattern that fits a folder covers all that is in it.
type Protection struct {
	patterns []pathPattern
	links    map[string][]string // the links below the patterns' folders, by where they lead
}

type pathPattern struct {
	text string // as the user wrote it
	glob string
}

// CheckProtected says what is wrong with a pattern of paths, in words that follow "which".
func CheckProtected(text string) error {
	switch glob := globOf(text); {
	case len(text) > maxRule:
		return fmt.Errorf("is over %d bytes; name a folder, or use a *", maxRule)
	case strings.TrimSpace(text) == "":
		return errors.New(`is blank; write a path such as "setup.py" or "tests/**"`)
	case filepath.IsAbs(text) || strings.HasPrefix(glob, "/") || strings.HasPrefix(glob+"/", "../") || strings.HasPrefix(glob+"/", "~/"):
		return errors.New(`must start from the workspace and stay in it, as "tests/**" does`)
	case strings.HasPrefix(text, "!"):
		return errors.New("is an exception, and there are none; name only what is to be protected")
	case hasBareComma(text):
		return errors.New(`has a comma; give each path on its own, as in --protect 'tests/**' --protect setup.py, or write [,] for one in a name`)
	case !doublestar.ValidatePattern(glob):
		return errors.New(`has a [ or { that is not closed; put \ before one that is part of a name`)
	}
	return nil
}

// hasBareComma reports whether a comma stands outside any {a,b} or [ab].
func hasBareComma(text string) bool {
	depth := 0
	for i, char := range text {
		switch {
		case char == '{' || char == '[':
			depth++
		case char == '}' || char == ']':
			depth--
		case char == ',' && depth <= 0 && !strings.HasSuffix(text[:i], `\`):
			return true
		}
	}
	return false
}

// Protect takes patterns that have passed CheckProtected. What a link leads to is covered as if it stood in the link's place.
func Protect(workspace string, texts []string) Protection {
	p, folders := Protection{links: map[string][]string{}}, map[string]bool{}
	for _, text := range texts {
		p.patterns = append(p.patterns, pathPattern{text, globOf(text)})
		literal, rest := splitGlob(path.Clean(filepath.ToSlash(text)))
		if target := resolve(workspace, literal); target != "" && target != literal {
			p.patterns, literal = append(p.patterns, pathPattern{text, globOf(path.Join(target, rest))}), target
		}
		if !folders[literal] {
			folders[literal] = true
			p.findLinks(workspace, literal)
		}
	}
	return p
}

// findLinks leaves out a link to a folder above itself, which would protect everything.
func (p Protection) findLinks(workspace, folder string) {
	listed := 0
	_ = fs.WalkDir(os.DirFS(workspace), folder, func(name string, entry fs.DirEntry, _ error) error { // what cannot be listed has no links to find
		switch listed++; {
		case listed > maxListed:
			return fs.SkipAll
		case entry == nil:
		case entry.IsDir() && name != folder && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			if target := resolve(workspace, name); target != "" && target != "." && !strings.HasPrefix(name, target+"/") {
				p.links[globOf(target)] = append(p.links[globOf(target)], globOf(name))
			}
		}
		return nil
	})
}

// resolve follows the links in a path. It returns "" for one that leads nowhere, or out of the workspace.
func resolve(workspace, name string) string {
	target, err := filepath.EvalSymlinks(filepath.Join(workspace, name))
	if err == nil {
		target, err = filepath.Rel(workspace, target)
	}
	if err != nil || !filepath.IsLocal(target) {
		return ""
	}
	return filepath.ToSlash(target)
}

// Covers returns the pattern that protects a path, or "". The path is relative to the workspace, with slashes.
func (p Protection) Covers(name string) string {
	if len(p.patterns) == 0 || !filepath.IsLocal(name) {
		return ""
	}
	name = globOf(name)
	pattern := p.coversAsNamed(name)
	for target := name; target != "." && pattern == ""; target = path.Dir(target) {
		for _, link := range p.links[target] {
			pattern = cmp.Or(pattern, p.coversAsNamed(link+name[len(target):]))
		}
	}
	return pattern
}

func (p Protection) coversAsNamed(name string) string {
	for ; ; name = path.Dir(name) {
		fits := func(pattern pathPattern) bool {
			return pattern.glob == name || doublestar.MatchUnvalidated(pattern.glob, name)
		}
		if i := slices.IndexFunc(p.patterns, fits); i >= 0 && (name != "." || p.patterns[i].glob == ".") {
			return p.patterns[i].text
		}
		if name == "." {
			return ""
		}
	}
}

// Reaches is Covers, but also for a folder below which a pattern names something.
func (p Protection) Reaches(folder string) string {
	for _, pattern := range p.patterns {
		if literal, _ := splitGlob(pattern.glob); strings.HasPrefix(literal, globOf(folder)+"/") {
			return pattern.text
		}
	}
	return p.Covers(folder)
}

// splitGlob parts a pattern before its first folder with a wildcard.
func splitGlob(glob string) (literal, rest string) {
	if !strings.ContainsAny(glob, "*?[{") {
		return glob, ""
	}
	return doublestar.SplitPattern(glob)
}

// globOf ignores case where file systems usually do.
func globOf(text string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		text = strings.ToLower(text)
	}
	return path.Clean(filepath.ToSlash(text))
}
