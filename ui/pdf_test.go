package ui_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

func pdfStream(entries, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(content), content)
}

// pdfOf makes a page of each content. They can use the plain font F, the font W with a map of its own, the Japanese font J
// with none, and the drawing X. The annotations go on the first page.
func pdfOf(annotations []string, contents ...string) string {
	objects := []string{
		"", "",
		pdfStream("", "1 begincodespacerange <0000> <FFFF> endcodespacerange 4 beginbfchar <0001> <8BA2> <0002> <5355> <0003> <FB01> <0004> <D842DFB7> endbfchar"),
		pdfStream("/Subtype/Form/BBox[0 0 600 800]", "BT /F 10 Tf 50 99 Td (in a drawing) Tj ET"),
	}
	add := func(object string) string {
		objects = append(objects, object)
		return fmt.Sprintf("%d 0 R ", len(objects))
	}
	var added, kids strings.Builder
	for _, annotation := range annotations {
		added.WriteString(add("<</Rect[0 0 99 20]" + annotation + ">>"))
	}
	objects[0] = "<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[" + added.String() + "]>>>>"
	for _, content := range contents {
		kids.WriteString(add("<</Type/Page/Parent 2 0 R/Annots[" + added.String() + "]/Contents " + add(pdfStream("", content)) + ">>"))
		added.Reset()
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 600 800]/Resources<</XObject<</X 4 0 R>>/Font<<", len(contents), &kids) +
		"/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>" +
		"/W<</Type/Font/Subtype/Type0/Encoding/Identity-H/ToUnicode 3 0 R/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/Own>>]>>" +
		"/J<</Type/Font/Subtype/Type0/Encoding/UniJIS-UCS2-H/DescendantFonts[<</Subtype/CIDFontType0/BaseFont/HeiseiMin-W3>>]>>>>>>>>"
	file, table := "%PDF-2.0\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return file + table + fmt.Sprintf("trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", len(objects)+1, len(file))
}

// pdfRows draws rows whose cells are parted by commas.
func pdfRows(rows ...string) string {
	var content strings.Builder
	for y, row := range rows {
		for x, cell := range strings.Split(row, ",") {
			fmt.Fprintf(&content, "BT /F 10 Tf %d %d Td (%s) Tj ET\n", 50+80*x, 500-14*y, cell)
		}
	}
	return content.String()
}

// These tests share one home, so that PDFium is compiled once. They run the built program, since under the race detector
// compiling it is many times slower.
func TestPDFs(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	read := func(t *testing.T, content string) outcome {
		u.write("a.pdf", content)
		result := u.run("tools", "read_file", "path=a.pdf")
		result.t = t
		return result
	}
	gives := func(t *testing.T, content, want string) {
		t.Helper()
		if got := read(t, content).expect(0).stdout; strings.TrimSpace(got) != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
	hello := pdfOf(nil, pdfRows("hello"))

	t.Run("the first compile does not count against the timeout", func(t *testing.T) {
		u.configure("[tools]\ntimeout = \"1s\"\n")
		defer u.configure("")
		gives(t, hello, "[Page 1]\nhello")
		if kept, _ := filepath.Glob(filepath.Join(u.home, "cache", "pdfium", "*", "*")); len(kept) == 0 {
			t.Error("nothing is kept in the data folder")
		}
	})
	t.Run("lines, words and fonts", func(t *testing.T) {
		gives(t, pdfOf(nil,
			"BT /F 10 Tf 50 700 Td 12 TL [(Sa) 30 (les) -300 (rose mod-)] TJ (estly) ' ET /X Do", "",
			"BT /W 10 Tf 50 700 Td <0001000200040003> Tj /J 10 Tf 0 -20 Td <8ACB6C4266F8> Tj ET",
		), "[Page 1]\nSales rose mod-\nestly\nin a drawing\n[Page 2: no text]\n[Page 3]\n订单𠮷fi\n請求書")
		contains(t, u.run("tools", "search", "pattern=請求", "path=a.pdf").expect(0).stdout, "a.pdf:8: 請求書")
	})
	t.Run("an empty cell keeps its place", func(t *testing.T) {
		rows := pdfRows("May", "Item,Debit,Credit", "Rent,900,", "a|b,,2000", ",,7", "The account is now closed for the month.")
		const want = "[Page 1]\nMay\n| Item | Debit | Credit |\n| Rent | 900 |  |\n| a\\|b |  | 2000 |\n|  |  | 7 |\nThe account is now closed for the month."
		gives(t, pdfOf(nil, rows), want)
		gives(t, strings.Replace(pdfOf(nil, "0 1 -1 0 600 0 cm "+rows), "/Parent 2 0 R", "/Rotate 90   ", 1), want)
	})
	t.Run("a list is no table", func(t *testing.T) {
		gives(t, pdfOf(nil, pdfRows(`\225,one`, `\225,two`)), "[Page 1]\n• one\n• two")
	})
	t.Run("fields and comments", func(t *testing.T) {
		gives(t, pdfOf([]string{
			"/Subtype/Widget/FT/Tx/T(f1)/TU(Amount)/V(418.60)", "/Subtype/Widget/FT/Tx/T(Purpose)", "/Subtype/FreeText/Contents(Too high)",
			"/Subtype/Widget/FT/Btn/T(Paid)/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>",
		}, ""), "[Page 1]\n[Comment] Too high\n[Field] f1 (Amount): 418.60\n[Field] Purpose:\n[Field] Paid: checked")
	})
	t.Run("one that cannot be read says why", func(t *testing.T) {
		lock := "/Encrypt<</Filter/Standard/V 1/R 2/P 0/O(" + strings.Repeat("o", 32) + ")/U(" + strings.Repeat("u", 32) + ")>>/ID[(a)]/Root"
		for content, want := range map[string]string{
			hello[:len(hello)/2]:                          "damaged",
			strings.Replace(hello, "Kids[6", "Kids[2", 1): "damaged", // the tree of pages holds itself
			strings.Replace(hello, "/Root", lock, 1):      "encrypted",
			pdfOf(nil, "0 0 9 9 re f"):                    "scanned",
		} {
			read(t, content).expect(1, "a.pdf is a PDF that cannot be read", want)
		}
		gives(t, strings.Replace(pdfOf(nil, "", pdfRows("hello")), "Kids[6", "Kids[0", 1), "[Page 1: not all of it could be read]\n[Page 2]\nhello")
	})
	t.Run("one that is fetched", func(t *testing.T) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, hello) }))
		defer server.Close()
		contains(t, u.run("tools", "fetch", "url="+server.URL).expect(0).stdout, "[Page 1]\nhello")
	})
	t.Run("a damaged cache is dropped", func(t *testing.T) {
		kept, _ := filepath.Glob(filepath.Join(u.home, "cache", "pdfium", "*", "*"))
		for _, file := range kept {
			if err := os.Truncate(file, 100); err != nil {
				t.Fatal(err)
			}
		}
		gives(t, hello, "[Page 1]\nhello")
	})
}
