package tools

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

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/place"
	"agent/reins/tools/internal/similar"
	"agent/reins/tools/internal/textfile"
)

const (
	whyOutside     = "outside the workspace"
	maxPathLength  = 4096
	maxNamesTried  = 10_000
	maxSuggestions = 3
)

// locate finds a path from the model. Its errors depend on the text alone, so they give nothing away.
func (e Env) locate(name string) (place.Place, error) {
	if len(name) > maxPathLength || strings.ContainsAny(name, "\x00\n") {
		return place.Place{}, fmt.Errorf("%.80q is not a path. Give the name of one file or folder.", name)
	}
	if home, err := os.UserHomeDir(); err == nil && (name == "~" || strings.HasPrefix(name, "~/")) {
		name = home + name[1:]
	}
	return place.Resolve(e.Workspace, name), nil
}

func namesAFile(name string) error {
	if strings.TrimSpace(name) == "" || strings.HasSuffix(name, "/") {
		return fmt.Errorf("path must name a file, and %.80q does not. Use list_files to see the files.", name)
	}
	return nil
}

func failure(note, format string, values ...any) Result {
	return Result{Output: clip.Valid(fmt.Sprintf(format, values...)), Note: note, Failed: true}
}

// explain tells the model why a place could not be used, and what to try.
func (e Env) explain(ctx context.Context, at place.Place, err error) Result {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if near := e.nearNames(ctx, at); len(near) > 0 {
			return failure("file not found", "%s does not exist. Did you mean %s?", at.Name, strings.Join(near, " or "))
		}
		return failure("file not found", "%s does not exist. Use list_files to see what does.", at.Name)
	case errors.Is(err, place.ErrFolder):
		return failure("a folder", "%s is a folder. Use list_files to see the files in it.", at.Name)
	case errors.Is(err, place.ErrSpecial):
		return failure("not a file", "%s is %v, not a file.", at.Name, err)
	case errors.Is(err, textfile.ErrBinary):
		return failure("binary file", "%s is a binary file, not text. Use a shell command that knows its format.", at.Name)
	case errors.Is(err, errPDF):
		return failure("unreadable PDF", "%s is %v.", at.Name, err)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return failure(err.Error(), "Cannot use %s: %v.", at.Name, err)
}

// nearNames finds the paths in the workspace that a missing one may have meant.
func (e Env) nearNames(ctx context.Context, missing place.Place) []string {
	type candidate struct {
		name  string
		score float64
	}
	var near []candidate
	likeBase, likePath := similar.To(filepath.Base(missing.Name)), similar.To(missing.Name)
	tried := 0
	_ = place.Resolve(e.Workspace, ".").Walk(ctx, func(entry place.Entry) bool { // a failed walk only suggests less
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
