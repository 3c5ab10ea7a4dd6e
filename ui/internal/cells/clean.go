// Package cells turns text that cannot be trusted into lines that fit a terminal.
//
// First make the text safe with Clean, Line or Reveal; then style it; then lay it out with Wrap, Break, Cut
// or Pad, which count display cells and let escape sequences through. All take time linear in their input.
//
// Widths, graphemes and escape sequences are x/ansi's. Its Wrap, Hardwrap and Truncate are not used: they count "1️⃣"
// as one cell where it takes two, so a line overruns the window, and Wrap starts lines with Chinese commas and
// breaks "--dry-run" after its dashes.
package cells

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// escapes matches whole sequences only, so one that is never closed cannot swallow the text after it.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	const (
		control = `\[[0-?]*[ -/]*[@-~]`
		text    = `[\]PX^_][^\a\x1b\n]*(?:\a|\x1b\\)`
		short   = `[ -/]*[0-~]`
	)
	return regexp.MustCompile(`\x1b(?:` + control + `|` + text + `|` + short + `)`)
})

// Clean drops escape sequences, control characters other than \n and \t, and characters that reorder text.
// A byte that is not UTF-8 becomes U+FFFD.
func Clean(s string) string {
	if strings.Contains(s, "\x1b") {
		s = escapes().ReplaceAllLiteralString(strings.ToValidUTF8(s, "\ufffd"), "")
	}
	return strings.Map(func(r rune) rune {
		if isControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, s)
}

// Line is Clean on one line, with each run of white space as one space.
func Line(s string) string {
	return strings.Join(strings.Fields(Clean(s)), " ")
}

// Reveal hides nothing, for text that the user is about to approve: whatever would not show, or would
// pass for a space, is written as an escape such as \x1b or \u202e. It keeps \n and \t.
func Reveal(s string) string {
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if invalid := r == utf8.RuneError && size == 1; invalid || isInvisible(r) {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t'
}

func isInvisible(r rune) bool {
	if r < utf8.RuneSelf {
		return isControl(r)
	}
	const brailleBlank = '\u2800'
	return !unicode.IsPrint(r) || r == brailleBlank ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
