package policy

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Protection is the paths in a workspace that must stay as they are. A pattern that fits a folder covers all that is in it.
type Protection struct {
	patterns []pathPattern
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
	case !doublestar.ValidatePattern(glob):
		return errors.New(`has a [ or { that is not closed; put \ before one that is part of a name`)
	}
	return nil
}

// Protect takes patterns that have passed CheckProtected. One that names a link covers what that leads to as well.
func Protect(workspace string, texts []string) (p Protection) {
	for _, text := range texts {
		glob := globOf(text)
		p.patterns = append(p.patterns, pathPattern{text, glob})
		literal, rest := splitGlob(path.Clean(filepath.ToSlash(text)))
		if target, err := filepath.EvalSymlinks(filepath.Join(workspace, literal)); err == nil {
			if inside, err := filepath.Rel(workspace, target); err == nil && filepath.IsLocal(inside) && filepath.ToSlash(inside) != literal {
				p.patterns = append(p.patterns, pathPattern{text, globOf(path.Join(filepath.ToSlash(inside), rest))})
			}
		}
	}
	return p
}

// Covers returns the pattern that protects a path, or "". The path is relative to the workspace, with slashes.
func (p Protection) Covers(name string) string {
	if len(p.patterns) == 0 || !filepath.IsLocal(name) {
		return ""
	}
	for name = globOf(name); ; name = path.Dir(name) {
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
