// Package markdown shows a model's reply in a terminal, while it is still being written.
//
// The model's lines, indents and list numbers stay as it wrote them, and whatever is not plainly markup is
// shown as text: HTML, entities, __init__, 2*3*4. Start with Renderer.Render.
//
// glamour paints the spans of each line, and chroma the code. Blocks are split and laid out here, so that only the
// growing end is drawn again: glamour's whole-document renderer takes 8 ms for each KB at every new word, and does
// not wrap Chinese. lipgloss/table is left out for the same reason, at 7 ms for a hundred rows.
package markdown

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
)

// Renderer remembers what it has rendered, so keep one. It is not safe for concurrent use.
type Renderer struct {
	theme       *themes.Theme
	paintedIn   string // the theme's name when the painters and the cache were made
	plain, bold painter
	cache       cache
}

// New returns a Renderer for the colours that lipgloss has found the terminal to have.
func New(theme *themes.Theme) *Renderer {
	return &Renderer{theme: theme}
}

// Forget frees what is kept to draw the same text again.
func (r *Renderer) Forget() { r.cache = cache{} }

func (r *Renderer) followTheme() {
	if r.paintedIn != r.theme.Name || r.plain.parser == nil {
		profile := lipgloss.ColorProfile()
		*r = Renderer{theme: r.theme, paintedIn: r.theme.Name, plain: newPainter(r.theme, profile, false), bold: newPainter(r.theme, profile, true)}
	}
}

// Render returns lines of at most width cells (2 at the least), with no blank one first or last.
// The text need not be trusted. When it has grown since the last call, only its end is painted again.
func (r *Renderer) Render(text string, width int) []string {
	r.followTheme()
	var lines []string
	for b := range blocks(cells.Clean(text)) {
		if b.kind == blank && len(lines) > 0 && lines[len(lines)-1] == "" {
			continue
		}
		lines = append(lines, r.cache.get(key{block: b, width: width}, func() []string { return r.render(b, width) })...)
	}
	for len(lines) > 0 && lines[0] == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return slices.Clip(lines)
}

func (r *Renderer) render(b block, width int) []string {
	first, _, _ := strings.Cut(b.text, "\n")
	lead, body := cutLead(first)
	switch {
	case b.kind == code:
		return r.code(b.text, width)
	case b.kind == table:
		return r.hang(lead, width, func(width int) []string { return r.table(b.text, width) })
	case isRule(first):
		return []string{r.theme.Faint.Render(strings.Repeat("─", max(width, 1)))}
	}
	kind, paint := prose, r.plain.spans
	if title, ok := cutHeading(lead, body); ok {
		kind, paint, body = heading, r.bold.spans, title
	}
	return r.hang(lead, width, func(width int) []string {
		return r.flow(block{kind, strings.TrimSpace(body)}, "", width, paint, cells.Wrap)
	})
}

// hang puts a lead of quote marks, indent and bullet beside the first line of body, and indents the rest to match.
func (r *Renderer) hang(lead string, width int, body func(width int) []string) []string {
	lead = strings.ReplaceAll(lead, "\t", "    ")
	for len(lead) > width/2 && strings.HasPrefix(lead, " ") {
		lead = lead[1:]
	}
	bar, bullet := r.theme.Faint.Render("│"), r.theme.Muted.Render("•")
	first := strings.NewReplacer(">", bar, "-", bullet, "*", bullet).Replace(lead)
	var lines []string
	if len(lead) > min(width/2, width-2) && lead != "" { // no room beside it
		lines, first, lead = cells.Wrap(strings.TrimSpace(first), width), "", ""
	}
	rest := strings.ReplaceAll(withoutBullet(lead), ">", bar)
	for _, line := range body(width - len(lead)) {
		lines = append(lines, strings.TrimRight(first+line, " "))
		first = rest
	}
	return lines
}

func withoutBullet(lead string) string {
	return strings.Map(func(r rune) rune {
		if r == '>' {
			return r
		}
		return ' '
	}, lead)
}
