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

func (p *textExtractor) interpret(contents, resources pdf.Value, depth int) {
	named := map[string]*font{}
	pdf.Interpret(contents, func(stack *pdf.Stack, operator string) {
		var operands [6]pdf.Value
		for i := stack.Len() - 1; i >= 0; i-- {
			operands[min(i, len(operands)-1)] = stack.Pop()
		}
		switch name := operands[0].Name(); operator {
		case "Tf":
			if named[name] == nil {
				named[name] = p.load(resources.Key("Font").Key(name))
			}
			p.font, p.size = named[name], operands[1].Float64()
		case "Do":
			p.interpretForm(resources.Key("XObject").Key(name), resources, depth+1)
		default:
			p.move(operator, operands)
			p.write(operator, operands)
		}
	})
}

func (p *textExtractor) load(definition pdf.Value) *font {
	key := definition.String()
	if p.fonts[key] == nil {
		p.fonts[key] = newFont(definition)
	}
	return p.fonts[key]
}

func (p *textExtractor) interpretForm(form, resources pdf.Value, depth int) {
	if form.Key("Subtype").Name() != "Form" || depth > maxFormDepth {
		return
	}
	if own := form.Key("Resources"); !own.IsNull() {
		resources = own
	}
	before := p.graphicsState
	p.interpret(form, resources, depth)
	p.graphicsState = before
}

func (p *textExtractor) move(operator string, operands [6]pdf.Value) {
	var n matrix
	for i, operand := range operands {
		n[i] = operand.Float64()
	}
	switch operator {
	case "q":
		p.saved = append(p.saved, p.graphicsState)
	case "Q":
		if last := len(p.saved) - 1; last >= 0 {
			p.graphicsState, p.saved = p.saved[last], p.saved[:last]
		}
	case "cm":
		p.space = n.then(p.space)
	case "Tc":
		p.letterSpaces = n[0]
	case "Tz":
		p.stretch = n[0] / 100
	case "TL":
		p.leading = n[0]
	case "BT":
		p.startLine(identity)
	case "Tm":
		p.startLine(n)
	case "TD":
		p.leading = -n[1]
		fallthrough
	case "Td":
		p.startLine(shift(n[0], n[1]).then(p.line))
	case "T*", "'", `"`:
		p.startLine(shift(0, -p.leading).then(p.line))
	}
}

func (p *textExtractor) startLine(at matrix) { p.line, p.at = at, at }

func (p *textExtractor) advance(by float64) { p.at = shift(by*p.stretch, 0).then(p.at) }

func (p *textExtractor) write(operator string, operands [6]pdf.Value) {
	switch operator {
	case "Tj", "'":
		p.show(operands[0].RawString())
	case `"`:
		p.show(operands[2].RawString())
	case "TJ": // strings, and numbers that move back
		for i := range operands[0].Len() {
			part := operands[0].Index(i)
			p.show(part.RawString())
			p.advance(-part.Float64() / 1000 * p.size)
		}
	}
}

func (p *textExtractor) show(raw string) {
	if raw == "" || p.font == nil {
		return
	}
	p.insertSeparator()
	for letters, width := range p.font.glyphs(raw) {
		p.text = append(p.text, letters...)
		p.advance(width*p.size + p.letterSpaces)
	}
	p.lastGlyph = p.at.then(p.space)
}

// insertSeparator adds a space or a newline if the next glyph is far enough from the last. It measures along and across the
// direction of writing, so a rotated page reads the same.
func (p *textExtractor) insertSeparator() {
	here := p.at.then(p.space)
	x, y := here[4]-p.lastGlyph[4], here[5]-p.lastGlyph[5]
	unit := (here[0]*here[0] + here[1]*here[1]) * p.size
	along, across := (x*here[0]+y*here[1])/unit, (y*here[0]-x*here[1])/unit
	switch {
	case math.Abs(across) > lineGap:
		p.text = append(bytes.TrimRight(p.text, " \n"), '\n')
	case along > wordGap || along < -1:
		p.text = append(bytes.TrimRight(p.text, " "), ' ')
	}
}
