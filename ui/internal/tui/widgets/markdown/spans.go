package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	glamour "github.com/charmbracelet/glamour/ansi"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"agent/reins/themes"
)

// painter styles text with glamour, and leaves it unwrapped.
type painter struct {
	parser   parser.Parser
	elements *glamour.ANSIRenderer
	context  glamour.RenderContext
}

func newPainter(theme *themes.Theme, profile termenv.Profile, bold bool) painter {
	styled := profile != termenv.Ascii
	var styles glamour.StyleConfig
	styles.Text.Bold = new(bold && styled)
	styles.Strong.Bold = &styled
	styles.Emph.Italic = &styled
	styles.Code.Color = new(foreground(theme.Accent, profile))
	if !styled {
		styles.Code.Prefix, styles.Code.Suffix = "`", "`"
	}
	options := glamour.Options{Styles: styles, ColorProfile: profile}
	return painter{newSpanParser(), glamour.NewRenderer(options), glamour.NewRenderContext(options)}
}

func foreground(style lipgloss.Style, profile termenv.Profile) string {
	colour, _ := style.GetForeground().(lipgloss.CompleteColor)
	return map[termenv.Profile]string{
		termenv.TrueColor: colour.TrueColor, termenv.ANSI256: colour.ANSI256, termenv.ANSI: colour.ANSI,
	}[profile]
}

// spans paints the emphasis, code spans and links of one line.
func (p painter) spans(line string) string {
	body := strings.TrimSpace(line)
	if body == "" || len(body) > pieceSize {
		return line
	}
	before, after, _ := strings.Cut(line, body)
	l := literal{[]byte(body)}
	paragraph := p.parser.Parse(text.NewReader(l.source)).FirstChild()
	l.rewrite(paragraph)
	var out strings.Builder
	for node := paragraph.FirstChild(); node != nil; node = node.NextSibling() {
		if err := p.elements.NewElement(node, l.source).Renderer.Render(&out, p.context); err != nil {
			return line
		}
	}
	return before + out.String() + after
}

// newSpanParser knows code spans, links and stars. It knows no HTML, so Vec<T> is text.
func newSpanParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 0),
			util.Prioritized(links{parser.NewLinkParser().(linkParser)}, 0),
			util.Prioritized(stars{}, 0),
		),
	)
}

func isAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && util.IsAlphaNumeric(byte(r))
}

// stars reads emphasis as models mean it. Unlike CommonMark, it leaves 2*3*4 alone and takes **注意：**这是.
type stars struct{}

func (stars) Trigger() []byte                           { return []byte("*") }
func (stars) IsDelimiter(b byte) bool                   { return b == '*' }
func (stars) CanOpenCloser(_, _ *parser.Delimiter) bool { return true }
func (stars) OnMatch(level int) ast.Node                { return ast.NewEmphasis(level) }

func (s stars) Parse(_ ast.Node, reader text.Reader, context parser.Context) ast.Node {
	line, segment := reader.PeekLine()
	rest := bytes.TrimLeft(line, "*")
	before := reader.PrecendingCharacter()
	after, _ := utf8.DecodeRune(rest)
	// A lone star beside a dot or a slash is a file pattern.
	count := len(line) - len(rest)
	opens := len(rest) > 0 && !unicode.IsSpace(after) && !isAlphanumeric(before) && before != '/' && (count > 1 || after != '.' && after != '/')
	closes := !unicode.IsSpace(before) && !isAlphanumeric(after) && before != '/'
	delimiter := parser.NewDelimiter(opens, closes, count, '*', s)
	delimiter.Segment = segment.WithStop(segment.Start + count)
	reader.Advance(count)
	context.PushDelimiter(delimiter)
	return delimiter
}

type linkParser interface {
	parser.InlineParser
	parser.CloseBlocker
}

// links leaves handlers[i](x) alone.
type links struct{ linkParser }

func (links) Trigger() []byte { return []byte("[]") }

func (l links) Parse(parent ast.Node, reader text.Reader, context parser.Context) ast.Node {
	if before := reader.PrecendingCharacter(); reader.Peek() == '[' && (isAlphanumeric(before) || before == ']') {
		return nil
	}
	return l.linkParser.Parse(parent, reader, context)
}

// literal rewrites parsed spans so that glamour shows what was written. Left alone, it decodes entities,
// in code too, drops the backslashes of a Windows path, and alters or hides the target of a link.
type literal struct{ source []byte }

func (l *literal) rewrite(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; {
		next := node.NextSibling()
		l.rewrite(node)
		switch n := node.(type) {
		case *ast.Text:
			n.Segment = l.add(string(n.Segment.Value(l.source)), parent.Kind() == ast.KindCodeSpan)
		case *ast.Link:
			for n.HasChildren() {
				parent.InsertBefore(parent, n, n.FirstChild())
			}
			target := strings.TrimSpace(string(n.Destination) + " " + string(n.Title))
			parent.ReplaceChild(parent, n, ast.NewTextSegment(l.add(" ("+target+")", false)))
		}
		node = next
	}
}

// add appends s to the source, escaped, and says where it is.
func (l *literal) add(s string, isCode bool) text.Segment {
	s = strings.ReplaceAll(s, "&", "&amp;")
	if !isCode {
		s = strings.ReplaceAll(s, `\`, `\\`)
		for _, mark := range []string{"*", "`"} { // the only escapes that are needed, and so meant
			s = strings.ReplaceAll(s, `\\`+mark, `\`+mark)
		}
	}
	l.source = append(l.source, s...)
	return text.NewSegment(len(l.source)-len(s), len(l.source))
}
