package term

import (
	"bytes"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const colourReportStart = "\x1b]11;"

// The terminal's replies to the queries about its background.
var (
	colourReport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\]11;([ -~]*)(?:\a|\x1b\\)`) })
	deviceReport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[\?[0-9;]*c`) })
)

func isReply(piece []byte) bool {
	return bytes.HasPrefix(piece, []byte(colourReportStart)) || bytes.HasPrefix(piece, []byte("\x1b[?"))
}

// keyLength measures the key that an unfinished piece starts with if no more comes: Esc, or Alt with a character.
// It is 0 if the piece cannot be a key.
func keyLength(start []byte) int {
	switch {
	case bytes.HasPrefix(start, []byte("\x1b\x1b")):
		return 1
	case start[0] == ansi.ESC && len(start) <= 2 && utf8.Valid(start):
		return len(start)
	default:
		return 0
	}
}

// pieceLength measures the first piece of input: a run of whole characters, or one escape sequence.
// It is 0 if more input is needed to tell, and never above limit.
func pieceLength(input []byte, limit int) int {
	input = input[:min(len(input), limit)]
	if input[0] != ansi.ESC {
		return textLength(input)
	}
	n := sequenceLength(input)
	if n == 0 && len(input) == limit {
		return limit // no terminal sends one so long
	}
	return n
}

func textLength(input []byte) (n int) {
	for n < len(input) && input[n] != ansi.ESC && utf8.FullRune(input[n:]) {
		_, size := utf8.DecodeRune(input[n:])
		n += size
	}
	return n
}

func sequenceLength(input []byte) int {
	if !utf8.FullRune(input[1:]) {
		return 0
	}
	switch input[1] {
	case ansi.ESC:
		return doubledLength(input)
	case '[':
		return controlLength(input)
	case ']':
		return reportLength(input)
	case 'O': // a function key
		return ifHas(input, 3)
	default: // Alt and a character
		_, size := utf8.DecodeRune(input[1:])
		return 1 + size
	}
}

// doubledLength measures what starts with ESC ESC: Alt and an arrow on some terminals, else Esc and then another piece.
func doubledLength(input []byte) int {
	switch {
	case len(input) > 2 && input[2] != '[', len(input) > 3 && (input[3] < 'A' || input[3] > 'D'):
		return 1
	default:
		return ifHas(input, 4)
	}
}

// controlLength measures a sequence that starts with ESC [.
func controlLength(input []byte) int {
	switch {
	case bytes.HasPrefix(input, []byte("\x1b[M")): // the mouse, in its oldest form
		return ifHas(input, 6)
	case bytes.HasPrefix(input, []byte("\x1b[[")): // a function key on the Linux console
		return ifHas(input, 4)
	}
	for i := 2; i < len(input); i++ {
		switch b := input[i]; {
		case b < ' ' || b > '~': // broken off
			return i
		case b >= '@' || b == '$': // rxvt ends shifted keys with $
			return i + 1
		}
	}
	return 0
}

// reportLength measures a sequence that starts with ESC ], and ends with BEL or ESC \.
func reportLength(input []byte) int {
	if len(input) > 2 && input[2] != '1' {
		return 2 // Alt+]
	}
	for i := 2; i < len(input); i++ {
		switch b := input[i]; {
		case b == ansi.BEL:
			return i + 1
		case b == ansi.ESC:
			return ifHas(input, i+2)
		case b < ' ' || b > '~': // broken off
			return i
		}
	}
	return 0
}

func ifHas(input []byte, n int) int {
	if len(input) < n {
		return 0
	}
	return n
}
