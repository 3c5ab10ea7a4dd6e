package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
)

// writePDF gives each page's text, and after it the page's form fields and comments.
func writePDF(out io.Writer, reader pdfium.Pdfium, data []byte) error {
	file, err := reader.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return errors.New("it is encrypted; save a copy with no password")
	} else if err != nil {
		return errDamaged
	}
	pages, err := reader.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: file.Document})
	if err != nil {
		return errDamaged
	}
	const maxDamagedRun = 100 // a damaged file can claim a million pages
	hasText, damagedRun, damaged := false, 0, pages.PageCount == 0
	for i := range pages.PageCount {
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: file.Document, Index: i}}
		lines, textErr := readLines(reader, page)
		additions, additionsErr := readAdditions(reader, page)
		text, remark := layOut(lines)+additions, ""
		switch {
		case textErr != nil || additionsErr != nil:
			remark, damaged, damagedRun = ": not all of it could be read", true, damagedRun+1
		case text == "":
			remark, damagedRun = ": no text", 0
		default:
			damagedRun = 0
		}
		if hasText = hasText || text != ""; damagedRun > maxDamagedRun {
			return errDamaged
		}
		if _, err := fmt.Fprintf(out, "[Page %d%s]\n%s", i+1, remark, text); err != nil {
			return err
		}
	}
	switch {
	case hasText:
		return nil
	case damaged:
		return errDamaged
	}
	return errors.New("it has no text, so it is probably scanned and needs OCR")
}

// readAdditions gives what people have added to a page, which is not part of its text: comments, and the values in a form.
func readAdditions(reader pdfium.Pdfium, page requests.Page) (string, error) {
	annotations, err := reader.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	hasFields := false
	for i := range annotations.Count {
		found, err := reader.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue // a deleted one leaves a null in the list
		}
		kind, err := reader.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: found.Annotation})
		if err != nil {
			return text.String(), err
		}
		switch kind.Subtype {
		case enums.FPDF_ANNOT_SUBTYPE_WIDGET:
			hasFields = true
		case enums.FPDF_ANNOT_SUBTYPE_LINK, enums.FPDF_ANNOT_SUBTYPE_POPUP: // a popup repeats its comment
		default:
			comment, err := reader.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: found.Annotation, Key: "Contents"})
			if err == nil && comment.Value != "" {
				fmt.Fprintf(&text, "[Comment] %s\n", oneLine(comment.Value))
			}
		}
	}
	if !hasFields {
		return text.String(), nil
	}
	form, err := reader.GetForm(&requests.GetForm{Page: page})
	if err != nil {
		return text.String(), err
	}
	for _, field := range form.Fields {
		if field.Type != enums.FPDF_FORMFIELD_TYPE_PUSHBUTTON {
			text.WriteString(oneLine("[Field] "+labelOf(field)+": "+valueOf(field)) + "\n")
		}
	}
	return text.String(), nil
}

// labelOf adds a field's tooltip, since its name is often such as f1_07.
func labelOf(field responses.FormField) string {
	if field.ToolTip == "" || field.ToolTip == field.Name {
		return field.Name
	}
	return field.Name + " (" + field.ToolTip + ")"
}

func valueOf(field responses.FormField) string {
	switch {
	case field.Value != nil:
		return *field.Value
	case field.IsChecked == nil:
		return strings.Join(field.Values, ", ")
	case *field.IsChecked:
		return "checked"
	}
	return "not checked"
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
