package builtin_test

import (
	"archive/zip"
	"os"
	"strings"
	"testing"
	"time"
)

// zipOf takes names and contents in turn.
func zipOf(parts ...string) string {
	var file strings.Builder
	archive := zip.NewWriter(&file)
	for i := 0; i < len(parts); i += 2 {
		part, _ := archive.Create(parts[i]) // a Builder never fails
		_, _ = part.Write([]byte(parts[i+1]))
	}
	_ = archive.Close()
	return file.String()
}

func wordFileOf(body string, parts ...string) string {
	return zipOf(append([]string{"word/document.xml", `<w:document xmlns:w="w"><w:body>` + body + `</w:body></w:document>`}, parts...)...)
}

func paragraph(text string) string { return "<w:p><w:r><w:t>" + text + "</w:t></w:r></w:p>" }

func TestAWordFileIsReadAsItShows(t *testing.T) {
	cell := func(content string) string { return "<w:tc>" + content + "</w:tc>" }
	w := newModelsWorkspace(t)
	w.put("report", wordFileOf(
		`<w:p><w:pPr><w:pStyle w:val="Titre2"/><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Sales</w:t></w:r></w:p><w:p/>`+
			`<w:p><w:pPr><w:numPr/></w:pPr><w:r><w:t>Up 4</w:t></w:r><w:del><w:r><w:delText>1</w:delText></w:r></w:del>`+
			`<w:ins><w:r><w:t>7%</w:t><w:footnoteReference w:id="2"/></w:r></w:ins></w:p>`+
			"<w:tbl><w:tr>"+cell(`<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>`+paragraph("Item"))+cell(paragraph("Credit"))+"</w:tr>"+
			"<w:tr>"+cell(paragraph("Rent"))+cell("<w:p/>")+cell(paragraph("900")+paragraph("net"))+"</w:tr></w:tbl>",
		"word/footnotes.xml", `<w:footnotes><w:footnote w:id="0"><w:p/></w:footnote><w:footnote w:id="2">`+paragraph(" In euros.")+`</w:footnote></w:footnotes>`,
		"word/styles.xml", `<w:styles><w:style w:styleId="Titre2"><w:name w:val="heading 2"/></w:style></w:styles>`,
		"word/header1.xml", "<w:hdr><w:p/></w:hdr>"))
	w.gives("read_file", args{"path": "report"}, "## Sales\n- Up 47%[^2]\n| Item | | Credit |\n| Rent |  | 900 net |\n[Footnotes]\n[^2]: In euros.\n")
}

func TestAWordFilesListsAndRowsKeepTheirShape(t *testing.T) {
	item := func(properties, text string) string {
		return `<p><pPr><pStyle val="Dots"/>` + properties + `</pPr><r><t>` + text + `</t></r></p>`
	}
	row := func(properties, text string) string {
		return "<tr><trPr>" + properties + "</trPr><tc>" + paragraph(text) + "</tc></tr>"
	}
	w := newWorkspace(t)
	w.put("a.docx", zipOf(
		"word/document2.xml", "<document>"+item("", "in")+item(`<numPr><numId val="0"/></numPr>`, "out")+
			"<tbl>"+row("<del/>", "")+row(`<gridBefore val="1"/>`, "a|b")+"</tbl></document>",
		"word/styles.xml", `<styles><style styleId="Dots"><pPr><numPr/></pPr></style></styles>`))
	w.gives("read_file", args{"path": "a.docx"}, "- in\nout\n| | a\\|b |\n")
	w.put("a.docx", wordFileOf("<w:p/>"))
	w.succeeds("read_file", args{"path": "a.docx"}, "a Word file with no text")
}

func TestAWorkbookShowsErrorsAndFormulasWithNoValue(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.xlsx", zipOf(
		"xl/workbook.xml", `<workbook><sheet name="S" id="r"/></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationship Id="r" Target="s.xml"/>`,
		"xl/s.xml", `<row><c t="e"><v>#DIV/0!</v></c><c><f>SUM(A2:A9)</f><v/></c><c t="b"><v>1</v></c><c t="inlineStr"><is><t>a_x000D_`+"\nb</t></is></c></row>"))
	w.gives("read_file", args{"path": "a.xlsx"}, "[Sheet S]\n#DIV/0!,=SUM(A2:A9),TRUE,\"a\nb\"\n")
}

func TestADocumentPastItsLimitsSaysSo(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.pdf", "%PDF-1.7\n")
	w.must(os.Truncate(w.path("a.pdf"), 1<<30))
	w.fails("read_file", args{"path": "a.pdf"}, "larger than 128 MB")
	w.put("a.docx", wordFileOf(strings.Repeat("<w:p/>", 200_000)))
	w.env.Timeout = time.Nanosecond
	w.expect(w.call("read_file", args{"path": "a.docx"}), true, "it took too long")
}

// The workbook was saved by openpyxl 3.1.
func TestAWorkbookIsReadAsCSV(t *testing.T) {
	saved, err := os.ReadFile("../internal/tables/testdata/book.xlsx")
	w := newWorkspace(t)
	w.must(err)
	w.put("book.dat", string(saved))
	w.succeeds("read_file", args{"path": "book.dat"}, "[Sheet Q1 sales]\n", ",day,code,amount,at\n,2024-03-01,007,1.234,2024-03-01 09:30:00\n", "[Sheet Staff]\nname\nAda\n")
}

func TestAnOfficeFileThatCannotBeReadSaysWhy(t *testing.T) {
	w, good := newWorkspace(t), wordFileOf(paragraph("a"))
	for content, want := range map[string]string{
		good[:len(good)/2]:                       "damaged",
		wordFileOf("<w:p>"):                      "a Word file that cannot be read: it is damaged",
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00":   "has a password",
		zipOf("META-INF/MANIFEST.MF", "Main: a"): "binary",
	} {
		w.put("a.docx", content)
		w.fails("read_file", args{"path": "a.docx"}, want)
	}
}

func TestANotebookIsReadAsCellsAndIsNotReplacedUnseen(t *testing.T) {
	w := newModelsWorkspace(t)
	w.put("a.ipynb", `{"cells": [{"cell_type": "markdown", "source": "# Rain ![](data:image/png;base64,`+strings.Repeat("B", 9000)+`)"}, {"cell_type": "code", "source": ["a = 1\n", "plot(a)"], "outputs": [
		{"text": ["dry\r\u001b[34mwet\u001b[0m\n"]}, {"data": {"image/png": "`+strings.Repeat("A", 9000)+`", "text/plain": ["<Figure>"]}}, {"ename": "KeyError", "evalue": "b"}]}], "nbformat": 4}`)
	w.succeeds("read_file", args{"path": "a.ipynb"}, "[Cell 1: markdown]\n# Rain ![](data:image/png;base64,…)\n[Cell 2: code]\na = 1\nplot(a)\n[Output]\nwet\n<Figure>\n[image/png, not shown]\nKeyError: b\n")
	w.fails("write_file", args{"path": "a.ipynb", "content": "{}"}, "is a notebook")
	w.succeeds("edit_file", args{"path": "a.ipynb", "old_string": "a = 1", "new_string": "a = 2"})
	for _, other := range []string{`{"cells": [1, 2]}`, `{"cells": [{"cell_type": `} {
		w.put("a.ipynb", other)
		w.gives("read_file", args{"path": "a.ipynb"}, other)
	}
}

func TestNamesAndTextsThatOnlyLookTheSameAreFound(t *testing.T) {
	const stored, typed = "Cafe\u0301/Call at 4\u202fPM.txt", "Café/Call at 4 PM.txt"
	w := newWorkspace(t)
	w.put(stored, "the\u0301\nCre\u0300me\u00a0bru\u0302le\u0301e\u00a0!\n")
	w.succeeds("read_file", args{"path": typed}, "the\u0301")
	w.succeeds("edit_file", args{"path": typed, "old_string": "Crème brûlée", "new_string": "Tarte"})
	w.holds(stored, "the\u0301\nTarte\u00a0!\n")
	w.put("Cafe\u0301/Call at 4\u00a0PM.txt", "another")
	w.fails("read_file", args{"path": typed}, "does not exist")
}
