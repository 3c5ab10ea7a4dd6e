package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent/reins/tools"
	"agent/reins/tools/internal/fspath"
	"agent/reins/tools/internal/similar"
	"agent/reins/tools/internal/textfile"
	"agent/reins/tools/secret"
)

const (
	whyOutside     = "outside the workspace"
	maxPathLength  = 4096
	maxNamesTried  = 10_000
	maxSuggestions = 3
)

// locate resolves a path that the model gave. Its errors depend only on the text, so they reveal nothing about the disk.
func (e callEnv) locate(name string) (fspath.Path, error) {
	if len(name) > maxPathLength || strings.ContainsAny(name, "\x00\n") {
		return fspath.Path{}, fmt.Errorf("%.80q is not a path. Give the name of one file or folder.", name)
	}
	return fspath.Resolve(e.Workspace, tools.ExpandHome(name)).OrLookAlike(), nil
}

func requireFileName(name string) error {
	if strings.TrimSpace(name) == "" || strings.HasSuffix(name, "/") {
		return fmt.Errorf("path must name a file, and %.80q does not. Use list_files to see the files.", name)
	}
	return nil
}

// pathFailure turns an error about a path into a result that tells the model what to try.
func (e callEnv) pathFailure(ctx context.Context, target fspath.Path, err error) tools.Result {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if near := e.similarPaths(ctx, target); len(near) > 0 {
			return failure("file not found", "%s does not exist. Did you mean %s?", target.Name, strings.Join(near, " or "))
		}
		return failure("file not found", "%s does not exist. Use list_files to see what does.", target.Name)
	case errors.Is(err, fspath.ErrFolder):
		return failure("a folder", "%s is a folder. Use list_files to see the files in it.", target.Name)
	case errors.Is(err, fspath.ErrSpecial):
		return failure("not a file", "%s is %v, not a file.", target.Name, err)
	case errors.Is(err, textfile.ErrBinary):
		return failure("binary file", "%s is a binary file, not text. Use a shell command that knows its format.", target.Name)
	case errors.Is(err, errDocument):
		return failure("unreadable document", "%s is %v.", target.Name, err)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return failure(err.Error(), "Cannot use %s: %v.", target.Name, err)
}

// similarPaths finds the paths in the workspace that a missing one may have meant.
func (e callEnv) similarPaths(ctx context.Context, missing fspath.Path) []string {
	type candidate struct {
		name  string
		score float64
	}
	var near []candidate
	likeBase, likePath := similar.To(filepath.Base(missing.Name)), similar.To(missing.Name)
	tried := 0
	_ = fspath.Resolve(e.Workspace, ".").Walk(ctx, func(entry fspath.Entry) bool { // a failed walk only suggests less
		if score := likeBase(path.Base(entry.Name)); score >= 0.6 && entry.Name != missing.Name {
			near = append(near, candidate{entry.Name, 2*score + likePath(entry.Name)})
		}
		tried++
		return tried < maxNamesTried
	})
	slices.SortStableFunc(near, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	var names []string
	for _, found := range near[:min(len(near), maxSuggestions)] {
		names = append(names, found.name)
	}
	return names
}

// locateToRead is locate for a read. open says that it needs no approval. A relative path that is not in the workspace is
// also tried in the session's extra folders, since a skill names files relative to its own.
func (e callEnv) locateToRead(name string) (target fspath.Path, open bool, err error) {
	if target, err = e.locate(name); err != nil {
		return target, false, err
	}
	for _, folder := range slices.Backward(e.Session.Folders()) {
		if fspath.Resolve(folder.Path, target.Abs()).Inside {
			return target, true, nil
		}
		if own := fspath.Resolve(folder.Path, name); filepath.IsLocal(name) && own.Inside && !exists(target) && exists(own) {
			return fspath.Resolve(e.Workspace, own.Abs()), true, nil
		}
	}
	return target, target.IsWithin(e.Added), nil
}

func exists(target fspath.Path) bool {
	_, err := os.Lstat(target.Abs())
	return err == nil
}

// holdsSecrets reports whether a file usually holds secrets, by the given name or by the name that its links lead to.
func holdsSecrets(name string, target fspath.Path) bool {
	if !secret.IsFile(name) && !secret.IsFile(target.Abs()) {
		return false
	}
	info, err := target.Stat()
	return err != nil || !info.IsDir()
}

// writeRisk says why a write is riskier than an ordinary edit in the workspace, or returns "".
func writeRisk(ctx context.Context, env callEnv, path string, target fspath.Path) string {
	if !target.IsWithin(env.Added) {
		return whyOutside
	}
	if folder := protectedFolder(env, path, target); folder != "" {
		return "writes under " + folder
	}
	if hasOutsideHardLinks(ctx, env, target) {
		return "also changes a file elsewhere, through a hard link"
	}
	return ""
}

// protectedFolder returns ".git" or ".reins" if the path lies in one, by name or through a link. Files there can make
// programs run.
func protectedFolder(env callEnv, path string, target fspath.Path) string {
	asGiven := strings.TrimPrefix(filepath.ToSlash(path), filepath.ToSlash(env.Workspace))
	for _, protected := range []string{".git", ".reins"} {
		behindLink := strings.HasPrefix(target.Name+"/", fspath.Resolve(env.Workspace, protected).Name+"/")
		for part := range strings.SplitSeq(target.Name+"/"+asGiven, "/") {
			if behindLink || strings.EqualFold(strings.TrimRight(part, ". "), protected) { // Windows drops final dots and spaces
				return protected
			}
		}
	}
	return ""
}

// hasOutsideHardLinks reports whether a file has a hard link outside the workspace's ordinary files.
func hasOutsideHardLinks(ctx context.Context, env callEnv, target fspath.Path) bool {
	file, err := target.Stat()
	if err != nil || !file.Mode().IsRegular() || fspath.LinkCount(file) == 1 {
		return false
	}
	missing := fspath.LinkCount(file)
	_ = fspath.Resolve(env.Workspace, ".").Walk(ctx, func(entry fspath.Entry) bool { // after a failed walk some links count as outside
		other, err := os.Lstat(filepath.Join(env.Workspace, entry.Name))
		if err == nil && os.SameFile(file, other) && protectedFolder(env, entry.Name, fspath.Resolve(env.Workspace, entry.Name)) == "" {
			missing--
		}
		return missing > 0
	})
	return missing > 0
}
