package tables

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

const (
	previewRows = 500
	headerRows  = 30 // the header is among the first so many
)

// errEnough ends the reading of a preview.
var errEnough = errors.New("enough rows")

// grid is the rows of a file that are not empty, as trimmed text. They are packed, since a slice for each would take
// several times the file's size.
type grid struct {
	ctx     context.Context
	preview bool // only the first rows are wanted

	header       []string // nil if it is to be found among the rows
	decimalComma bool     // what to assume where the numbers leave it open
	notes        []string

	packed      strings.Builder // for each row its number of cells, and for each cell its length and its text
	rows, width int
}

func (g *grid) reset() { g.packed.Reset(); g.rows, g.width = 0, 0 }

func (g *grid) add(row []string) error {
	for len(row) > 0 && strings.TrimSpace(row[len(row)-1]) == "" {
		row = row[:len(row)-1]
	}
	switch {
	case len(row) == 0:
		return g.ctx.Err()
	case len(row) > maxColumns:
		return errTooWide
	case g.preview && g.rows == previewRows:
		return errEnough
	}
	var length [4]byte
	g.packed.Write(binary.LittleEndian.AppendUint32(length[:0], uint32(len(row))))
	for _, cell := range row {
		cell = strings.TrimSpace(cell)
		if g.packed.Len()+len(cell) > 2*maxSize {
			return errTooLarge
		}
		g.packed.Write(binary.LittleEndian.AppendUint32(length[:0], uint32(len(cell))))
		g.packed.WriteString(cell)
	}
	g.rows, g.width = g.rows+1, max(g.width, len(row))
	return g.ctx.Err()
}

// from yields the rows from an index on, each as wide as the grid and valid until the next.
func (g *grid) from(first int) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		rest, row := g.packed.String(), make([]string, g.width)
		next := func() int {
			n := int(rest[0]) | int(rest[1])<<8 | int(rest[2])<<16 | int(rest[3])<<24
			rest = rest[4:]
			return n
		}
		for index := 0; index < g.rows && g.ctx.Err() == nil; index++ {
			clear(row)
			for i := range next() {
				length := next()
				row[i], rest = rest[:length], rest[length:]
			}
			if index >= first && !yield(row) {
				return
			}
		}
	}
}

// shape sums a row up, for the search for the header.
type shape struct {
	filled, numbers int
	start, end      int  // of the filled cells
	labelled        bool // as in "Printed:", "2024-05-01"
}

func shapeOf(row []string) shape {
	s := shape{start: slices.IndexFunc(row, func(cell string) bool { return cell != "" })}
	for i, cell := range row {
		if cell == "" {
			continue
		}
		s.filled, s.end = s.filled+1, i+1
		s.labelled = s.labelled || strings.HasSuffix(cell, ":") || '0' <= cell[0] && cell[0] <= '9'
		_, withPoint := plainNumber(cell, '.')
		if _, withComma := plainNumber(cell, ','); withPoint || withComma {
			s.numbers++
		}
	}
	return s
}

// findHeader returns the header, and the index of the first row of data. A title is told by being narrower than the table.
func (g *grid) findHeader() (header []string, first int) {
	var rows [][]string
	var shapes []shape
	widest := 0
	for row := range g.from(0) {
		rows, shapes = append(rows, slices.Clone(row)), append(shapes, shapeOf(row))
		if widest = max(widest, shapes[len(shapes)-1].filled); len(rows) == headerRows {
			break
		}
	}
	for i, s := range shapes {
		if i+1 < len(shapes) {
			next := shapes[i+1]
			unnamedIndex := s.start == next.start+1 && s.end == next.end && s.filled == next.filled-1 // as pandas writes it
			caption := s.labelled && s.end < next.end && next.numbers == 0
			if !unnamedIndex && (2*s.filled <= widest && (s.filled == 1 || next.numbers == 0) || caption) {
				continue
			}
		}
		if i > 0 {
			g.notes = append(g.notes, count(i, "row")+" above the header left out")
		}
		if s.numbers == s.filled {
			g.notes = append(g.notes, "it has no header")
			return nil, i
		}
		return rows[i], i + 1
	}
	return nil, 0
}

// sheet is a grid whose header and types are known.
type sheet struct {
	*grid
	first  int // the first row of data
	fields []field
}

// field is a column of a sheet, with what its cells have shown.
type field struct {
	column
	index int
	mark  byte // the decimal mark; 0 in a column of text

	filled, numbers, words int
	pointOnly, commaOnly   int    // numbers that can be read with just one of the marks
	doubtful               string // a number that differs by the mark, such as 1,234
	unit                   rune
	isText                 bool // it has ids, or several units
	fractionWith           struct{ point, comma bool }
}

func newSheet(g *grid) (*sheet, error) {
	s := &sheet{grid: g}
	header := g.header
	if header == nil {
		header, s.first = g.findHeader()
	}
	if len(header) > maxColumns {
		return nil, errTooWide
	}
	g.width = max(g.width, len(header))
	fields := make([]field, g.width)
	for row := range g.from(s.first) {
		for i, cell := range row {
			fields[i].observe(cell)
		}
	}
	points, commas := 0, 0
	for _, f := range fields {
		if f.isNumeric() {
			points, commas = points+f.pointOnly, commas+f.commaOnly
		}
	}
	taken, named := map[string]bool{}, shapeOf(header).end
	for i, f := range fields {
		if i < len(header) {
			f.name = strings.Join(strings.Fields(strings.ReplaceAll(header[i], "\x00", "")), " ")
		}
		if f.name == "" && f.filled == 0 {
			continue
		}
		if i == named && header != nil {
			g.notes = append(g.notes, count(f.filled, "row")+" with more cells than the header, so cells may be in the wrong columns")
		}
		base := cmp.Or(f.name, "c"+strconv.Itoa(i+1))
		f.name = base
		for n := 2; taken[strings.ToLower(f.name)]; n++ {
			f.name = base + "_" + strconv.Itoa(n)
		}
		taken[strings.ToLower(f.name)], f.index = true, i
		f.decide(points, commas, g.decimalComma)
		s.fields = append(s.fields, f)
	}
	if len(s.fields) == 0 {
		return nil, cmp.Or(g.ctx.Err(), errEmpty)
	}
	return s, g.ctx.Err()
}

func (f *field) observe(cell string) {
	if cell == "" {
		return
	}
	if f.filled++; f.isText {
		return
	}
	number, unit := cutUnit(cell)
	withPoint, point := plainNumber(number, '.')
	withComma, comma := plainNumber(number, ',')
	switch {
	case !point && !comma:
		if !isMissing(cell) {
			f.words++
		}
		return
	case !comma:
		f.pointOnly++
	case !point:
		f.commaOnly++
	case withPoint != withComma:
		f.doubtful = number
	}
	f.numbers++
	f.isText = point && isID(withPoint) || unit != 0 && f.unit != 0 && unit != f.unit
	f.unit = cmp.Or(f.unit, unit)
	f.fractionWith.point = f.fractionWith.point || point && strings.ContainsAny(withPoint, ".eE")
	f.fractionWith.comma = f.fractionWith.comma || comma && strings.ContainsAny(withComma, ".eE")
}

func (f *field) isNumeric() bool { return !f.isText && f.numbers > f.words }

// decide sets the type. The decimal mark goes by the column's own numbers, then by the other columns', then by the delimiter.
func (f *field) decide(points, commas int, decimalComma bool) {
	if f.declared = "TEXT"; !f.isNumeric() {
		return
	}
	if f.pointOnly+f.commaOnly > 0 {
		points, commas = f.pointOnly, f.commaOnly
	}
	f.mark, f.declared = '.', "INTEGER"
	if commas > points || commas == points && decimalComma {
		f.mark = ','
	}
	if f.fractionWith.point && (f.mark == '.' || f.pointOnly > 0) || f.fractionWith.comma && (f.mark == ',' || f.commaOnly > 0) {
		f.declared = "REAL"
	}
	switch unsure := points == commas || points > 0 && commas > 0; {
	case f.words > 0:
		f.note = fmt.Sprintf("has text among its numbers in %s; add WHERE typeof(%s) != 'text' to leave it out", count(f.words, "row"), quote(f.name))
	case f.doubtful != "" && unsure && (f.mark == ',' || strings.Contains(f.doubtful, ",")):
		plain, _ := f.number(f.doubtful)
		f.note = fmt.Sprintf("has no clear decimal mark: %s was read as %s", f.doubtful, plain)
	case f.unit != 0:
		f.note = fmt.Sprintf("is in %c", f.unit)
	}
}

// number is a cell of a numeric column in plain form.
func (f *field) number(cell string) (string, bool) {
	cell, _ = cutUnit(cell)
	if plain, ok := plainNumber(cell, f.mark); ok {
		return plain, true
	}
	return plainNumber(cell, '.'+','-f.mark)
}

func count(n int, noun string) string { return strconv.Itoa(n) + " " + noun + onlyIf(n != 1, "s") }
