package gitrepo

import (
	"os"
	"path/filepath"
	"strings"
)

// Branch returns the branch that is checked out in the project that holds dir, or "" if there is none.
func Branch(dir string) string {
	const longest = 256 // bytes of HEAD
	head := filepath.Join(ownDir(FoldersDownTo(dir)[0]), "HEAD")
	if info, err := os.Lstat(head); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	content, _ := os.ReadFile(head) // one that cannot be read names none
	name, isBranch := strings.CutPrefix(strings.TrimSpace(string(content)), "ref: refs/heads/")
	if !isBranch || name == ".invalid" || strings.ContainsAny(name, " \n") { // .invalid stands in for it when refs are in a reftable
		return ""
	}
	return name
}
