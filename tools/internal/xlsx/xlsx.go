// Package xlsx reads the cells of an Excel workbook. Start at [Open].
//
// excelize would cost every start of reins 8 ms, and thedatashed/xlsxreader takes a damaged sheet for a short one and
// knows no 1904 dates.
package xlsx

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	maxPart    = 512 << 20 // bytes, once unpacked
	maxSheets  = 500
	maxColumns = 1000
)

var (
	errNoWorkbook = errors.New("it is damaged, has a password, or is not an .xlsx workbook")
	errTooLarge   = fmt.Errorf("it holds more than %d MB", maxPart>>20)
	errTooWide    = fmt.Errorf("it has more than %d columns", maxColumns)
)

// Book is an open workbook.
type Book struct {
	Sheets []string // the visible ones, in order
	Hidden int      // how many others there are

	// ForReading gives what a query has no use for: an error such as #DIV/0!, TRUE for 1, and a formula that has no saved value.
	ForReading bool

	archive *zip.Reader
	parts   map[string]string // each sheet's path in the archive
	epoch   time.Time
	shared  []string
	isDate  []bool // by style
}

type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

// escapedChar is how Excel saves a character that XML cannot hold, such as a carriage return.
var escapedChar = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x00[0-9A-F]{2}_`) })

func (r richText) String() string {
	text := r.Text + strings.Join(r.Runs, "")
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedChar().ReplaceAllStringFunc(text, func(escape string) string {
		char, _ := strconv.ParseUint(escape[2:6], 16, 8) // the pattern has checked it
		return string(rune(char))
	})
}

type xlsxCell struct {
	Ref     string   `xml:"r,attr"`
	Type    string   `xml:"t,attr"`
	Style   uint     `xml:"s,attr"`
	Value   string   `xml:"v"`
	Formula string   `xml:"f"`
	Inline  richText `xml:"is"`
}

// Open reads a workbook's list of sheets.
func Open(file io.ReaderAt, size int64) (*Book, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, errNoWorkbook
	}
	b := &Book{archive: archive, parts: map[string]string{}, epoch: time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)}
	type element struct {
		ID       string `xml:"id,attr"`
		Name     string `xml:"name,attr"`
		State    string `xml:"state,attr"`
		Date1904 bool   `xml:"date1904,attr"`
		LinkID   string `xml:"Id,attr"`
		Target   string `xml:"Target,attr"`
	}
	targets := map[string]string{}
	return b, cmp.Or(
		each(b, "xl/_rels/workbook.xml.rels", "Relationship", func(e element) error {
			if target, absolute := strings.CutPrefix(e.Target, "/"); absolute {
				targets[e.LinkID] = target
			} else {
				targets[e.LinkID] = path.Join("xl", target)
			}
			return nil
		}),
		each(b, "xl/workbook.xml", "workbookPr", func(e element) error {
			if e.Date1904 {
				b.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
			}
			return nil
		}),
		each(b, "xl/workbook.xml", "sheet", func(e element) error {
			if len(b.Sheets) == maxSheets {
				return errors.New("it has too many sheets")
			}
			if e.State == "" || e.State == "visible" {
				b.Sheets, b.parts[e.Name] = append(b.Sheets, e.Name), targets[e.ID]
			} else {
				b.Hidden++
			}
			return nil
		}))
}

// each decodes the elements of one name in a part of the archive, one at a time.
func each[Element any](b *Book, part, name string, visit func(Element) error) error {
	file, err := b.archive.Open(part)
	if err != nil {
		return errNoWorkbook
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() > maxPart { // zip fails a part that is larger than it claims
		return errTooLarge
	}
	for d := xml.NewDecoder(file); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return errNoWorkbook
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == name {
			var element Element
			if d.DecodeElement(&element, &start) != nil {
				return errNoWorkbook
			}
			if err := visit(element); err != nil {
				return err
			}
		}
	}
}

func (b *Book) has(part string) bool {
	file, err := b.archive.Open(part)
	return err == nil && file.Close() == nil
}

// readShared reads the texts and the styles that the sheets share, once.
func (b *Book) readShared(ctx context.Context) (err error) {
	if b.shared == nil && b.has("xl/sharedStrings.xml") {
		err = each(b, "xl/sharedStrings.xml", "si", func(text richText) error {
			b.shared = append(b.shared, text.String())
			return ctx.Err()
		})
	}
	if err == nil && b.isDate == nil && b.has("xl/styles.xml") {
		err = each(b, "xl/styles.xml", "styleSheet", b.noteDateStyles)
	}
	return err
}

// Rows gives each row of a sheet to visit, until that fails. A formula has its saved value, and a row ends at its last cell that has any.
func (b *Book) Rows(ctx context.Context, name string, visit func(row []string) error) error {
	if err := b.readShared(ctx); err != nil {
		return err
	}
	type xlsxRow struct {
		Cells []xlsxCell `xml:"c"`
	}
	return each(b, b.parts[name], "row", func(r xlsxRow) error {
		var row []string
		at := -1
		for _, cell := range r.Cells {
			at = columnOf(cell.Ref, at+1)
			if text := b.text(cell); text != "" {
				if at >= maxColumns {
					return errTooWide
				}
				row = append(row, make([]string, max(0, at+1-len(row)))...)
				row[at] = text
			}
		}
		return visit(row)
	})
}

// columnOf returns 1 for B7. A cell need not have a reference.
func columnOf(ref string, otherwise int) int {
	n := 0
	for i := 0; i < min(len(ref), 3) && 'A' <= ref[i] && ref[i] <= 'Z'; i++ {
		n = n*26 + int(ref[i]-'A') + 1
	}
	return cmp.Or(n, otherwise+1) - 1
}

type styleSheet struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

// formatLiterals matches the parts of a number format that are no placeholders.
var formatLiterals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`) })

func (b *Book) noteDateStyles(styles styleSheet) error {
	custom := map[int]bool{}
	for _, format := range styles.Formats {
		code := strings.ToLower(format.Code)
		custom[format.ID] = strings.ContainsAny(formatLiterals().ReplaceAllString(code, ""), "ymdh") && !strings.Contains(code, "[h") // [h] is a duration
	}
	for _, style := range styles.Styles {
		id := style.Format
		isDate, known := custom[id]
		b.isDate = append(b.isDate, isDate || !known && (14 <= id && id <= 22 || 27 <= id && id <= 36 || 50 <= id && id <= 58))
	}
	return nil
}

// text gives dates in the form that SQLite's date functions take.
func (b *Book) text(cell xlsxCell) string {
	if b.ForReading {
		switch {
		case cell.Value == "" && cell.Formula != "" && cell.Type != "str": // a program wrote it, and nothing has computed it
			return "=" + cell.Formula
		case cell.Type == "e":
			return cell.Value
		case cell.Type == "b" && cell.Value != "":
			return strings.ToUpper(strconv.FormatBool(cell.Value == "1"))
		}
	}
	switch cell.Type {
	case "s":
		if i, err := strconv.Atoi(cell.Value); err == nil && 0 <= i && i < len(b.shared) {
			return b.shared[i]
		}
		return ""
	case "inlineStr":
		return cell.Inline.String()
	case "e": // such as #DIV/0!
		return ""
	}
	value, err := strconv.ParseFloat(cell.Value, 64)
	if err != nil || cell.Type != "" && cell.Type != "n" {
		return cell.Value
	}
	const year10000 = 2_958_466
	if isDate := cell.Style < uint(len(b.isDate)) && b.isDate[cell.Style]; !isDate || value < 0 || value >= year10000 {
		return FormatReal(value)
	}
	days, part := math.Modf(value)
	moment := b.epoch.AddDate(0, 0, int(days)).Add(time.Duration(math.Round(part*24*60*60)) * time.Second)
	switch {
	case days == 0:
		return moment.Format(time.TimeOnly)
	case part == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime)
}

// FormatReal keeps 15 digits, as spreadsheets do, so that 0.1 + 0.2 is 0.3.
func FormatReal(value float64) string {
	if size := max(value, -value); size >= 1e15 || size < 1e-9 && size != 0 {
		return strconv.FormatFloat(value, 'g', 15, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
