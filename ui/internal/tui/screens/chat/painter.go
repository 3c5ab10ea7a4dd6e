package chat

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

const indent = "  "

// painter is what a block needs to draw itself.
type painter struct {
	theme    *themes.Theme
	markdown *markdown.Renderer
	width    int
	expanded bool // show reasoning, messages and results whole
}

func (p painter) narrower() painter {
	p.width -= len(indent)
	return p
}

func (p painter) markdownLines(text string) []string {
	return marked(indent, p.markdown.Render(text, p.width-len(indent)))
}

// prose wraps text that cannot be trusted, leaving room for a mark.
func (p painter) prose(text string, style lipgloss.Style) []string {
	return painted(cells.Wrap(cells.Clean(text), p.width-len(indent)), style)
}

// hidden returns how many of so many lines to leave out, so that about most show.
func (p painter) hidden(lines, most int) int {
	if p.expanded || lines <= most+1 {
		return 0
	}
	return lines - most
}

// head paints the first lines, and counts the rest.
func (p painter) head(lines []string, most int, style lipgloss.Style) []string {
	hidden := p.hidden(len(lines), most)
	return append(painted(lines[:len(lines)-hidden], style), p.more(hidden)...)
}

// tail paints the last lines, and counts the rest.
func (p painter) tail(lines []string, most int, style lipgloss.Style) []string {
	hidden := p.hidden(len(lines), most)
	return slices.Concat(p.more(hidden), painted(lines[hidden:], style))
}

func (p painter) more(hidden int) []string {
	if hidden == 0 {
		return nil
	}
	text := fmt.Sprintf("… %d more lines (%s)", hidden, keys.Spell(expandKey.Keys()[0]))
	return []string{p.theme.Muted.Render(cells.Cut(text, p.width-len(indent)))}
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

func (p painter) spinner(since time.Time) string {
	frames := []string{"⠋", "⠙", "⠸", "⠴", "⠦", "⠇"}
	return p.theme.Accent.Render(frames[int(max(0, time.Since(since))/Pulse)%len(frames)])
}
