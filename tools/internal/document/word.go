package document

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
)

const wordBody = "word/document.xml"

// wordExtras is the parts of a Word file that hold text besides its body.
var wordExtras = []struct{ pattern, label string }{
	{"word/footnotes.xml", "Footnotes"}, {"word/endnotes.xml", "Endnotes"}, {"word/comments.xml", "Comments"},
	{"word/header*.xml", "Header"}, {"word/footer*.xml", "Footer"},
}

// writeWord gives the text as it reads with tracked changes accepted. Headings, lists and tables are marked as in Markdown.
func writeWord(out io.Writer, data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return errDamaged
	}
	if err := writeWordPart(out, archive, wordBody, ""); err != nil {
		return err
	}
	for _, extra := range wordExtras {
		for _, part := range archive.File {
			if matches, _ := path.Match(extra.pattern, part.Name); !matches { // the patterns are valid
				continue
			}
			if err := writeWordPart(out, archive, part.Name, "["+extra.label+"]\n"); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeWordPart writes the heading only if the part has text.
func writeWordPart(out io.Writer, archive *zip.Reader, name, heading string) error {
	part, err := archive.Open(name)
	if err != nil {
		return errDamaged
	}
	defer part.Close()
	var text wordText
	for decoder := xml.NewDecoder(part); ; {
		token, err := decoder.Token()
		switch element := token.(type) {
		case xml.StartElement:
			err = text.open(decoder, element)
		case xml.EndElement:
			if line := text.close(element.Name.Local); line != "" {
				if _, err := io.WriteString(out, heading+line+"\n"); err != nil {
					return err
				}
				heading = ""
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return errDamaged
		}
	}
}

// wordText gathers one line: a paragraph, or a row of a table.
type wordText struct {
	line   strings.Builder
	mark   string // of a heading or a list's item
	tables int    // how many the present element lies in
	span   int    // the further columns that the present cell covers
}

func (w *wordText) open(decoder *xml.Decoder, element xml.StartElement) error {
	const maxLevel, maxSpan = 9, 63 // Word's own limits
	switch element.Name.Local {
	case "Fallback", "moveFrom", "del", "tabs", "pPrChange": // a second copy of a text box, what is no longer there, and tab stops
		return decoder.Skip()
	case "t":
		var text string
		err := decoder.DecodeElement(&text, &element)
		w.line.WriteString(text)
		return err
	case "tab":
		w.line.WriteByte('\t')
	case "br", "cr":
		w.line.WriteByte('\n')
	case "noBreakHyphen":
		w.line.WriteByte('-')
	case "footnoteReference", "endnoteReference":
		fmt.Fprintf(&w.line, "[^%s]", attribute(element, "id"))
	case "footnote", "endnote":
		w.mark = fmt.Sprintf("[^%s]:", attribute(element, "id"))
	case "pStyle":
		if level, err := strconv.Atoi(strings.TrimPrefix(attribute(element, "val"), "Heading")); err == nil && 0 < level && level <= maxLevel {
			w.mark = strings.Repeat("#", level) + " "
		}
	case "numPr":
		if w.mark == "" {
			w.mark = "- "
		}
	case "tbl":
		w.tables++
	case "gridSpan":
		columns, _ := strconv.Atoi(attribute(element, "val")) // anything else is one
		w.span = min(max(columns, 1), maxSpan) - 1
	}
	return nil
}

// close returns a line, if the element ends one that has text.
func (w *wordText) close(name string) string {
	switch {
	case name == "tbl":
		w.tables--
	case name == "p" && w.tables > 0:
		w.line.WriteByte(' ')
	case name == "tc" && w.tables == 1:
		w.line.WriteString(strings.Repeat("| ", 1+w.span))
		w.span = 0
	case name == "tr" && w.tables == 1:
		w.mark = "| "
		return strings.ReplaceAll(w.take(), "\n", " ")
	case name == "p":
		return w.take()
	}
	return ""
}

func (w *wordText) take() string {
	line, mark := strings.TrimRight(w.line.String(), " \t\n"), w.mark
	w.line.Reset()
	if w.mark = ""; line == "" {
		return ""
	}
	return mark + line
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
