package similar

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Plain returns a text as someone would type it from the screen: with composed accents, plain spaces and straight apostrophes.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Zs, r):
			return ' '
		case r == '’':
			return '\''
		}
		return r
	}, norm.NFC.String(text))
}

// LookAlike returns the one part of a text that looks like wanted, as it is spelt there. It is "" if there are none or several.
func LookAlike(text, wanted string) string {
	plain, wanted := Plain(text), Plain(wanted)
	start := strings.Index(plain, wanted)
	if start < 0 || start != strings.LastIndex(plain, wanted) {
		return ""
	}
	found := text[offsetOf(text, start):offsetOf(text, start+len(wanted))]
	if Plain(found) != wanted { // it begins or ends inside a character
		return ""
	}
	return found
}

// offsetOf returns the place in a text that is at an offset in its Plain form.
func offsetOf(text string, plainOffset int) (offset int) {
	for plainOffset > 0 && offset < len(text) {
		size := norm.NFC.NextBoundaryInString(text[offset:], true)
		plainOffset, offset = plainOffset-len(Plain(text[offset:offset+size])), offset+size
	}
	return offset
}
