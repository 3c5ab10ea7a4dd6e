package document

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// span is a stretch of a page in one direction, in points.
type span struct{ from, to float64 }

func (s span) join(other span) span { return span{min(s.from, other.from), max(s.to, other.to)} }

// gapTo is negative if the two overlap.
func (s span) gapTo(other span) float64 { return max(s.from, other.from) - min(s.to, other.to) }

func (s span) length() float64 { return s.to - s.from }

// phrase is words that stand close together on a line: all of a line of prose, or one cell of a table's row.
type phrase struct {
	text          string
	along, across span // the direction of writing
}

// cellGap is the gap that ends a phrase, as a share of the text's height. The spaces of justified prose are narrower.
const cellGap = 1.0

// bullets start the items of a list, and are no column. The last two are Word's.
var bullets = []string{"•", "◦", "▪", "‣", "●", "○", "■", "\uF0B7", "\uF0A7"}

// endHyphen is what PDFium gives in place of a hyphen and the line end after it.
const endHyphen = '\x02'

// textPage reads the characters of one page. After an error it gives zeros.
type textPage struct {
	reader pdfium.Pdfium
	handle references.FPDF_TEXTPAGE
	err    error
}

// readLines returns a page's lines in PDFium's reading order. With an error it returns those before it.
func readLines(reader pdfium.Pdfium, page requests.Page) (lines [][]phrase, err error) {
	loaded, err := reader.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	defer reader.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage}) //nolint:errcheck // it only frees memory
	chars, err := reader.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return nil, err
	}
	text := textPage{reader: reader, handle: loaded.TextPage}
	var word []uint16
	start, hasEnded := 0, false
	for i := 0; i <= chars.Count && text.err == nil; i++ {
		char := '\n'
		if i < chars.Count {
			char = text.char(i)
		}
		end := i
		if !unicode.IsSpace(char) {
			if word, end = appendChar(word, char), i+1; char != endHyphen {
				continue
			}
		}
		if len(word) > 0 {
			along, across := text.place(start, end-1)
			lines, hasEnded = appendWord(lines, phrase{string(utf16.Decode(word)), along, across}, hasEnded), false
		}
		word, start, hasEnded = word[:0], i+1, hasEnded || char == '\n'
	}
	return lines, text.err
}

func appendChar(word []uint16, char rune) []uint16 {
	switch {
	case char == endHyphen:
		char = '-'
	case utf16.IsSurrogate(char): // PDFium gives the two halves one by one
		return append(word, uint16(char))
	case unicode.IsControl(char): // the font does not say what the glyph means
		char = unicode.ReplacementChar
	}
	return utf16.AppendRune(word, char)
}

// appendWord starts a new line by where the word stands, since PDFium misplaces line ends among short cells. Its line end
// counts only before a word that does not follow on, as in the next column of vertical text.
func appendWord(lines [][]phrase, word phrase, afterLineEnd bool) [][]phrase {
	if len(lines) == 0 {
		return [][]phrase{{word}}
	}
	line := &lines[len(lines)-1]
	last := &(*line)[len(*line)-1]
	isLevel := last.across.gapTo(word.across) <= -min(last.across.length(), word.across.length())/3
	isBullet := len(*line) == 1 && slices.Contains(bullets, last.text)
	switch {
	case !isLevel || afterLineEnd && word.along.from <= last.along.from:
		return append(lines, []phrase{word})
	case !isBullet && last.along.gapTo(word.along) > cellGap*max(last.across.length(), word.across.length()):
		*line = append(*line, word)
	default:
		last.text, last.along, last.across = last.text+" "+word.text, last.along.join(word.along), word.across
	}
	return lines
}

func (p *textPage) char(index int) rune {
	found, err := p.reader.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: p.handle, Index: index})
	if err != nil {
		p.err = err
		return 0
	}
	return rune(found.Unicode)
}

// place measures a word in its own direction, since a wide table is often turned on its side.
func (p *textPage) place(first, last int) (along, across span) {
	angle, err := p.reader.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: p.handle, Index: first})
	if err != nil {
		p.err = err
		return span{}, span{}
	}
	sin, cos := math.Sincos(float64(angle.CharAngle)) // clockwise
	along = span{math.Inf(1), math.Inf(-1)}
	across = along
	for _, index := range []int{first, last} {
		box, err := p.reader.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.handle, Index: index})
		if err != nil {
			p.err = err
			return span{}, span{}
		}
		for _, corner := range [][2]float32{{box.Rect.Left, box.Rect.Top}, {box.Rect.Right, box.Rect.Bottom}} {
			x, y := float64(corner[0]), float64(corner[1])
			x, y = x*cos-y*sin, x*sin+y*cos
			along, across = along.join(span{x, x}), across.join(span{y, y})
		}
	}
	return along, across
}
