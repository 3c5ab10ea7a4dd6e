package markdown

import (
	"strings"

	glamour "github.com/charmbracelet/glamour/ansi"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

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
