// Package instructions reads what the user and a project tell the model: in AGENTS.md files, and in the prompts behind
// their own slash commands (commands.go). Start at [Load].
package instructions

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/text/encoding"

	"agent/reins/tools"
	"agent/reins/tools/gitrepo"
	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/fspath"
	"agent/reins/tools/secret"
)

const (
	maxFiles   = 50
	maxImports = 200 // that are looked for in one file
)

// File is one file of instructions.
type File struct {
	Name    string // relative to the workspace, or absolute if it is the user's
	Text    string // in UTF-8, with LF line ends
	IsUsers bool
}

// IsBlank reports whether the file says nothing.
func (f File) IsBlank() bool { return strings.TrimSpace(f.Text) == "" }

// Load returns the user's own instructions, and then the project's, from the top of its repository down to the workspace.
// Each file is followed by those that it imports. The workspace is absolute, with links resolved; userFolder may be empty.
// The faults name the files that are left out.
func Load(userFolder, workspace string) (files []File, faults []error) {
	l := loader{workspace: workspace, loaded: map[string]bool{}}
	if userFolder != "" {
		l.add(filepath.Join(userFolder, "AGENTS.md"), "")
	}
	folders := gitrepo.FoldersDownTo(workspace)
	for _, folder := range folders {
		l.addFolder(folder, folders[0])
	}
	return l.files, l.faults
}

// Below returns the instructions of the folders that lie between the workspace and some of its files, outermost first.
// The paths are relative, with slashes. The instructions of installed packages are not the project's, and are left out.
func Below(workspace string, paths []string) (files []File, faults []error) {
	l, top, seen := loader{workspace: workspace, loaded: map[string]bool{}}, gitrepo.FoldersDownTo(workspace)[0], map[string]bool{}
	for _, path := range paths {
		parts, folder := strings.Split(path, "/"), workspace
		for _, part := range parts[:len(parts)-1] {
			if !filepath.IsLocal(path) || slices.Contains([]string{".git", "node_modules", "site-packages", "vendor"}, part) {
				break
			}
			if folder = filepath.Join(folder, part); !seen[folder] {
				seen[folder] = true
				l.addFolder(folder, top)
			}
		}
	}
	return l.files, l.faults
}

type loader struct {
	workspace string
	loaded    map[string]bool // by the path that links lead to
	files     []File
	faults    []error
}

func (l *loader) addFolder(folder, top string) {
	if !l.add(filepath.Join(folder, "AGENTS.md"), top) {
		l.add(filepath.Join(folder, "CLAUDE.md"), top)
	}
}

// add loads a file with its imports, and reports whether it exists. A project's file may be anyone's, so it must lie in
// the project's top folder. top is empty for the user's own.
func (l *loader) add(path, top string) (exists bool) {
	name, target := path, fspath.Resolve(cmp.Or(top, l.workspace), path)
	if top != "" {
		name, _ = filepath.Rel(l.workspace, path) // both are absolute
		name = filepath.ToSlash(name)
	}
	if _, err := target.Stat(); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, fs.ErrPermission) && top == "" {
		return false
	}
	if l.loaded[target.Abs()] {
		return true
	}
	l.loaded[target.Abs()] = true
	text, err := read(path, target, top)
	if len(l.files) == maxFiles {
		err = fmt.Errorf("is over the limit of %d files; join some of them", maxFiles)
	}
	if err != nil {
		l.faults = append(l.faults, fmt.Errorf("%s %w", name, err))
		return true
	}
	l.files = append(l.files, File{Name: name, Text: text, IsUsers: top == ""})
	for _, imported := range importsOf(text) {
		if !filepath.IsAbs(imported) {
			imported = filepath.Join(filepath.Dir(path), imported)
		}
		l.add(imported, top)
	}
	return true
}

func read(path string, target fspath.Path, top string) (string, error) {
	switch {
	case top != "" && !target.Inside:
		return "", errors.New("leads outside the project; put a copy in the project")
	case secret.IsFile(path) || secret.IsFile(target.Abs()):
		return "", fmt.Errorf("leads to %s, which usually holds secrets", filepath.Base(target.Abs()))
	}
	file, err := target.Read(encoding.Nop)
	if err != nil {
		return "", fmt.Errorf("cannot be read: %w", err)
	}
	return clip.Valid(file.Text), nil
}

// codeOrImport matches code, in which an @ is only text, or else the @ of an import with its path.
var codeOrImport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s)```.*?```|`[^`\n]*`|(?:^|[\\s(])@(\\S+\\.(?:md|mdx|mdc|markdown|txt|rst))\\b")
})

// importsOf returns the paths that a text imports. Only documents count, so an import cannot fetch a project's data or settings.
func importsOf(text string) (paths []string) {
	for _, match := range codeOrImport().FindAllStringSubmatch(text, -1) {
		if match[1] != "" && len(paths) < maxImports && !slices.Contains(paths, match[1]) {
			paths = append(paths, match[1])
		}
	}
	for i, path := range paths {
		paths[i] = tools.ExpandHome(path)
	}
	return paths
}
