package markdown

import (
	"strings"
	"unicode/utf8"
)

// pieceSize is the most that is painted in one go, and so again for each word that arrives.
const pieceSize = 2048

// flow paints and wraps a block of any length a piece at a time, each piece carrying on the last line of
// the one before. Markup that straddles two pieces shows as it was typed.
func (r *Renderer) flow(b block, language string, width int, paint func(string) string, wrap func(string, int) []string) []string {
	lines := []string{""}
	for rest := b.text; rest != ""; {
		b.text, rest = cutPiece(rest)
		last := len(lines) - 1
		k := key{block: b, piece: true, context: language + "\n" + lines[last], width: width}
		lines = append(lines[:last], r.cache.get(k, func() []string {
			// Painting is the slow part, so it is kept apart from the width, for when the window is resized.
			painted := r.cache.get(key{block: b, piece: true, context: language}, func() []string {
				return []string{paint(strings.Clone(b.text))} // a copy, or it could hold on to the whole block
			})
			return wrap(lines[last]+painted[0], width)
		})...)
	}
	return lines
}

// cutPiece looks no further than pieceSize, so the cut stays where it is as the text grows.
func cutPiece(text string) (piece, rest string) {
	if len(text) <= pieceSize {
		return text, ""
	}
	// The best places are those least likely to be inside a span, a comment or a string.
	for _, place := range []string{"\n\n", "\n", ". ", "。", " "} {
		if at := strings.LastIndex(text[:pieceSize], place); at > pieceSize/4 {
			return text[:at], text[at:]
		}
	}
	at := pieceSize
	for !utf8.RuneStart(text[at]) {
		at--
	}
	return text[:at], text[at:]
}
