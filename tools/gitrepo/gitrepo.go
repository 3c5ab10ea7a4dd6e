// Package gitrepo reads what reins needs to know about a git repository, without running git:
// where its git folder is ([Dir]), and which paths it ignores or tracks ([IgnoreRules]).
package gitrepo

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Dir returns the git folder of the repository that holds dir, or "" if there is none. For a worktree it is the main
// repository's.
//
// A .git file may name any folder, a command can write that file, and the sandbox makes the result writable. So the file is
// trusted only if its target names it in return, as a worktree's does, or lies in the enclosing repository's git folder, as
// a submodule's does.
func Dir(dir string) string {
	parent := filepath.Dir(dir)
	dotGit := filepath.Join(dir, ".git")
	info, err := os.Lstat(dotGit)
	switch {
	case err != nil && parent == dir:
		return ""
	case err != nil:
		return Dir(parent)
	case info.IsDir():
		return dotGit
	}
	target := readPathFile(dotGit, "gitdir: ")
	if target == "" {
		return ""
	}
	worktrees := filepath.Dir(target)
	common := filepath.Dir(worktrees)
	if filepath.Base(worktrees) == "worktrees" && isRepository(common) && readPathFile(filepath.Join(target, "gitdir"), "") == dotGit {
		return common
	}
	if parent == dir {
		return ""
	}
	if enclosing := Dir(parent); enclosing != "" && strings.HasPrefix(target+"/", enclosing+"/") {
		return target
	}
	return ""
}

func isRepository(folder string) bool {
	return resolve(filepath.Join(folder, "HEAD")) != "" && resolve(filepath.Join(folder, "objects")) != ""
}

// ownDir is the git folder with the HEAD and the index of the checkout at top. A worktree and a submodule each have their own.
func ownDir(top string) string {
	dotGit := filepath.Join(top, ".git")
	return cmp.Or(readPathFile(dotGit, "gitdir: "), dotGit)
}

// readPathFile returns the resolved path that one of git's one-line files holds after prefix, or "".
func readPathFile(file, prefix string) string {
	const longest = 8 << 10
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	content, _ := os.ReadFile(file)
	path, found := strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), prefix)
	if !found || path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return resolve(path)
}

// resolve follows the links in path. It returns "" if the path does not exist.
func resolve(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// FoldersDownTo lists the folders from the top of the repository that holds dir down to dir. With no repository, that is dir alone.
// One that spans the home folder, as for dotfiles, is no project and does not count.
func FoldersDownTo(dir string) (folders []string) {
	home, _ := os.UserHomeDir() // without one, no folder is it
	home = resolve(home)
	for at := dir; at != filepath.Dir(at) && at != home; at = filepath.Dir(at) {
		if folders = slices.Insert(folders, 0, at); hasDotGit(at) {
			return folders
		}
	}
	return []string{dir}
}
