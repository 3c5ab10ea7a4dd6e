package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

// GitFolder finds the git folder of the repository that holds dir, if there is one.
//
// A .git file may name any folder, and a command can write that file. So it is believed only when the folder
// is a repository's that names the file in return, as for a worktree, or lies in an enclosing one's, as for a submodule.
func GitFolder(dir string) string {
	parent := filepath.Dir(dir)
	marker := filepath.Join(dir, ".git")
	info, err := os.Lstat(marker)
	switch {
	case err != nil && parent == dir:
		return ""
	case err != nil:
		return GitFolder(parent)
	case info.IsDir():
		return marker
	}
	named := pointer(marker, "gitdir: ")
	if named == "" {
		return ""
	}
	worktrees := filepath.Dir(named)
	common := filepath.Dir(worktrees)
	if filepath.Base(worktrees) == "worktrees" && isRepository(common) && pointer(filepath.Join(named, "gitdir"), "") == marker {
		return common
	}
	if parent != dir && holds(GitFolder(parent), named) {
		return named
	}
	return ""
}

func isRepository(folder string) bool {
	return resolve(filepath.Join(folder, "HEAD")) != "" && resolve(filepath.Join(folder, "objects")) != ""
}

// pointer resolves the path that one of git's one-line files holds. It is empty if there is none.
func pointer(file, prefix string) string {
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
