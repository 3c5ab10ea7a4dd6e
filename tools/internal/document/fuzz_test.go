package document

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

// The readers are called directly, since a subprocess would hide a panic as "damaged".

func readWordOf(t *testing.T, body, styles string) (string, error) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{"word/document.xml": "<document>" + body + "</document>", "word/styles.xml": styles} {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = part.Write([]byte(content)) // a Buffer never fails
	}
	_ = archive.Close()
	var text strings.Builder
	err := writeWord(&text, file.Bytes())
	return text.String(), err
}

func FuzzWordGivesWholeLinesOfAnyXML(f *testing.F) {
	const styles = `<styles><style styleId="a"><name val="heading 2"/><pPr><numPr/></pPr></style></styles>`
	for _, body := range []string{
		`<p><pPr><pStyle val="a"/><numPr><numId val="0"/></numPr></pPr><r><t>a</t><tab/><br/><footnoteReference id="1"/></r></p>`,
		`<tbl><tr><trPr><gridBefore val="-1"/></trPr><tc><gridSpan val="999999999"/><tbl><tr><tc><p><t>|</t></p></tc></tr></tbl></tc></tr></tbl>`,
		`<tr><tc><del><t>a</t></del></tc></tr>`, "<p><t>\xff", "",
	} {
		f.Add(body, styles)
	}
	f.Fuzz(func(t *testing.T, body, styles string) {
		text, _ := readWordOf(t, body, styles)
		if !utf8.ValidString(text) || text != "" && !strings.HasSuffix(text, "\n") || len(text) > 20*len(body) {
			t.Errorf("it gave %q", text)
		}
	})
}

func FuzzWordKeepsEveryCellInItsColumn(f *testing.F) {
	f.Add("a | b", "", "one\ntwo")
	f.Fuzz(func(t *testing.T, first, second, third string) {
		row := bytes.NewBufferString("<tbl><tr>")
		for _, cell := range []string{first, second, third} {
			row.WriteString("<tc><p><t>")
			_ = xml.EscapeText(row, []byte(cell)) // a Buffer never fails
			row.WriteString("</t></p></tc>")
		}
		text, err := readWordOf(t, row.String()+"</tr></tbl>", "")
		if err != nil || strings.Count(text, "|")-strings.Count(text, `\|`) != 4 || strings.Count(text, "\n") != 1 {
			t.Errorf("it gave %q, %v", text, err)
		}
	})
}

func FuzzANotebookIsCellsOrNothing(f *testing.F) {
	f.Add(`{"nbformat": 4, "cells": [{"cell_type": "code", "source": ["a"], "outputs": [{"ename": "E"}, {"data": {"text/plain": 1, "image/png": ""}}]}]}`)
	f.Add(`{"nbformat": 4, "cells": [null, {"source": null}]}`)
	f.Add(`{"nbformat": 4, "cells": [{"source": 1}]}`)
	f.Fuzz(func(t *testing.T, data string) {
		var out strings.Builder
		err := writeNotebook(&out, []byte(data))
		if text := out.String(); !utf8.ValidString(text) || (err == nil) != strings.HasPrefix(text, "[Cell 1: ") || err != nil && text != "" {
			t.Errorf("it gave %q, %v", text, err)
		}
	})
}

func FuzzANotebooksOutputIsShortAndPlain(f *testing.F) {
	f.Add("\x1b[31mred\x1b[0m\r50%", uint8(1))
	f.Add("训练", uint8(255))
	f.Fuzz(func(t *testing.T, output string, times uint8) {
		encoded, _ := json.Marshal(strings.Repeat(output, int(times))) // a string always encodes
		var out strings.Builder
		err := writeNotebook(&out, fmt.Appendf(nil, `{"nbformat": 4, "cells": [{"source": "fit()", "outputs": [{"text": %s}]}]}`, encoded))
		text := out.String()
		if err != nil || !strings.Contains(text, "\nfit()\n") || len(text) > maxCellOutput+100 || strings.ContainsAny(text, "\x1b\r") || !utf8.ValidString(text) || !strings.HasSuffix(text, "\n") {
			t.Errorf("it gave %q, %v", text, err)
		}
	})
}
