package match

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// literal is a text that can be looked for quickly: the search jumps from one place of its rarest byte to the next.
type literal struct {
	text    string
	anyCase bool // then text is in lower case
	rarest  int  // the index of that byte
}

// commonBytes is a rough order of the bytes that code and English use most, the commonest last.
const commonBytes = "xvk-=/wyb_,()gh.mfpudclosniart\te "

func newLiteral(text string, anyCase bool) literal {
	if anyCase {
		text = strings.ToLower(text)
	}
	rarest := 0
	for i := range len(text) {
		if strings.IndexByte(commonBytes, text[i]) <= strings.IndexByte(commonBytes, text[rarest]) { // of a character's bytes, the last varies most
			rarest = i
		}
	}
	return literal{text, anyCase, rarest}
}

// hasCaseBeyondASCII holds for letters such as é, which cannot be compared in any case byte by byte.
func hasCaseBeyondASCII(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r }

func (l literal) isIn(text string) bool {
	rare := l.text[l.rarest]
	return l.isAround(rare, text) || l.anyCase && 'a' <= rare && rare <= 'z' && l.isAround(rare-'a'+'A', text)
}

// isAround compares l with the text around each place of a byte.
func (l literal) isAround(rare byte, text string) bool {
	for len(text) >= len(l.text) {
		start := strings.IndexByte(text[l.rarest:], rare)
		if start < 0 || start+len(l.text) > len(text) {
			return false
		}
		if found := text[start : start+len(l.text)]; found[0]|0x20 == l.text[0]|0x20 && (found == l.text || l.anyCase && strings.EqualFold(found, l.text)) {
			return true
		}
		text = text[start+1:]
	}
	return false
}
