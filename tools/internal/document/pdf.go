package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/ledongthuc/pdf"
)

// maxTreeDepth is passed only by a tree of pages that holds itself.
const maxTreeDepth = 100

func writePDF(out io.Writer, data []byte) error {
	file, err := openPDF(data)
	if err != nil {
		return err
	}
	fonts, number, hasText, damaged := map[string]*font{}, 0, false, false
	for page := range pages(file.Trailer().Key("Root").Key("Pages"), 0) {
		number++
		text, whole := pageText(page, fonts)
		hasText, damaged = hasText || text != "", damaged || !whole
		heading := ""
		if !whole {
			heading = ": not all of it could be read"
		} else if text == "" {
			heading = ": no text"
		}
		if _, err := fmt.Fprintln(out, strings.TrimSpace(fmt.Sprintf("[Page %d%s]\n%s", number, heading, text))); err != nil {
			return err
		}
	}
	switch {
	case hasText:
		return nil
	case damaged || number == 0:
		return errDamaged
	}
	return errors.New("it has no text, so it is probably scanned and needs OCR")
}

// openPDF first repairs the header and the trailer, about which the library is stricter than viewers are.
func openPDF(data []byte) (*pdf.Reader, error) {
	copy(data, "%PDF-1.7\n")
	if end := bytes.LastIndex(data, []byte("%%EOF")); end >= 0 {
		data = data[:end+len("%%EOF")]
	}
	file, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	switch {
	case err == nil:
		return file, nil
	case strings.Contains(err.Error(), "encrypt"):
		return nil, errors.New("it is encrypted")
	}
	return nil, errDamaged
}

// pages walks the page tree once. The library would search it again for each page.
func pages(node pdf.Value, depth int) iter.Seq[pdf.Page] {
	return func(yield func(pdf.Page) bool) {
		if depth > maxTreeDepth {
			exitWithError(errDamaged)
		}
		if node.Key("Type").Name() == "Page" {
			yield(pdf.Page{V: node})
			return
		}
		kids := node.Key("Kids")
		for i := range kids.Len() {
			for page := range pages(kids.Index(i), depth+1) {
				if !yield(page) {
					return
				}
			}
		}
	}
}

func pageText(page pdf.Page, fonts map[string]*font) (text string, whole bool) {
	e := &textExtractor{fonts: fonts, graphicsState: graphicsState{space: identity, stretch: 1}}
	defer func() { // the library reports errors by panicking
		text, whole = strings.TrimSpace(string(e.text)), recover() == nil
	}()
	if contents := page.V.Key("Contents"); !contents.IsNull() {
		e.interpret(contents, page.Resources(), 0)
	}
	return
}
