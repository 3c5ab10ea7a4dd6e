package agent

import (
	"context"
	"slices"

	"agent/reins/engine/internal/repomap"
	"agent/reins/engine/internal/workspace/snapshot"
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
	return listing(files, all)
}

// listedFiles is the first files of a workspace, without tools' caches. all says that there are no more.
func listedFiles(ctx context.Context, workspace string) (files []string, all bool) {
	files, all = builtin.Files(ctx, workspace, 2*mostListedFiles)
	files = slices.DeleteFunc(files, snapshot.InCache)
	return files[:min(len(files), mostListedFiles)], all && len(files) <= mostListedFiles
}
