package chat

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/spelling"
)

const (
	longestExtension = len(".swift")
	longestNamed     = 60 // cells

	// These bound the work, which is done between two keys.
	mostMisnamed   = 20
	mostNeighbours = 2000
)

// misnamedIn doubts the first @name that is no file, yet has an extension or is spelt nearly like a file. Any other may be a person or a package.
func misnamedIn(text, workspace string) (doubt string) {
	missing := engine.MissingMentions(text, workspace)
	for _, name := range missing[:min(len(missing), mostMisnamed)] {
		none := fmt.Sprintf("There is no file %s", cells.Cut(cells.Line(name), longestNamed))
		if near := fileLike(name, workspace); near != "" {
			return fmt.Sprintf("%s. Did you mean %s?", none, cells.Line(near))
		}
		if n := utf8.RuneCountInString(filepath.Ext(name)); n > len(".") && n <= longestExtension {
			return fmt.Sprintf("%s; %s.", none, completeKey.Hint("after a name completes it"))
		}
	}
	return ""
}

// fileLike looks in the name's own folder.
func fileLike(name, workspace string) string {
	folder, base := filepath.Split(name)
	place := folder
	if !filepath.IsAbs(place) {
		place = filepath.Join(workspace, folder)
	}
	dir, err := os.Open(place + string(filepath.Separator) + ".") // which fails for a pipe, where opening would wait
	if err != nil {
		return ""
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(mostNeighbours) // what it could read will do
	entries = slices.DeleteFunc(entries, os.DirEntry.IsDir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	if near := spelling.Nearest(base, names); near != "" {
		return folder + near
	}
	return ""
}
