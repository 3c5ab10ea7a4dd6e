package tools

import (
	"context"
	_ "embed" // for the description
	"errors"
	"io/fs"
	"iter"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/tools/internal/textfile"
)

//go:embed edit_file.md
var editFileDescription string

type editArguments struct {
	Path       string `json:"path" jsonschema:"The file"`
	OldString  string `json:"old_string" jsonschema:"Text copied exactly from the file, with enough lines to match one place only"`
	NewString  string `json:"new_string" jsonschema:"The text to put in its place"`
	ReplaceAll bool   `json:"replace_all,omitempty" jsonschema:"Replace every match"`
}

func prepareEdit(ctx context.Context, env Env, args editArguments) (Action, error) {
	from, to := textfile.LF(args.OldString), textfile.LF(args.NewString)
	return prepareChange(ctx, env, args.Path, func(old original) (textfile.File, error) {
		if old.hash == "" {
			return textfile.File{}, errors.New(env.explain(ctx, old.at, fs.ErrNotExist).Output + " To create a file, use write_file.")
		}
		if err := checkEdit(old, from, to, args.ReplaceAll); err != nil {
			return textfile.File{}, err
		}
		return old.apply(replacements(old.Text, from, to))
	})
}

func checkEdit(old original, from, to string, all bool) error {
	matches := strings.Count(old.Text, from)
	// Count misses a second match that overlaps the first.
	unique := matches == 1 && strings.Index(old.Text, from) == strings.LastIndex(old.Text, from)
	switch {
	case from == "":
		return nothingToMatch(old)
	case from == to:
		return errors.New("old_string and new_string are the same, so nothing would change. Put the changed text in new_string.")
	case old.stale && !unique:
		return changedSinceRead(old.at)
	case matches == 0:
		return noMatch(old, from)
	case !unique && !all:
		return manyMatches(old, from)
	case len(old.Text)+matches*(len(to)-len(from)) > maxChangeSize:
		return tooLarge(old.at)
	}
	return old.admits(to)
}

// replacements leaves out what from and to share at each end, so that those lines keep their own line ends.
func replacements(text, from, to string) iter.Seq[udiff.Edit] {
	head, tail, shorter := 0, 0, min(len(from), len(to))
	for head < shorter && from[head] == to[head] {
		head++
	}
	for head+tail < shorter && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	return func(yield func(udiff.Edit) bool) {
		for end := 0; ; {
			gap := strings.Index(text[end:], from)
			if gap < 0 {
				return
			}
			start := end + gap
			end = start + len(from)
			if !yield(udiff.Edit{Start: start + head, End: end - tail, New: to[head : len(to)-tail]}) {
				return
			}
		}
	}
}
