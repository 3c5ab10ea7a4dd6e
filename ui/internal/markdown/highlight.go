package markdown

import (
	"io"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/formatters"
	"github.com/alecthomas/chroma/v2/lexers"
	glamour "github.com/charmbracelet/glamour/ansi"
	"github.com/charmbracelet/lipgloss"

	"agent/reins/ui/internal/cells"
)

// code highlights source, unless that would change it.
func (p painter) code(source, language string) string {
	if !p.styled || language == "" || !languages()[strings.ToLower(language)] {
		return source
	}
	var out strings.Builder
	err := (&glamour.CodeBlockElement{Code: source + "\n", Language: strings.ToLower(language)}).Render(&out, p.context)
	painted := strings.TrimSuffix(out.String(), "\n")
	if err != nil || cells.Clean(painted) != source {
		return source
	}
	return painted
}

// languages holds the names that chroma knows. Given another, it would search for many milliseconds and then guess.
var languages = sync.OnceValue(func() map[string]bool {
	known := map[string]bool{"yml": true, "h": true} // these it knows only as file endings
	for _, name := range lexers.Names(true) {
		known[strings.ToLower(name)] = true
	}
	return known
})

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
