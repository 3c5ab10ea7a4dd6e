package export

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"agent/reins/ui/internal/cells"
)

// longestParsed bounds the parser's work on one reply, in bytes. A longer one is written as plain text.
const longestParsed = 64 << 10

// markdown writes the document so that nothing in it can pass for the page's own headings, or load or run anything.
// The model's replies keep their Markdown, inside a quotation; all other text is literal.
func markdown(w io.Writer, d Document) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "# %s\n\n- Session: %s\n- Folder: %s\n- Started: %s\n",
		escaped(cmp.Or(d.Title, "Session")), span(d.ID), span(d.Workspace), d.Started.Format("2006-01-02 15:04 -0700"))
	replies := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	for _, entry := range d.Entries {
		switch entry.Kind {
		case User:
			fmt.Fprintf(out, "\n## You (%d)\n\n%s", entry.Number, fenced(entry.Text))
		case Assistant:
			if strings.TrimSpace(entry.Text) != "" {
				fmt.Fprintf(out, "\n### %s\n\n%s", escaped(cmp.Or(entry.Model, "Model")), quoted(replies, entry.Text))
			}
		case Tool:
			fmt.Fprintf(out, "\n**Tool** %s: %s\n", span(entry.Tool), escaped(entry.Ending()))
			fmt.Fprintf(out, "\n%s", fenced(entry.Arguments+"\n\n"+entry.Text))
		case Note:
			fmt.Fprintf(out, "\n**reins:** %s\n", escaped(entry.Text))
		}
	}
	return out.Flush()
}

// quoted falls back on literal text for a reply that a quotation would not contain.
func quoted(replies parser.Parser, reply string) string {
	quotation := "> " + strings.ReplaceAll(strings.Trim(cells.Clean(reply), "\n"), "\n", "\n> ") + "\n"
	if len(quotation) > longestParsed {
		return fenced(reply)
	}
	context := parser.NewContext()
	root := replies.Parse(text.NewReader([]byte(quotation)), parser.WithContext(context))
	if len(context.References()) > 0 || !isInert(root, []byte(quotation)) { // a reference holds for the whole page
		return fenced(reply)
	}
	return quotation
}

// isInert reports whether a node holds no HTML, no image, and no link but to the web or to a plain path.
func isInert(node ast.Node, source []byte) bool {
	var target []byte
	switch node := node.(type) {
	case *ast.RawHTML, *ast.HTMLBlock, *ast.Image:
		return false
	case *ast.Link:
		target = node.Destination
	case *ast.AutoLink:
		target = node.URL(source)
	}
	if bytes.ContainsAny(target, `:&\`) && !bytes.HasPrefix(target, []byte("https://")) && !bytes.HasPrefix(target, []byte("http://")) {
		return false
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if !isInert(child, source) {
			return false
		}
	}
	return true
}

func fenced(literal string) string {
	literal = strings.Trim(cells.Clean(literal), "\n")
	fence := cells.Backticks(literal, 3)
	return fence + "text\n" + literal + "\n" + fence + "\n"
}

func span(literal string) string {
	literal = cmp.Or(cells.Line(literal), " ")
	fence := cells.Backticks(literal, 1)
	if len(fence) > 1 {
		literal = " " + literal + " "
	}
	return fence + literal + fence
}

// escaped is for the rest of a line that has begun.
func escaped(literal string) string {
	var line strings.Builder
	for _, r := range cells.Line(literal) {
		if strings.ContainsRune("\\`*_[]<>&#~|$", r) {
			line.WriteByte('\\')
		}
		line.WriteRune(r)
	}
	return line.String()
}
