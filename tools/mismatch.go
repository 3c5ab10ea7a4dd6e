package tools

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/similar"
)

// These errors quote the file, with no line numbers in the quotation, so that the next try can copy from it.

const (
	maxQuotedLines = 20
	maxQuotedBytes = 1500
	maxMatchesTold = 5
)

func nothingToMatch(old original) error {
	if old.Text == "" {
		return fmt.Errorf("old_string is empty, and so is %s. Use write_file.", old.at.Name)
	}
	lines := splitLines(old.Text)
	end := clip.Tail(clip.Valid(strings.Join(lines[max(len(lines)-3, 0):], "\n")), maxQuotedBytes)
	return fmt.Errorf("old_string is empty. It must be text copied from %s. To add to the end, give the last lines as old_string, "+
		"and the same lines followed by the new ones as new_string. The file ends with:\n%s", old.at.Name, end)
}

func noMatch(old original, from string) error {
	problem := fmt.Sprintf("old_string is not in %s.", old.at.Name)
	if !utf8.ValidString(old.Text) {
		problem += " The file is not UTF-8, so only its ASCII parts can be matched."
	}
	first, lines := closest(splitLines(old.Text), splitLines(from))
	if lines == nil {
		return fmt.Errorf("%s Read the file, and copy the text exactly.", problem)
	}
	if slices.Equal(strings.Fields(strings.Join(lines, "\n")), strings.Fields(from)) {
		problem += " Its spaces, tabs or line breaks differ."
	}
	quoted := clip.Head(clip.Valid(strings.Join(lines[:min(len(lines), maxQuotedLines)], "\n")), maxQuotedBytes)
	return fmt.Errorf("%s Copy the text exactly. The closest text starts at line %d:\n%s", problem, first, quoted)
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
		if gap < 0 {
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
