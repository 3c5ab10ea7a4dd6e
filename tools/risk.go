package tools

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"agent/reins/tools/internal/place"
)

// riskOfWriting says why a write needs more than leave to edit the workspace, if it does.
func riskOfWriting(ctx context.Context, env Env, path string, at place.Place) string {
	if !at.Inside {
		return whyOutside
	}
	if folder := guardedFolder(env, path, at); folder != "" {
		return "writes under " + folder
	}
	if hasNamesElsewhere(ctx, env, at) {
		return "also changes a file elsewhere, through a hard link"
	}
	return ""
}

// guardedFolder spots the folders whose files make programs run, by whichever name they are reached.
func guardedFolder(env Env, path string, at place.Place) string {
	named := strings.TrimPrefix(filepath.ToSlash(path), filepath.ToSlash(env.Workspace))
	for _, guarded := range []string{".git", ".reins"} {
		behindLink := strings.HasPrefix(at.Name+"/", place.Resolve(env.Workspace, guarded).Name+"/")
		for part := range strings.SplitSeq(at.Name+"/"+named, "/") {
			if behindLink || strings.EqualFold(strings.TrimRight(part, ". "), guarded) { // Windows drops final dots and spaces
				return guarded
			}
		}
	}
	return ""
}

// hasNamesElsewhere reports whether a file has hard links that are not among the workspace's ordinary files.
func hasNamesElsewhere(ctx context.Context, env Env, at place.Place) bool {
	file, err := at.Stat()
	if err != nil || !file.Mode().IsRegular() || place.Names(file) == 1 {
		return false
	}
	missing := place.Names(file)
	_ = place.Resolve(env.Workspace, ".").Walk(ctx, func(entry place.Entry) bool { // a failed walk leaves some missing
		other, err := os.Lstat(filepath.Join(env.Workspace, entry.Name))
		if err == nil && os.SameFile(file, other) && guardedFolder(env, entry.Name, place.Resolve(env.Workspace, entry.Name)) == "" {
			missing--
		}
		return missing > 0
	})
	return missing > 0
}
