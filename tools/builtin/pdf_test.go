package builtin_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func stream(entries, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(content), content)
}

// pdfOf makes a page of each content. They can use the plain font F, the wide font W and the form X.
func pdfOf(contents ...string) string {
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>", "",
		stream("", "1 begincodespacerange <0000> <FFFF> endcodespacerange 3 beginbfchar <0001> <8BA2> <0002> <5355> <0003> <FB01> endbfchar"),
		stream("/Subtype/Form", "BT /F 10 Tf 0 -99 Td (in a form) Tj ET"),
	}
	var kids []byte
	for _, content := range contents {
		objects = append(objects, stream("", content), fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %d 0 R>>", len(objects)+1))
		kids = fmt.Appendf(kids, "%d 0 R ", len(objects))
	}
	objects[1] = "<</Type/Pages/Kids[" + string(kids) + "]/Resources<</XObject<</X 4 0 R>>/Font<</F<</Subtype/Type1/Encoding/WinAnsiEncoding>>" +
		"/W<</Subtype/Type0/Encoding/Identity-H/ToUnicode 3 0 R/DescendantFonts[<</DW 100/W[1[900] 2 2 800]>>]>>>>>>>>"
	file, table := "%PDF-2.0\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return file + table + fmt.Sprintf("trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", len(objects)+1, len(file))
}

func TestAPDFIsReadInLinesAndWords(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.pdf", pdfOf(
		"BT /F 10 Tf 12 TL [(Sa) 30 (les) -250 (rose)] TJ (by 4%) ' ET /X Do", "",
		"BT /W 10 Tf <0001> Tj 9 0 Td <0002> Tj 8 0 Td <0001> Tj 12 0 Td <0003> Tj ET",
	))
	w.gives("read_file", args{"path": "a.pdf"}, "[Page 1]\nSales rose\nby 4%\nin a form\n[Page 2: no text]\n[Page 3]\n订单订 fi\n")
	w.succeeds("read_file", args{"path": "a.pdf", "offset": 3, "limit": 1}, "by 4%\n[Lines 3-3 of 7")
	w.gives("search", args{"pattern": "订单", "path": "a.pdf"}, "a.pdf:7: 订单订 fi")
	w.succeeds("search", args{"pattern": "订单"}, "Not searched: a.pdf (PDF")
}

func TestAPDFThatCannotBeReadSaysWhy(t *testing.T) {
	const page = "BT /F 10 Tf (hello) Tj ET"
	good := pdfOf(page)
	lock := "/Encrypt<</Filter/Standard/V 1/R 2/P 0/O(" + strings.Repeat("o", 32) + ")/U(" + strings.Repeat("u", 32) + ")>>/ID[(a)]/Root"
	w := newWorkspace(t)
	for content, want := range map[string]string{
		good[:len(good)/2]:                           "damaged",
		strings.Replace(good, "Kids[6", "Kids[2", 1): "damaged", // the tree of pages holds itself
		strings.Replace(good, "/Root", lock, 1):      "encrypted",
		pdfOf("0 0 9 9 re f"):                        "scanned",
	} {
		w.put("a.pdf", content)
		w.fails("read_file", args{"path": "a.pdf"}, "a.pdf is a PDF that cannot be read", want)
	}
	w.put("a.pdf", pdfOf(page+" )", page))
	w.gives("read_file", args{"path": "a.pdf"}, "[Page 1: not all of it could be read]\nhello\n[Page 2]\nhello\n")

	w.put("a.pdf", pdfOf("<")) // the library looks for the end of this string for ever
	w.env.Timeout = 200 * time.Millisecond
	w.fails("read_file", args{"path": "a.pdf"}, "too long")
}
