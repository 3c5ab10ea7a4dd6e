package sessions

import (
	"strings"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/export"
	"agent/reins/ui/internal/label"
)

// What the preview shows of one entry: bytes of a message or a reply, and matching lines of a call.
const (
	longestShown = 4096
	mostMatches  = 3
)

const indent = "  "

// lines draws an entry once for each look.
func (p *preview) lines(i int) []string {
	if _, known := p.drawn[i]; !known {
		entry, lines := p.doc.Entries[i], p.draw(p.doc.Entries[i])
		if len(lines) > 0 && i > 0 && (entry.Kind == export.User || p.doc.Entries[i-1].Kind == export.User) {
			lines = append([]string{""}, lines...)
		}
		p.drawn[i] = lines
	}
	return p.drawn[i]
}

func (p *preview) draw(entry export.Entry) []string {
	text, width := p.excerpt(entry.Text), p.look.width-len(indent)
	switch {
	case entry.Kind == export.User:
		return hang(p.theme.Accent.Render("› "), p.wrapped(text, bold, width))
	case entry.Kind == export.Tool:
		return hang(indent, p.call(entry, width))
	case entry.Kind == export.Note:
		return hang(indent, p.wrapped(text, p.theme.Muted, width))
	case p.matches(text): // as it was written, so that the match shows wherever it lies
		return hang(indent, p.wrapped(text, plain, width))
	default:
		return hang(indent, p.markdown.Render(text, width))
	}
}

func (p *preview) call(entry export.Entry, width int) []string {
	mark := p.theme.Danger.Render("✗")
	if entry.Outcome == string(journal.OK) {
		mark = p.theme.Success.Render("✓")
	} else if entry.Outcome == "" {
		mark = p.theme.Accent.Render("…")
	}
	subject := p.marked(plain, cells.Cut(cells.Line(p.excerpt(entry.Subject)), width))
	note := cells.Cut(cells.Line(entry.Ending()), width/2)
	lines := []string{label.Spread(mark+" "+p.marked(p.theme.Muted, cells.Line(entry.Tool))+"  "+subject, p.theme.Muted.Render(note), width)}
	text := p.excerpt(entry.Text)
	if !p.matches(text) && !p.matches(entry.Subject) {
		text = p.excerpt(entry.Arguments)
	}
	for line := range strings.SplitSeq(text, "\n") {
		if len(lines) <= mostMatches && p.matches(line) {
			lines = append(lines, indent+passage(p.theme, p.look.pattern, line, width-len(indent)))
		}
	}
	return lines
}

// excerpt keeps the start of a long text, or the part around its first match.
func (p *preview) excerpt(text string) string {
	if len(text) <= longestShown {
		return text
	}
	if p.look.pattern != nil {
		if match := p.look.pattern.FindStringIndex(text); match != nil && match[0] > longestShown/2 {
			text = "…" + text[match[0]-longestShown/2:]
		}
	}
	if len(text) > longestShown {
		text = text[:longestShown] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

func (p *preview) wrapped(text string, style lipgloss.Style, width int) (lines []string) {
	for line := range strings.SplitSeq(strings.TrimSpace(cells.Clean(text)), "\n") {
		lines = append(lines, cells.Wrap(p.marked(style, line), width)...)
	}
	return lines
}

func (p *preview) matches(text string) bool {
	return p.look.pattern != nil && p.look.pattern.MatchString(text)
}

func (p *preview) marked(style lipgloss.Style, line string) string {
	return marked(p.theme, p.look.pattern, style, line)
}

// hang puts a lead beside the first line, and indents the rest.
func hang(lead string, body []string) []string {
	lines := make([]string, len(body))
	for i, line := range body {
		lines[i], lead = lead+line, indent
	}
	return lines
}
