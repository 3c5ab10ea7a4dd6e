package tables

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// save writes a table as a person might, or cleanly if random is nil. Prices are the last column.
func save(rows [][]string, random *rand.Rand) string {
	maybe := func() bool { return random != nil && random.IntN(2) == 0 }
	var text strings.Builder
	w := csv.NewWriter(&text)
	if w.UseCRLF = maybe(); random != nil {
		w.Comma = rune(",;\t|"[random.IntN(4)])
	}
	width, decimalComma, padded := len(rows[0]), maybe(), maybe()
	if maybe() {
		title := make([]string, 1, width)
		if title[0] = "Sales, by region; final"; maybe() {
			title = title[:width]
		}
		_ = w.Write(title)
	}
	for i, row := range rows {
		if random != nil && random.IntN(4) == 0 {
			_ = w.Write(make([]string, 1+(width-1)*random.IntN(2)))
		}
		row = append([]string(nil), row...)
		if decimalComma && i > 0 {
			row[width-1] = strings.Replace(row[width-1], ".", ",", 1)
		}
		if padded {
			row[0] += " "
		}
		_ = w.Write(row)
	}
	w.Flush()
	if random == nil || maybe() {
		return onlyIf(maybe(), "\uFEFF") + text.String()
	}
	wide, _ := unicode.UTF16(unicode.Endianness(maybe()), unicode.UseBOM).NewEncoder().String(text.String())
	return wide
}

func TestAMessySheetGivesTheSameAnswer(t *testing.T) {
	f := newFolder(t)
	words := []string{"North", "Köln", "a, b", "x; y", `5" nail`, "東京", "two words"}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 17))
		rows, first := [][]string{{"code", "units", "name", "price"}}, random.IntN(3)
		for range 1 + random.IntN(12) {
			price := onlyIf(random.IntN(8) > 0, fmt.Sprintf("%.2f", random.Float64()*4000-500))
			rows = append(rows, []string{fmt.Sprintf("0%d", random.IntN(99)), strconv.Itoa(random.IntN(50)), words[random.IntN(len(words))], price})
		}
		for i := range rows {
			rows[i] = rows[i][first:]
		}
		messy := save(rows, random)
		f.put("clean.csv", save(rows, nil))
		f.put("messy.csv", messy)
		want := f.ask("SELECT *, typeof(price) FROM clean")
		if got := strings.Replace(f.ask("SELECT *, typeof(price) FROM messy"), "\n[messy: 1 row above the header left out.]", "", 1); got != want || strings.HasPrefix(want, "error") {
			t.Errorf("seed %d: %q\ngave: %s\nwant: %s", seed, messy, got, want)
		}
	}
}

func TestSheets(t *testing.T) {
	f := newFolder(t)
	for content, want := range map[string]string{
		"a;b\n1.234,5;1.000\n2;3\n":                     "a,b\n1234.5,1000\n2,3",
		"a,b\n\"1,234.50\",$5\nN/A,-$6\n":               "a,b\n1234.5,5\nNULL,-6\n[b is in $.]",
		"a;b\nx;1.234\n":                                "a,b\nx,1234\n[b has no clear decimal mark: 1.234 was read as 1234.]",
		"a\n1,5\n2,25\n":                                "a\n1.5\n2.25",
		"a\n$1\n€2\n":                                   "a\n$1\n€2",
		"sep=|\ra|b\r1|2\r":                             "a,b\n1,2",
		",a\n0,x\n":                                     "c1,a\n0,x",
		"name,2023,2024\nx,1,2\n":                       "name,2023,2024\nx,1,2",
		"a\tb\n\"Big\" one\t2\n":                        "a,b\n\"\"\"Big\"\" one\",2",
		"a,b\n5\" nail,2\n":                             "a,b\n\"5\"\" nail\",2",
		"Printed:,today\na,b,c\n1,2,3\n":                "a,b,c\n1,2,3\n[t: 1 row above the header left out.]",
		"1,2\n3,4\n":                                    "c1,c2\n1,2\n3,4\n[t: it has no header.]",
		"a\nK\xf6ln\n":                                  "a\nKöln\n[t: it is not UTF-8, and was read as windows-1252.]",
		"a,b\nx,1,5\ny,2\n":                             "a,b,c3\nx,1,5\ny,2,NULL\n[t: 1 row with more cells than the header, so cells may be in the wrong columns.]",
		"a\n1\n2\nsoon\n":                               "a\n1\n2\nsoon\n[a has text among its numbers in 1 row; add WHERE typeof(a) != 'text' to leave it out.]",
		"a,b\nx,1\ny,2\nz,4\nAll,7\n":                   "a,b\nx,1\ny,2\nz,4\nAll,7\n[t: its last row is the sum of the others; add WHERE rowid < 4 to leave it out.]",
		"a,b\n12345678901234567890123,+4915112345678\n": "a,b\n12345678901234567890123,+4915112345678",
		"a,b\n":                  "No rows.",
		"a,b\n1,\"open\n2,x\n":   "error: Cannot query t.csv: a quote on line 2 is not closed at the end of its cell.",
		"\n\n":                   "error: Cannot query t.csv: it is empty.",
		"PK\x03\x04\x00\x00junk": "error: Cannot query t.csv: it is a binary file, not text.",
	} {
		f.put("t.csv", content)
		f.gives("SELECT * FROM t", want)
	}
	f.put("j.jsonl", "{\"a\":1}\n{\"a\":")
	f.says("SELECT * FROM j", "record 2 is not a JSON object")
}

func workbookOf(rows string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"xl/workbook.xml":            `<workbook xmlns:r="r"><workbookPr date1904="1"/><sheets><sheet name="One" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Target="s.xml"/></Relationships>`,
		"xl/styles.xml":              `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
		"xl/sharedStrings.xml":       `<sst><si><r><t>da</t></r><r><t>y</t></r></si></sst>`,
		"xl/s.xml":                   "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
	} {
		part, _ := archive.Create(name)
		_, _ = part.Write([]byte(content))
	}
	_ = archive.Close()
	return file.Bytes()
}

const twoRows = `<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>n</t></is></c></row><row><c s="1"><v>31</v></c><c r="B2" t="e"><v>#DIV/0!</v></c></row>`

// testdata/book.xlsx was saved by openpyxl 3.1.
func TestWorkbooks(t *testing.T) {
	saved, err := os.ReadFile("testdata/book.xlsx")
	f := newFolder(t, "book.xlsx", string(saved), "mac.xlsx", string(workbookOf(twoRows)), "cut.xlsx", string(workbookOf("<row><c>")), "old.xlsx", "junk")
	f.must(err)
	f.gives(
		`SELECT * FROM "Q1 sales"`, "day,code,amount,at\n2024-03-01,007,1.234,2024-03-01 09:30:00\n2024-03-02,012,20,NULL\n[book_Q1_sales: 1 row above the header left out.]",
		"SELECT * FROM book_Staff", "name\nAda",
		"SELECT * FROM mac", "day,n\n1904-02-01,NULL")
	f.says("SELECT * FROM book.xlsx", "Tables: book_")
	f.says("SELECT * FROM cut", "damaged")
	f.says("SELECT * FROM old", "damaged")
}

func FuzzReaders(f *testing.F) {
	for _, seed := range []string{twoRows, "T\na;b\n1.234,5;$3\n", "\xff\xfea\x00", `[{"a":1,"":[2]},{}]`, "sep=\"\n1e+5"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		book := workbookOf(string(content))
		for _, read := range []func(*grid) error{
			func(g *grid) error { return readDelimited(g, bytes.NewReader(content)) },
			func(g *grid) error { return readRecords(g, bytes.NewReader(content)) },
			func(g *grid) error { return readSheet(g, bytes.NewReader(book), int64(len(book)), "One") },
		} {
			if g := (&grid{ctx: t.Context()}); read(g) == nil {
				_, _ = newSheet(g)
			}
		}
		for _, mark := range []byte(".,") {
			if plain, ok := plainNumber(string(content), mark); ok {
				if _, err := strconv.ParseFloat(plain, 64); errors.Is(err, strconv.ErrSyntax) {
					t.Errorf("%q became %q", content, plain)
				}
			}
		}
	})
}

func FuzzSQL(f *testing.F) {
	shop := newShop(f)
	for _, seed := range []string{"SELECT x FROM sales AS", "SELECT id FROM sales WHERE (region) = 'x'; .schema a", `SELECT "" FROM [`, "/* ;"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		if got := (folder{t, shop.path}).ask(sql); strings.Contains(got, "SQLite failed") || len(got) > 2000+len("error: ") {
			t.Error(got)
		}
	})
}
