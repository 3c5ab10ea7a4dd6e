package agent

import (
	"context"
	"path"
	"slices"
	"strings"

	"agent/reins/engine/internal/repomap"
	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
	"agent/reins/tools/builtin"
)

// mostMapBytes is about 200 tokens.
const mostMapBytes = 700

// overview lists a small workspace. In a large one the first names say little, so it maps what bears on the request.
func overview(ctx context.Context, workspace, request string, files []string, all bool) string {
	if !all {
		if text := repomap.Map(ctx, workspace, request, mostMapBytes); text != "" {
			return listingLead + "too many to list.\n" + text
		}
	}
	return listing(withFolders(ctx, workspace, files), all)
}

// withFolders adds the empty folders to a list of files. A placeholder for git stands as its folder, or a model would read it.
func withFolders(ctx context.Context, workspace string, files []string) (names []string) {
	const mostEntries = 4 * mostListedFiles
	for _, name := range files {
		if isPlaceholder(name) {
			name, _ = path.Split(name)
		}
		names = append(names, name)
	}
	for _, folder := range builtin.EmptyFolders(ctx, workspace, mostEntries) {
		if !snapshot.InCache(folder) {
			names = append(names, folder+"/")
		}
	}
	return names
}

// isPlaceholder reports whether a file is there only so that git keeps its folder.
func isPlaceholder(name string) bool {
	return strings.HasSuffix(name, "/.gitkeep") || strings.HasSuffix(name, "/.keep")
}

// listedFiles is the first files of a workspace, without tools' caches. all says that there are no more.
func listedFiles(ctx context.Context, workspace string) (files []string, all bool) {
	files, all = builtin.Files(ctx, workspace, 2*mostListedFiles)
	files = slices.DeleteFunc(files, snapshot.InCache)
	return files[:min(len(files), mostListedFiles)], all && len(files) <= mostListedFiles
}

const listingLead = "Files in the workspace: "

func listing(files []string, all bool) string {
	if len(files) == 0 {
		return listingLead + "none yet"
	}
	text := strings.Join(files, ", ")
	for len(text) > mostListedBytes {
		files, all = files[:len(files)-1], false
		text = strings.Join(files, ", ")
	}
	if !all {
		text += ", and more"
	}
	return listingLead + text
}

func lastListing(conversation []journal.Event) string {
	for _, event := range slices.Backward(conversation) {
		if hint, isHint := event.Body.(journal.Hint); isHint && strings.HasPrefix(hint.Text, listingLead) {
			return hint.Text
		}
	}
	return ""
}
