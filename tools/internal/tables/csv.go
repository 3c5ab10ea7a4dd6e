package tables

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const (
	previewBytes = 256 << 10
	sniffBytes   = 32 << 10
	noDelimiter  = '\x1f'
)

func readDelimited(g *grid, file io.Reader) error {
	limit := int64(maxSize)
	if g.preview {
		limit = previewBytes
	}
	raw, err := io.ReadAll(io.LimitReader(file, limit))
	if err != nil {
		return err
	}
	cut := g.preview && len(raw) == previewBytes
	text, err := decode(g, raw, cut)
	if err != nil {
		return err
	}
	var delimiter rune
	if first, rest, _ := bytes.Cut(text, []byte("\n")); bytes.HasPrefix(first, []byte("sep=")) && len(bytes.TrimRight(first, "\r")) == len("sep=;") { // Excel's
		delimiter, text = rune(first[len("sep=")]), rest
	} else {
		delimiter = sniffDelimiter(text[:min(len(text), sniffBytes)])
	}
	g.decimalComma = delimiter == ';'

	err = addRecords(g, newReader(text, delimiter, false))
	switch {
	case delimiter == '\t' && (errors.Is(err, csv.ErrQuote) || errors.Is(err, csv.ErrBareQuote)): // most TSV has no quoting
		g.reset()
		for line := range bytes.Lines(text) {
			if err := g.add(strings.Split(string(line), "\t")); err != nil {
				return err
			}
		}
		return nil
	case errors.Is(err, csv.ErrBareQuote): // as in 5" nails; not lazy at first, since an open quote would then swallow the rest
		g.reset()
		return addRecords(g, newReader(text, delimiter, true))
	}
	if fault, ok := errors.AsType[*csv.ParseError](err); ok {
		if cut && g.rows > 1 {
			return nil
		}
		return fmt.Errorf("a quote on line %d is not closed at the end of its cell", fault.StartLine)
	}
	return err
}

// decode returns UTF-8 with line feeds. Of a file's start, it returns only whole lines.
func decode(g *grid, text []byte, cut bool) (_ []byte, err error) {
	switch {
	case len(text) < 2:
	case text[0] == 0xFF && text[1] == 0xFE, text[0] != 0 && text[1] == 0:
		text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(text)
	case text[0] == 0xFE && text[1] == 0xFF, text[0] == 0 && text[1] != 0:
		text, err = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Bytes(text)
	}
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it is a binary file, not text")
	}
	if text = bytes.TrimPrefix(text, []byte("\uFEFF")); bytes.IndexByte(text, '\n') < 0 {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	if cut {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	if utf8.Valid(text) {
		return text, nil
	}
	g.notes = append(g.notes, "it is not UTF-8, and was read as windows-1252")
	return charmap.Windows1252.NewDecoder().Bytes(text)
}

func newReader(text []byte, delimiter rune, lazy bool) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.LazyQuotes, r.TrimLeadingSpace, r.FieldsPerRecord, r.ReuseRecord = delimiter, lazy, delimiter != '\t', -1, true
	return r
}

func addRecords(g *grid, r *csv.Reader) error {
	for {
		record, err := r.Read()
		if err == nil {
			err = g.add(record)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// sniffDelimiter picks the one that splits the most lines into the same number of cells. Commas lose a tie, since they
// also occur in text and in numbers.
func sniffDelimiter(start []byte) rune {
	best, most := noDelimiter, 0
	for _, delimiter := range "\t;|," {
		lines := map[int]int{} // by their number of cells
		r := newReader(start, delimiter, true)
		for record, err := r.Read(); err == nil; record, err = r.Read() {
			if lines[len(record)]++; len(record) > 1 && lines[len(record)] > most {
				best, most = delimiter, lines[len(record)]
			}
		}
	}
	if best == ',' && isOneColumnOfNumbers(string(start)) {
		return noDelimiter
	}
	if first, _, _ := bytes.Cut(start, []byte("\n")); most == 1 && !bytes.ContainsRune(first, best) && bytes.Count(start, []byte("\n")) > 2 {
		return noDelimiter // one stray mark in a single column
	}
	return best
}

func isOneColumnOfNumbers(start string) bool {
	header, rest, _ := strings.Cut(start, "\n")
	for line := range strings.Lines(rest[:strings.LastIndexByte(rest, '\n')+1]) {
		if line = strings.TrimSpace(line); line != "" {
			if _, ok := plainNumber(line, ','); !ok {
				return false
			}
		}
	}
	return !strings.Contains(header, ",")
}
