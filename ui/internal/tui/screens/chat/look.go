package chat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

const indent = "  "

// look is what an entry needs to draw itself.
type look struct {
	theme    *themes.Theme
	markdown *markdown.Renderer
	width    int
	detail   bool // show reasoning, messages and results whole
}

func (l look) narrower() look {
	l.width -= len(indent)
	return l
}

func (l look) answer(text string) []string {
	return marked(indent, l.markdown.Render(text, l.width-len(indent)))
}

// prose wraps text that cannot be trusted, leaving room for a mark.
func (l look) prose(text string, style lipgloss.Style) []string {
	return painted(cells.Wrap(cells.Clean(text), l.width-len(indent)), style)
}

// folds returns how many of so many lines to leave out, so that about most show.
func (l look) folds(lines, most int) int {
	if l.detail || lines <= most+1 {
		return 0
	}
	return lines - most
}

// head paints the first lines, and counts the rest.
func (l look) head(lines []string, most int, style lipgloss.Style) []string {
	hidden := l.folds(len(lines), most)
	return append(painted(lines[:len(lines)-hidden], style), l.more(hidden)...)
}

// end paints the last lines, and counts the rest.
func (l look) end(lines []string, most int, style lipgloss.Style) []string {
	hidden := l.folds(len(lines), most)
	return slices.Concat(l.more(hidden), painted(lines[hidden:], style))
}

func (l look) more(hidden int) []string {
	if hidden == 0 {
		return nil
	}
	text := fmt.Sprintf("… %d more lines (%s)", hidden, keys.Spell(expandKey.Keys()[0]))
	return []string{l.theme.Muted.Render(cells.Cut(text, l.width-len(indent)))}
}

func painted(lines []string, style lipgloss.Style) []string {
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

// marked returns the lines with a mark before the first, and the others indented to match.
func marked(mark string, lines []string) []string {
	out, blank := make([]string, len(lines)), strings.Repeat(" ", cells.Width(mark))
	for i, line := range lines {
		out[i], mark = mark+line, blank
	}
	return out
}
