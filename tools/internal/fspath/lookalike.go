package fspath

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent/reins/tools/internal/similar"
)

// OrLookAlike returns p, with any part that does not exist replaced by the one name in its folder that looks the same.
// macOS puts a narrow space in a screenshot's name, and stores accents apart from their letters. It looks only in the workspace.
func (p Path) OrLookAlike() Path {
	if _, err := os.Lstat(p.abs); err == nil || !p.Inside {
		return p
	}
	at := Resolve(p.workspace, ".")
	for part := range strings.SplitSeq(p.Name, "/") {
		if _, err := os.Lstat(filepath.Join(at.abs, part)); err != nil && at.Inside {
			part = lookAlikeIn(at.abs, part)
		}
		at = Resolve(p.workspace, filepath.Join(at.abs, part))
	}
	return at
}

func lookAlikeIn(folder, name string) string {
	entries, _ := os.ReadDir(folder) // one that cannot be listed has none
	plain := similar.Plain(name)
	if alike := slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return similar.Plain(entry.Name()) != plain }); len(alike) == 1 {
		return alike[0].Name()
	}
	return name
}
