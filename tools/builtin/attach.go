package builtin

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent/reins/tools"
	"agent/reins/tools/internal/fspath"
	"agent/reins/tools/secret"
)

// Files lists up to limit of the workspace's files that git does not ignore, shallowest first. all says that there are no
// more.
func Files(ctx context.Context, workspace string, limit int) (names []string, all bool) {
	names, _, all = FilesAndEmptyFolders(ctx, workspace, limit)
	return names, all
}

// FilesAndEmptyFolders is Files, with the folders in which it finds nothing. Those are known only if it has found all.
func FilesAndEmptyFolders(ctx context.Context, workspace string, limit int) (names, empty []string, all bool) {
	names, all = []string{}, true
	folders := map[string]bool{}
	err := fspath.Resolve(workspace, ".").Walk(ctx, func(entry fspath.Entry) bool {
		if delete(folders, path.Dir(entry.Name)); entry.Type.IsDir() {
			folders[entry.Name] = true
		} else if all = len(names) < limit; all {
			names = append(names, entry.Name)
		}
		return all
	})
	if !all || err != nil {
		return names, nil, false
	}
	empty = slices.Sorted(maps.Keys(folders))
	return names, empty[:min(len(empty), limit)], true
}

// PlainFiles is Files without links, devices and the files that usually hold secrets. If ctx ends, it returns those so far.
func PlainFiles(ctx context.Context, workspace string, limit int) (names []string) {
	_ = fspath.Resolve(workspace, ".").Walk(ctx, func(entry fspath.Entry) bool { // a failed walk only lists less
		if entry.Type.IsRegular() && !secret.IsFile(workspace+"/"+entry.Name) {
			names = append(names, entry.Name)
		}
		return len(names) < limit
	})
	return names
}

// IsImage reports whether a file's name has an image's extension.
func IsImage(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(name)))
}

// PrepareImage is read_file for an image that the user has named. Its Result holds the Image, or says what is wrong with it.
func PrepareImage(base tools.Env, name string) (tools.Action, error) {
	env := callEnv{Env: base}
	from, err := env.locateSource(name)
	if err != nil {
		return tools.Action{}, err
	}
	return env.readAction(from.why, from.Name, func(context.Context) tools.Result {
		image, err := from.image()
		if err != nil {
			return failure("unusable image", "%s cannot be sent: %v.", from.Name, err)
		}
		return tools.Result{Output: "[Image: " + from.Name + "]", Note: fmt.Sprintf("image, %d KB", (len(image.Data)+1023)>>10), Image: image}
	}), nil
}

func (s source) image() (*tools.Image, error) {
	file, err := s.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, tools.MaxImageSize+1))
	if err != nil {
		return nil, err
	}
	return tools.NewImage(data)
}
