package markdown

import (
	"strings"
	"unicode/utf8"
)

// generationSize is about half the bytes that a cache may hold.
const generationSize = 8 << 20

type key struct {
	block
	piece   bool   // a part of a block
	context string // whatever else the lines depend on
	width   int
}

// cache keeps what was used in this generation or the one before.
type cache struct {
	young, old map[key][]string
	size       int // of young
}

// get returns lines that are shared, and must not be changed.
func (c *cache) get(k key, render func() []string) []string {
	if lines, ok := c.young[k]; ok {
		return lines
	}
	lines, ok := c.old[k]
	if !ok {
		lines = render()
	}
	c.put(k, lines)
	return lines
}

func (c *cache) put(k key, lines []string) {
	if c.young == nil || c.size > generationSize {
		c.young, c.old, c.size = map[key][]string{}, c.young, 0
	}
	k.text = strings.Clone(k.text) // or it would hold on to the whole text that it was cut from
	c.young[k] = lines

	const entry, header = 128, 16
	c.size += entry + len(k.text) + len(k.context)
	for _, line := range lines {
		c.size += header + len(line)
	}
}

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
