package input

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"agent/reins/ui/internal/cells"
)

// glyph is one step of the caret: a character with its accents, a whole emoji, a held paste, or the end of a line.
type glyph struct {
	text      string // as shown
	width     int
	line, col int // in the textarea, by runes
	runes     int
	row, cell int // in the box
}

// layout is the whole message in order. It is never empty, as every line has an end.
type layout []glyph

func (l layout) rows() int { return l[len(l)-1].row + 1 }

// room is the width of a row's text. One more cell is kept for a space or the caret after a full row.
func (m *Model) room() int { return max(m.width-len(indent)-1, 2) }

func (m *Model) layout() layout {
	var all layout
	row := 0
	for line, text := range strings.Split(m.area.Value(), "\n") {
		all = append(all, wrap(m.glyphs(line, text), row, m.room())...)
		row = all.rows()
	}
	return all
}

func (m *Model) glyphs(line int, text string) (glyphs []glyph) {
	col := 0
	for text != "" {
		cluster, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
		if at := strings.IndexFunc(cluster, isStandIn); at > 0 { // some characters join whatever follows them
			cluster = cluster[:at]
		}
		shown := cluster
		if r, size := utf8.DecodeRuneInString(text); isStandIn(r) {
			label := cells.Cut(describe(m.pastes[r]), m.room())
			cluster, shown, width = text[:size], m.theme.Accent.Render(label), cells.Width(label)
		}
		runes := utf8.RuneCountInString(cluster)
		glyphs = append(glyphs, glyph{text: shown, width: width, line: line, col: col, runes: runes})
		text, col = text[len(cluster):], col+runes
	}
	return append(glyphs, glyph{line: line, col: col, runes: 1})
}

// wrap places one line's glyphs, from the given row down. It breaks after a space or beside a wide glyph,
// and inside a word only if the word is longer than a row.
func wrap(glyphs []glyph, row, room int) []glyph {
	cell, start, word := 0, 0, 0 // start and word are where the row and its last word begin
	for i := 0; i < len(glyphs); i++ {
		g := &glyphs[i]
		if i > start && (glyphs[i-1].text == " " || glyphs[i-1].width > 1 || g.width > 1) {
			word = i
		}
		fits := cell+g.width <= room || g.text == " " && cell == room
		if !fits && i > start {
			if word > start {
				i = word
			}
			g, row, cell, start = &glyphs[i], row+1, 0, i
		}
		g.row, g.cell = row, cell
		cell += g.width
	}
	return glyphs
}

// caretIn is the index of the glyph that the textarea's cursor is at.
func (m *Model) caretIn(glyphs layout) int {
	info := m.area.LineInfo()
	line, col := m.area.Line(), info.StartColumn+info.ColumnOffset
	return slices.IndexFunc(glyphs, func(g glyph) bool { return g.line == line && g.col >= col })
}
