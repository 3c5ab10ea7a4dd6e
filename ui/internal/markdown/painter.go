package markdown

import (
	"io"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/formatters"
	glamour "github.com/charmbracelet/glamour/ansi"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
)

// painter styles text with glamour, and leaves it unwrapped.
type painter struct {
	parser   parser.Parser
	elements *glamour.ANSIRenderer
	context  glamour.RenderContext
	styled   bool // false under NO_COLOR
}

func newPainter(theme themes.Theme, profile termenv.Profile, bold bool) painter {
	styled := profile != termenv.Ascii
	var styles glamour.StyleConfig
	styles.Text.Bold = new(bold && styled)
	styles.Strong.Bold = &styled
	styles.Emph.Italic = &styled
	styles.Code.Color = new(foreground(theme.Accent, profile))
	styles.CodeBlock.Theme = theme.Code
	if !styled {
		styles.Code.Prefix, styles.Code.Suffix = "`", "`"
	}
	options := glamour.Options{Styles: styles, ColorProfile: profile, ChromaFormatter: formatterName()}
	return painter{newSpanParser(), glamour.NewRenderer(options), glamour.NewRenderContext(options), styled}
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

// code highlights source, unless that would change it.
func (p painter) code(source, language string) string {
	if !p.styled || language == "" {
		return source
	}
	var out strings.Builder
	err := (&glamour.CodeBlockElement{Code: source + "\n", Language: language}).Render(&out, p.context)
	painted := strings.TrimSuffix(out.String(), "\n")
	if err != nil || cells.Clean(painted) != source {
		return source
	}
	return painted
}

// formatterName registers a formatter, since chroma's own paint backgrounds and recolour plain text.
var formatterName = sync.OnceValue(func() string {
	formatters.Register("reins", chroma.FormatterFunc(formatForegrounds))
	return "reins"
})

func formatForegrounds(w io.Writer, style *chroma.Style, tokens chroma.Iterator) error {
	profile, plain := lipgloss.ColorProfile(), style.Get(chroma.Text).Colour
	var out strings.Builder
	for token := tokens(); token != chroma.EOF; token = tokens() {
		colour, word := style.Get(token.Type).Colour, strings.TrimRight(token.Value, " \t\n")
		if word == "" || colour == plain || !colour.IsSet() || token.Type == chroma.Error {
			out.WriteString(token.Value)
			continue
		}
		out.WriteString(profile.String(word).Foreground(profile.Color(colour.String())).String() + token.Value[len(word):])
	}
	_, err := io.WriteString(w, out.String())
	return err
}
