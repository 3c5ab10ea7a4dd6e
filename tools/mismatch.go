package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/nearmiss"
	"agent/reins/tools/internal/similar"
)

// These errors quote the file, with no line numbers in the quotation, so that the next try can copy from it.

const (
	maxQuotedLines = 20
	maxQuotedBytes = 1500
	maxMatchesTold = 5
)

// nothingToMatch spells out a short append, since a small model can copy a call that it cannot compose.
func nothingToMatch(old original, to string) error {
	problem := fmt.Sprintf("old_string is empty. It must be text copied from %s. To add to the end, use write_file with append set to true", old.at.Name)
	if to == "" || len(to) > maxQuotedBytes {
		return errors.New(problem + ".")
	}
	return fmt.Errorf(`%s: {"path": %s, "content": %s, "append": true}`, problem, jsonText(old.at.Name), jsonText(to))
}

func noMatch(old original, from, to string, why error) error {
	problem := fmt.Sprintf("old_string is not in %s.", old.at.Name)
	var refused refusal
	if !utf8.ValidString(old.Text) {
		refused.needs = []string{"encoding"}
		problem += " The file is not UTF-8, so only its ASCII parts can be matched until you read it with its encoding."
	}
	switch {
	case errors.Is(why, nearmiss.ErrManyPlaces):
		problem += " Its spaces, tabs or line breaks differ, and apart from them it fits several places: add the lines around it."
	case errors.Is(why, nearmiss.ErrLayout):
		problem += " Its spaces, tabs or line breaks differ, so it is not clear how to lay out new_string."
		refused.quotes = true
	default:
		shorter := shorterEdit(old, from, to)
		problem, refused.quotes = problem+shorter, shorter == ""
	}
	first, lines := closest(splitLines(old.Text), splitLines(from))
	if lines == nil || old.secret {
		return refusal{error: fmt.Errorf("%s Read the file, and copy the text exactly.", problem), needs: refused.needs}
	}
	quoted := clip.Head(clip.Valid(strings.Join(lines[:min(len(lines), maxQuotedLines)], "\n")), maxQuotedBytes)
	refused.error = fmt.Errorf("%s Copy the text exactly. The closest text starts at line %d:\n%s", problem, first, quoted)
	return refused
}

// shorterEdit offers the words that an edit changes, if they fit one place: it is often the rest that a model gets wrong.
func shorterEdit(old original, from, to string) string {
	inner, changed := changedPart(from, to, endsWord)
	if strings.Count(inner, `"`)%2 != 0 || strings.Count(inner, "(") != strings.Count(inner, ")") { // a model would close it a second time
		inner, changed = changedPart(from, to, func(r rune) bool { return r == ' ' || r == '\n' })
	}
	from, to = inner, changed
	if from == "" || from == to || strings.Contains(to, "\n") || strings.Count(old.Text, from) != 1 || len(from+to) > maxQuotedBytes {
		return ""
	}
	return fmt.Sprintf(` This shorter edit would fit: {"path": %s, "old_string": %s, "new_string": %s}.`, jsonText(old.at.Name), jsonText(from), jsonText(to))
}

func jsonText(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return unescaped(quoted)
}

// changedPart leaves out what from and to share at each end, as far as a boundary.
func changedPart(from, to string, isBoundary func(rune) bool) (was, now string) {
	head, tail := sharedEnds(from, to)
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

// closest finds the lines most like those wanted, going by the longest of them, and the number of the first.
func closest(lines, wanted []string) (first int, found []string) {
	anchor := 0
	for i, line := range wanted {
		if len(strings.TrimSpace(line)) > len(strings.TrimSpace(wanted[anchor])) {
			anchor = i
		}
	}
	likeness, best := similar.To(wanted[anchor]), 0.4
	for i, line := range lines {
		if score := likeness(line); score > best {
			start := max(i-anchor, 0)
			best, first, found = score, start+1, lines[start:min(start+len(wanted), len(lines))]
		}
	}
	return first, found
}

func manyMatches(old original, from string) error {
	var places strings.Builder
	start := 0
	for range maxMatchesTold {
		gap := strings.Index(old.Text[start:], from)
		if gap < 0 || old.secret {
			break
		}
		start += gap
		lineStart := strings.LastIndexByte(old.Text[:start], '\n') + 1
		line, _, _ := strings.Cut(old.Text[lineStart:], "\n")
		fmt.Fprintf(&places, "\nAt line %d:\n%s", strings.Count(old.Text[:start], "\n")+1, clip.Valid(around(line, start-lineStart)))
		start++
	}
	return fmt.Errorf("old_string matches %d places in %s. Add the lines around it until it matches one, or set replace_all to change them all.%s",
		max(strings.Count(old.Text, from), 2), old.at.Name, places.String())
}

func splitLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
