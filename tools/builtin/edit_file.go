package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agent/reins/tools/internal/jsonutil"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/tools"
	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/fuzzyedit"
	"agent/reins/tools/internal/similar"
	"agent/reins/tools/internal/textfile"
)

type editArguments struct {
	Path       string `json:"path"`
	OldString  string `json:"old_string" jsonschema:"A short piece copied exactly, matching one place only"`
	NewString  string `json:"new_string" jsonschema:"The text to put in its place"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

func prepareEdit(ctx context.Context, env callEnv, args editArguments) (tools.Action, error) {
	from, to := textfile.LF(args.OldString), textfile.LF(args.NewString)
	return prepareChange(ctx, env, args.Path, true, func(old original) (revision, error) {
		if old.hash == "" {
			return revision{}, errors.New(env.pathFailure(ctx, old.target, fs.ErrNotExist).Output + " To create a file, use write_file.")
		}
		if old.Text == "" && from == "" && to != "" { // the one text that an empty file has
			if err := old.checkEncodable(to); err != nil {
				return revision{}, err
			}
			return old.apply(slices.Values([]udiff.Edit{{New: to}}))
		}
		from, to := unnumberEdit(old.Text, from, to)
		if !strings.Contains(old.Text, from) { // accents and spaces may only look the same
			from = cmp.Or(similar.LookAlike(old.Text, from), from)
		}
		if err := checkEdit(old, from, to, args.ReplaceAll); err != nil {
			return revision{}, err
		}
		edits, notes, err := findEdits(old, from, to)
		if err != nil {
			return revision{}, err
		}
		next, err := old.apply(edits)
		if next.notes = notes; !old.secret {
			next.notes += quoteChangedLines(old.Text, next.Text, env.TextLimit()/2)
		}
		return next, err
	})
}

// findEdits matches old_string exactly or, failing that, with different white space. In that case notes says so.
func findEdits(old original, from, to string) (edits iter.Seq[udiff.Edit], notes string, err error) {
	exact := strings.Contains(old.Text, from)
	if !exact || startsWithinIndent(old.Text, from) && countLines(to) > 1 {
		text, err := fuzzyedit.Replace(old.Text, from, to)
		if err == nil {
			return slices.Values(udiff.Lines(old.Text, text)), " The white space in old_string was wrong, so new_string was fitted to the file's.", nil
		}
		if !exact {
			return nil, "", noMatchError(old, from, to, err)
		}
	}
	return replacements(old.Text, from, to), "", nil
}

// startsWithinIndent reports whether from is one line that lacks some of the file's indentation. It matches exactly, but
// lines added after it would be indented too little.
func startsWithinIndent(text, from string) bool {
	return countLines(from) == 1 && strings.Count(text, from) == 1 &&
		strings.IndexAny(from, " \t") == 0 && strings.Contains(text, from[:1]+from)
}

// checkEdit refuses an edit that is empty, ambiguous, out of date or too large.
func checkEdit(old original, from, to string, all bool) error {
	matches := strings.Count(old.Text, from)
	// Count misses a second match that overlaps the first.
	unique := matches == 1 && strings.Index(old.Text, from) == strings.LastIndex(old.Text, from)
	switch {
	case from == "", strings.Trim(from, "\n") == "" && !unique && strings.TrimSpace(to) != "" && strings.Contains(to, "\n"): // meant as "at the end"
		return emptyOldStringError(old, to)
	case from == to && matches == 0: // it has sent the text that it wants, twice
		return noMatchError(old, from, to, nil)
	case from == to:
		return errors.New("old_string and new_string are the same, so nothing would change. Put the changed text in new_string.")
	case old.stale && !unique:
		return staleFileError(old.target)
	case matches > 0 && !unique && !all:
		return manyMatchesError(old, from)
	case len(old.Text)+max(matches, 1)*(len(to)-len(from)) > maxChangeSize:
		return tooLargeError(old.target)
	}
	return old.checkEncodable(to)
}

// commonPrefixSuffix returns the lengths of the prefix and the suffix that from and to share. They do not overlap.
func commonPrefixSuffix[T comparable](from, to []T) (head, tail int) {
	shorter := min(len(from), len(to))
	for head < shorter && from[head] == to[head] {
		head++
	}
	for head+tail < shorter && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	return head, tail
}

// replacements yields an edit for each match. It leaves out the common prefix and suffix, so that unchanged lines keep their
// line endings.
func replacements(text, from, to string) iter.Seq[udiff.Edit] {
	head, tail := commonPrefixSuffix([]byte(from), []byte(to))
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

// quoteChangedLines quotes the part of after that differs from before, with no line numbers, so that it can be copied.
func quoteChangedLines(before, after string, room int) string {
	const linesAround, maxChangedLines = 2, 12
	if after == "" {
		return ""
	}
	old, now := splitLines(before), splitLines(after)
	head, tail := commonPrefixSuffix(old, now)
	first, end := max(head-linesAround, 0), min(len(now)-tail+linesAround, len(now))
	shown := page{room: min(room, maxQuotedBytes)}
	for _, line := range now[first:min(end, first+maxChangedLines)] {
		shown.add(clipAround(line, 0))
	}
	quoted := fmt.Sprintf("\nFrom line %d, it now reads:\n%s", first+1, shown.String())
	if lastChanged := len(now) - tail; first+len(shown.lines) < lastChanged {
		return withNote(quoted, "The changes go on to line %d.", lastChanged)
	}
	return quoted
}

// The rest of this file builds the errors of an edit that does not match. They quote the file without line numbers,
// so that the model can copy from the quotation.

const (
	maxQuotedLines  = 20
	maxQuotedBytes  = 1500
	maxMatchesShown = 5
)

// emptyOldStringError shows the write_file call that would append the text, since a small model can copy a call that it
// cannot compose.
func emptyOldStringError(old original, to string) error {
	problem := fmt.Sprintf("old_string is empty. It must be text copied from %s. To add to the end, use write_file with append set to true", old.target.Name)
	if to == "" || len(to) > maxQuotedBytes {
		return errors.New(problem + ".")
	}
	return fmt.Errorf(`%s: {"path": %s, "content": %s, "append": true}`, problem, jsonutil.Encode(old.target.Name), jsonutil.Encode(to))
}

// noMatchError explains why from was not found, and quotes the closest text in the file.
func noMatchError(old original, from, to string, why error) error {
	problem := fmt.Sprintf("old_string is not in %s.", old.target.Name)
	var refused tools.Refusal
	if !utf8.ValidString(old.Text) {
		refused.Needs = []string{"encoding"}
		problem += " The file is not UTF-8, so only its ASCII parts can be matched until you read it with its encoding."
	}
	switch {
	case errors.Is(why, fuzzyedit.ErrManyPlaces):
		problem += " Its spaces, tabs or line breaks differ, and apart from them it fits several places: add the lines around it."
	case errors.Is(why, fuzzyedit.ErrLayout):
		problem += " Its spaces, tabs or line breaks differ, so it is not clear how to lay out new_string."
		refused.Quotes = true
	default:
		shorter := suggestShorterEdit(old, from, to)
		problem, refused.Quotes = problem+shorter, shorter == ""
	}
	first, lines := closestLines(splitLines(old.Text), splitLines(from))
	if lines == nil || old.secret {
		return tools.Refusal{Err: fmt.Errorf("%s Read the file, and copy the text exactly.", problem), Needs: refused.Needs}
	}
	quoted := clip.Head(clip.Valid(strings.Join(lines[:min(len(lines), maxQuotedLines)], "\n")), maxQuotedBytes)
	refused.Err = fmt.Errorf("%s Copy the text exactly. The closest text starts at line %d:\n%s", problem, first, quoted)
	return refused
}

// suggestShorterEdit suggests an edit of only the words that change, if they match one place. Models often get only the
// surrounding text wrong.
func suggestShorterEdit(old original, from, to string) string {
	inner, changed := changedPart(from, to, endsWord)
	if strings.Count(inner, `"`)%2 != 0 || strings.Count(inner, "(") != strings.Count(inner, ")") { // a model would close it a second time
		inner, changed = changedPart(from, to, func(r rune) bool { return r == ' ' || r == '\n' })
	}
	from, to = inner, changed
	if from == "" || from == to || strings.Contains(to, "\n") || strings.Count(old.Text, from) != 1 || len(from+to) > maxQuotedBytes {
		return ""
	}
	return fmt.Sprintf(` This shorter edit would fit: {"path": %s, "old_string": %s, "new_string": %s}.`, jsonutil.Encode(old.target.Name), jsonutil.Encode(from), jsonutil.Encode(to))
}

// changedPart trims the common prefix and suffix of from and to, without cutting between two boundaries.
func changedPart(from, to string, isBoundary func(rune) bool) (was, now string) {
	head, tail := commonPrefixSuffix([]byte(from), []byte(to))
	head = strings.LastIndexFunc(from[:head], isBoundary) + 1
	if gap := strings.IndexFunc(from[len(from)-tail:], isBoundary); gap >= 0 {
		tail -= gap
	} else {
		tail = 0
	}
	return from[head : len(from)-tail], to[head : len(to)-tail]
}

func endsWord(r rune) bool {
	return r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
}

// closestLines returns the lines most like wanted, and the number of the first. It compares only the longest wanted line.
func closestLines(lines, wanted []string) (first int, found []string) {
	anchor := 0
	for i, line := range wanted {
		if len(strings.TrimSpace(line)) > len(strings.TrimSpace(wanted[anchor])) {
			anchor = i
		}
	}
	similarity, best := similar.To(wanted[anchor]), 0.4
	for i, line := range lines {
		if score := similarity(line); score > best {
			start := max(i-anchor, 0)
			best, first, found = score, start+1, lines[start:min(start+len(wanted), len(lines))]
		}
	}
	return first, found
}

// manyMatchesError quotes the first few places where from matches.
func manyMatchesError(old original, from string) error {
	var places strings.Builder
	start := 0
	for range maxMatchesShown {
		gap := strings.Index(old.Text[start:], from)
		if gap < 0 || old.secret {
			break
		}
		start += gap
		lineStart := strings.LastIndexByte(old.Text[:start], '\n') + 1
		line, _, _ := strings.Cut(old.Text[lineStart:], "\n")
		fmt.Fprintf(&places, "\nAt line %d:\n%s", strings.Count(old.Text[:start], "\n")+1, clip.Valid(clipAround(line, start-lineStart)))
		start++
	}
	err := fmt.Errorf("old_string matches %d places in %s. Add the lines around it until it matches one, or set replace_all to change them all.%s",
		max(strings.Count(old.Text, from), 2), old.target.Name, places.String())
	return tools.Refusal{Err: err, Needs: []string{"replace_all"}}
}
