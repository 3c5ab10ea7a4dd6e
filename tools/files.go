package tools

import (
	"context"

	"agent/reins/tools/internal/place"
)

// Files lists up to limit of the workspace's files that git does not ignore, shallow ones first, and says whether that is all.
func Files(ctx context.Context, workspace string, limit int) (names []string, all bool) {
	names, all = []string{}, true
	err := place.Resolve(workspace, ".").Walk(ctx, func(entry place.Entry) bool {
		if !entry.Type.IsDir() {
			if all = len(names) < limit; all {
				names = append(names, entry.Name)
			}
		}
		return all
	})
	return names, all && err == nil
}

// DraftMark starts the name of a file that is being written, and will take another's place. It is not the user's.
const DraftMark = place.DraftMark
