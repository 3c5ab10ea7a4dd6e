package document

import (
	"archive/zip"
	"bytes"
	"os"
	"slices"
)

// Kind is a format that is converted to be read, as a sentence names it. Plain text has none.
type Kind string

// The kinds of document.
const (
	PDF      Kind = "a PDF"
	Word     Kind = "a Word file"
	Workbook Kind = "an Excel workbook"
	Notebook Kind = "a notebook"
	Office   Kind = "an Office file" // that is damaged, has a password or is in an old format

	page Kind = "a web page"
)

// IsPDF reports whether a file's first bytes are a PDF's.
func IsPDF(start []byte) bool { return bytes.HasPrefix(start, []byte("%PDF-")) }

// IsNotebook reports whether a file's first bytes are a notebook's. It may yet prove to be other JSON.
func IsNotebook(start []byte) bool {
	start = start[:min(len(start), startSize)]
	return bytes.HasPrefix(bytes.TrimLeft(start, "\uFEFF \r\n\t"), []byte("{")) && hasAny(start, `"cells"`, `"nbformat"`, `"kernelspec"`)
}

func hasAny(start []byte, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(start, []byte(part)) })
}

// startSize is how much of a file tells its kind.
const startSize = 1024

// compoundFile starts a .doc or an .xls, and any Office file that has a password.
const compoundFile = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// KindOf goes by a file's content.
func KindOf(file *os.File) Kind {
	start := make([]byte, startSize)
	n, _ := file.ReadAt(start, 0) // a real error recurs on the next read
	start = start[:n]
	switch {
	case IsPDF(start):
		return PDF
	case bytes.HasPrefix(start, []byte(compoundFile)):
		return Office
	case IsNotebook(start):
		return Notebook
	case !bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return ""
	}
	switch archive, err := openArchive(file); {
	case err != nil && hasAny(start, "[Content_Types].xml", "_rels/", "docProps/", "word/", "xl/"):
		return Office
	case err != nil:
	case wordBody(archive) != "":
		return Word
	case slices.ContainsFunc(archive.File, func(part *zip.File) bool { return part.Name == "xl/workbook.xml" }):
		return Workbook
	}
	return ""
}

func openArchive(file *os.File) (*zip.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return zip.NewReader(file, info.Size())
}
