package document

import (
	"bytes"
	"math"

	"github.com/ledongthuc/pdf"
)

// A PDF has no spaces or line ends, only glyphs at places. These gaps, as shares of the font's size, stand for them.
const (
	wordGap = 0.15
	lineGap = 0.5

	maxFormDepth = 8
)

// matrix is a PDF's a b c d e f.
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// graphicsState is the part of a PDF's graphics state that positions text.
type graphicsState struct {
	space                                matrix
	font                                 *font
	size, leading, stretch, letterSpaces float64
}

// textExtractor interprets a page's operators and collects its text. The library's own extractor handles neither two-byte
// fonts nor form objects.
type textExtractor struct {
	graphicsState
	saved     []graphicsState
	fonts     map[string]*font // the document's, by their definitions
	line, at  matrix           // where the line began, and where the next glyph goes
	lastGlyph matrix           // where it ended, on the page
	text      []byte
}

func (e *textExtractor) interpret(contents, resources pdf.Value, depth int) {
	named := map[string]*font{}
	pdf.Interpret(contents, func(stack *pdf.Stack, operator string) {
		var operands [6]pdf.Value
		for i := stack.Len() - 1; i >= 0; i-- {
			operands[min(i, len(operands)-1)] = stack.Pop()
		}
		switch name := operands[0].Name(); operator {
		case "Tf":
			if named[name] == nil {
				named[name] = e.load(resources.Key("Font").Key(name))
			}
			e.font, e.size = named[name], operands[1].Float64()
		case "Do":
			e.interpretForm(resources.Key("XObject").Key(name), resources, depth+1)
		default:
			e.move(operator, operands)
			e.write(operator, operands)
		}
	})
}

func (e *textExtractor) load(definition pdf.Value) *font {
	key := definition.String()
	if e.fonts[key] == nil {
		e.fonts[key] = newFont(definition)
	}
	return e.fonts[key]
}

func (e *textExtractor) interpretForm(form, resources pdf.Value, depth int) {
	if form.Key("Subtype").Name() != "Form" || depth > maxFormDepth {
		return
	}
	if own := form.Key("Resources"); !own.IsNull() {
		resources = own
	}
	before := e.graphicsState
	e.interpret(form, resources, depth)
	e.graphicsState = before
}

func (e *textExtractor) move(operator string, operands [6]pdf.Value) {
	var n matrix
	for i, operand := range operands {
		n[i] = operand.Float64()
	}
	switch operator {
	case "q":
		e.saved = append(e.saved, e.graphicsState)
	case "Q":
		if last := len(e.saved) - 1; last >= 0 {
			e.graphicsState, e.saved = e.saved[last], e.saved[:last]
		}
	case "cm":
		e.space = n.then(e.space)
	case "Tc":
		e.letterSpaces = n[0]
	case "Tz":
		e.stretch = n[0] / 100
	case "TL":
		e.leading = n[0]
	case "BT":
		e.startLine(identity)
	case "Tm":
		e.startLine(n)
	case "TD":
		e.leading = -n[1]
		fallthrough
	case "Td":
		e.startLine(shift(n[0], n[1]).then(e.line))
	case "T*", "'", `"`:
		e.startLine(shift(0, -e.leading).then(e.line))
	}
}

func (e *textExtractor) startLine(at matrix) { e.line, e.at = at, at }

func (e *textExtractor) advance(by float64) { e.at = shift(by*e.stretch, 0).then(e.at) }

func (e *textExtractor) write(operator string, operands [6]pdf.Value) {
	switch operator {
	case "Tj", "'":
		e.show(operands[0].RawString())
	case `"`:
		e.show(operands[2].RawString())
	case "TJ": // strings, and numbers that move back
		for i := range operands[0].Len() {
			part := operands[0].Index(i)
			e.show(part.RawString())
			e.advance(-part.Float64() / 1000 * e.size)
		}
	}
}

func (e *textExtractor) show(raw string) {
	if raw == "" || e.font == nil {
		return
	}
	e.insertSeparator()
	for letters, width := range e.font.glyphs(raw) {
		e.text = append(e.text, letters...)
		e.advance(width*e.size + e.letterSpaces)
	}
	e.lastGlyph = e.at.then(e.space)
}

// insertSeparator adds a space or a newline if the next glyph is far enough from the last. It measures along and across the
// direction of writing, so a rotated page reads the same.
func (e *textExtractor) insertSeparator() {
	here := e.at.then(e.space)
	x, y := here[4]-e.lastGlyph[4], here[5]-e.lastGlyph[5]
	unit := (here[0]*here[0] + here[1]*here[1]) * e.size
	along, across := (x*here[0]+y*here[1])/unit, (y*here[0]-x*here[1])/unit
	switch {
	case math.Abs(across) > lineGap:
		e.text = append(bytes.TrimRight(e.text, " \n"), '\n')
	case along > wordGap || along < -1:
		e.text = append(bytes.TrimRight(e.text, " "), ' ')
	}
}
