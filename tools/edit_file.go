package tools

import (
	"context"
	_ "embed" // for the description
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/tools/internal/nearmiss"
	"agent/reins/tools/internal/textfile"
)

//go:embed edit_file.md
var editFileDescription string

type editArguments struct {
	Path       string `json:"path"`
	OldString  string `json:"old_string" jsonschema:"A short piece copied exactly, matching one place only"`
	NewString  string `json:"new_string" jsonschema:"The text to put in its place"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

func prepareEdit(ctx context.Context, env Env, args editArguments) (Action, error) {
	from, to := textfile.LF(args.OldString), textfile.LF(args.NewString)
	return prepareChange(ctx, env, args.Path, true, func(old original) (revision, error) {
		if old.hash == "" {
			return revision{}, errors.New(env.explain(ctx, old.at, fs.ErrNotExist).Output + " To create a file, use write_file.")
		}
		if err := checkEdit(old, from, to, args.ReplaceAll); err != nil {
			return revision{}, err
		}
		edits, remark, err := findEdits(old, from, to)
		if err != nil {
			return revision{}, err
		}
		next, err := old.apply(edits)
		if next.remark = remark; !old.secret {
			next.remark += changedLines(old.Text, next.Text, env.room()/2)
		}
		return next, err
	})
}

// findEdits takes old_string as it is or, failing that, as a near miss, which the remark then tells of.
func findEdits(old original, from, to string) (edits iter.Seq[udiff.Edit], remark string, err error) {
	exact := strings.Contains(old.Text, from)
	if !exact || startsWithinIndent(old.Text, from) && countLines(to) > 1 {
		text, err := nearmiss.Replace(old.Text, from, to)
		if err == nil {
			return slices.Values(udiff.Lines(old.Text, text)), " The white space in old_string was wrong, so new_string was fitted to the file's.", nil
		}
		if !exact {
			return nil, "", noMatch(old, from, to, err)
		}
	}
	return replacements(old.Text, from, to), "", nil
}

// startsWithinIndent spots one line with too little indentation. It matches as it is, but lines added to it would fall short.
func startsWithinIndent(text, from string) bool {
	return countLines(from) == 1 && strings.Count(text, from) == 1 &&
		strings.IndexAny(from, " \t") == 0 && strings.Contains(text, from[:1]+from)
}

func checkEdit(old original, from, to string, all bool) error {
	matches := strings.Count(old.Text, from)
	// Count misses a second match that overlaps the first.
	unique := matches == 1 && strings.Index(old.Text, from) == strings.LastIndex(old.Text, from)
	switch {
	case from == "", strings.Trim(from, "\n") == "" && !unique && strings.TrimSpace(to) != "" && strings.Contains(to, "\n"): // meant as "at the end"
		return nothingToMatch(old, to)
	case from == to && matches == 0: // it has sent the text that it wants, twice
		return noMatch(old, from, to, nil)
	case from == to:
		return errors.New("old_string and new_string are the same, so nothing would change. Put the changed text in new_string.")
	case old.stale && !unique:
		return changedSinceRead(old.at)
	case matches > 0 && !unique && !all:
		return manyMatches(old, from)
	case len(old.Text)+max(matches, 1)*(len(to)-len(from)) > maxChangeSize:
		return tooLarge(old.at)
	}
	return old.admits(to)
}

// sharedEnds counts the bytes that from and to share at the start, and then at the end.
func sharedEnds(from, to string) (head, tail int) {
	shorter := min(len(from), len(to))
	for head < shorter && from[head] == to[head] {
		head++
	}
	for head+tail < shorter && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	return head, tail
}

// replacements leaves out what from and to share at each end, so that those lines keep their own line ends.
func replacements(text, from, to string) iter.Seq[udiff.Edit] {
	head, tail := sharedEnds(from, to)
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
