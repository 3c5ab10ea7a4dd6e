package agent

import (
	"context"
	"path"
	"slices"
	"strings"

	"agent/reins/engine/internal/repomap"
	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/tools/builtin"
)

// maxMapBytes is about 200 tokens.
const maxMapBytes = 700

// fileList is the first files of a workspace, without tools' caches.
type fileList struct {
	files        []string
	emptyFolders []string // known only in a small workspace
	isWhole      bool     // there are no more, so the workspace is small
}

func listFiles(ctx context.Context, workspace string) fileList {
	files, empty, all := builtin.FilesAndEmptyFolders(ctx, workspace, 2*maxListedFiles)
	files = slices.DeleteFunc(files, snapshot.InCache)
	return fileList{files[:min(len(files), maxListedFiles)], slices.DeleteFunc(empty, snapshot.InCache), all && len(files) <= maxListedFiles}
}

// mayHave is false only if no folder of the workspace has a file of that name.
func (l fileList) mayHave(name string) bool {
	return !l.isWhole || slices.ContainsFunc(l.files, func(file string) bool { return strings.EqualFold(path.Base(file), path.Base(name)) })
}

// overview lists a small workspace. In a large one the first names say little, so it maps what bears on the request.
func overview(ctx context.Context, workspace, request string, listed fileList) string {
	if !listed.isWhole {
		if text := repomap.Map(ctx, workspace, request, maxMapBytes); text != "" {
			return listingLead + "too many to list.\n" + text
		}
	}
	return listing(listed)
}

// names gives the files and then the empty folders. A placeholder for git stands as its folder, or a model would read it.
func (l fileList) names() (names []string) {
	for _, name := range l.files {
		if isPlaceholder(name) {
			name, _ = path.Split(name)
		}
		names = append(names, name)
	}
	for _, folder := range l.emptyFolders {
		names = append(names, folder+"/")
	}
	return names
}

// isPlaceholder reports whether a file is there only so that git keeps its folder.
func isPlaceholder(name string) bool {
	return strings.HasSuffix(name, "/.gitkeep") || strings.HasSuffix(name, "/.keep")
}

const listingLead = "Files in the workspace: "

func listing(listed fileList) string {
	files, all := listed.names(), listed.isWhole
	if len(files) == 0 {
		return listingLead + "none yet"
	}
	text := strings.Join(files, ", ")
	for len(text) > maxListedBytes {
		files, all = files[:len(files)-1], false
		text = strings.Join(files, ", ")
	}
	if !all {
		text += ", and more"
	}
	return listingLead + text
}
