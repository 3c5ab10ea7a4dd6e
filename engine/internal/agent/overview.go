package agent

import (
	"context"

	"agent/reins/engine/internal/repomap"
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
