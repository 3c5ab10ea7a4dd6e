package input

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"agent/reins/ui/internal/cells"
)

const (
	maxBytes = 1 << 20
	maxLines = 10_000 // past this the textarea drops text; a held paste takes none of them

	// A held paste is one character in the textarea, from planes that Unicode leaves empty.
	firstStandIn, lastStandIn = 0x40000, 0xDFFFF
)

// size is the most text that goes into the box as it is. More is held.
type size struct{ lines, characters int }

var (
	pasteLimit  = size{lines: maxHeight, characters: 1000} // a paste
	typingLimit = size{lines: 200, characters: 10_000}     // the user's own words; the textarea is slow with much more
)

func isStandIn(r rune) bool { return r >= firstStandIn && r <= lastStandIn }

// insert puts text at the caret, or holds it if it is larger than most, or refuses it.
func (m *Model) insert(text string, most size) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if len(m.Value())+len(text) > maxBytes {
		m.refused = "That would take the message past 1 MiB. Save it as a file and name the file instead."
		return
	}
	if countLines(text) > most.lines || utf8.RuneCountInString(text) > most.characters || !isPlain(text) {
		text = m.hold(text)
	}
	if m.area.LineCount()+strings.Count(text, "\n") > maxLines {
		m.refused = "The box holds 10,000 lines. Save the text as a file and name the file instead."
		return
	}
	m.area.InsertString(text)
}

// isPlain reports whether the textarea would keep text as it is, and the screen could show it.
func isPlain(text string) bool {
	altered := func(r rune) bool { return r == '\t' || r == utf8.RuneError || isStandIn(r) }
	return !strings.ContainsFunc(text, altered) && cells.Clean(text) == text
}

// hold keeps text aside and returns its stand-in, which may be that of a paste since deleted.
func (m *Model) hold(text string) string {
	standIn := rune(firstStandIn)
	for inBox := m.area.Value(); strings.ContainsRune(inBox, standIn); {
		standIn++
	}
	m.pastes[standIn] = text
	return string(standIn)
}

func describe(paste string) string {
	if lines := countLines(paste); lines > 1 {
		return fmt.Sprintf("[pasted %d lines]", lines)
	}
	if characters := utf8.RuneCountInString(paste); characters > 1 {
		return fmt.Sprintf("[pasted %d characters]", characters)
	}
	return "[pasted 1 character]"
}

func countLines(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }
