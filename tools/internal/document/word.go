package document

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
)

// maxWordPart is in bytes, once unpacked.
const maxWordPart = 512 << 20

// wordBody returns the name of the part that holds a Word file's body, or "". Word on the web calls it document2.xml.
func wordBody(archive *zip.Reader) string {
	for _, part := range archive.File {
		if matches, _ := path.Match("word/document*.xml", part.Name); matches { // the pattern is valid
			return part.Name
		}
	}
	return ""
}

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
	marks := readStyleMarks(archive)
	if err := writeWordPart(out, archive, marks, wordBody(archive), ""); err != nil {
		return err
	}
	for _, extra := range wordExtras {
		for _, part := range archive.File {
			if matches, _ := path.Match(extra.pattern, part.Name); !matches { // the patterns are valid
				continue
			}
			if err := writeWordPart(out, archive, marks, part.Name, "["+extra.label+"]\n"); err != nil {
				return err
			}
		}
	}
	return nil
}

// readStyleMarks returns what starts a heading or a list's item, by the ID of its style. The ID is in the author's language,
// and the name is always in English.
func readStyleMarks(archive *zip.Reader) map[string]string {
	var sheet struct {
		Styles []struct {
			ID   string `xml:"styleId,attr"`
			Name struct {
				Text string `xml:"val,attr"`
			} `xml:"name"`
			List *struct{} `xml:"pPr>numPr"`
		} `xml:"style"`
	}
	if part, err := archive.Open("word/styles.xml"); err == nil {
		defer part.Close()
		_ = xml.NewDecoder(io.LimitReader(part, maxText)).Decode(&sheet) // the text can be read without them
	}
	const maxLevel = 9 // Word's own limit
	marks := map[string]string{}
	for _, style := range sheet.Styles {
		number, isHeading := strings.CutPrefix(strings.ToLower(style.Name.Text), "heading ")
		if level, _ := strconv.Atoi(number); isHeading && 0 < level && level <= maxLevel {
			marks[style.ID] = strings.Repeat("#", level) + " "
		} else if style.List != nil {
			marks[style.ID] = listMark
		}
	}
	return marks
}

const listMark = "- "

// writeWordPart writes the heading only if the part has text.
func writeWordPart(out io.Writer, archive *zip.Reader, marks map[string]string, name, heading string) error {
	part, err := archive.Open(name)
	if err != nil {
		return errDamaged
	}
	defer part.Close()
	if info, err := part.Stat(); err != nil || info.Size() > maxWordPart { // zip fails a part that is larger than it claims
		return fmt.Errorf("it holds more than %d MB", maxWordPart>>20)
	}
	text := wordText{styleMarks: marks}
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
	styleMarks map[string]string

	line    strings.Builder
	mark    string // of a heading or a list's item
	tables  int    // how many the present element lies in
	span    int    // the further columns that the present cell covers
	deleted bool   // the present row is, by a tracked change
}

func (w *wordText) open(decoder *xml.Decoder, element xml.StartElement) error {
	const maxSpan = 63 // Word's own limit
	switch element.Name.Local {
	case "Fallback", "tabs", "rt": // a second copy of a text box, tab stops, and how a word is pronounced
		return decoder.Skip()
	case "moveFrom", "del", "pPrChange", "tcPrChange": // what is no longer there
		return decoder.Skip()
	case "trPr":
		var row struct {
			Deleted *struct{} `xml:"del"`
			Skipped struct {
				Columns int `xml:"val,attr"`
			} `xml:"gridBefore"`
		}
		err := decoder.DecodeElement(&row, &element)
		if w.tables == 1 {
			w.line.WriteString(strings.Repeat("| ", min(max(row.Skipped.Columns, 0), maxSpan)))
			w.deleted = row.Deleted != nil
		}
		return err
	case "t":
		var text string
		err := decoder.DecodeElement(&text, &element)
		if w.tables > 0 {
			text = escapeBars(text)
		}
		w.line.WriteString(text)
		return err
	case "tab", "ptab":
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
		w.mark = cmp.Or(w.mark, w.styleMarks[attribute(element, "val")])
	case "numPr":
		w.mark = cmp.Or(w.mark, listMark)
	case "numId":
		if attribute(element, "val") == "0" && w.mark == listMark { // it takes the paragraph out of its style's list
			w.mark = ""
		}
	case "tbl":
		w.tables++
	case "gridSpan":
		columns, _ := strconv.Atoi(attribute(element, "val")) // anything else is one
		if w.tables == 1 {
			w.span = min(max(columns, 1), maxSpan) - 1
		}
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
		if w.deleted {
			w.line.Reset()
		}
		w.mark, w.deleted = "| ", false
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
