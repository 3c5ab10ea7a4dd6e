package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/net/html/charset"

	"agent/reins/tools/internal/document"
)

// Text is the reply's body: a page as Markdown, a PDF as its text, and other text as it is.
func (r Reply) Text(ctx context.Context) (string, error) {
	if len(r.body) == 0 {
		return "", nil
	}
	if document.IsPDF(r.body) {
		return document.PDF(ctx, bytes.NewReader(r.body))
	}
	label := cmp.Or(r.header.Get("Content-Type"), http.DetectContentType(r.body))
	kind, parameters, _ := mime.ParseMediaType(label) // a faulty label names no kind
	isPage := kind == "text/html" || kind == "application/xhtml+xml"
	if !isPage { // only a page can name its own charset
		label = "text/plain; charset=" + cmp.Or(parameters["charset"], "utf-8")
	}
	decoded, err := charset.NewReader(bytes.NewReader(r.body), label)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(decoded)
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	switch {
	case err != nil:
		return "", err
	case bytes.IndexByte(text, 0) >= 0:
		return "", fmt.Errorf("it is binary (%.80s, %d bytes), not text", cmp.Or(kind, "of no known type"), len(r.body))
	case isPage:
		address := *r.from
		address.User = nil
		return document.Markdown(ctx, bytes.NewReader(text), address.String())
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), nil
}
