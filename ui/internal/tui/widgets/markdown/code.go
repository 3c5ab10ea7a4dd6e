package markdown

import (
	"strings"

	"agent/reins/ui/internal/cells"
)

// fence is the line that opens a block of code.
type fence struct{ lead, marks, info string }

func openFence(line string) (fence, bool) {
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
		return fence{}, false
	}
	lead, body := cutLead(line)
	if !strings.HasPrefix(body, "```") && !strings.HasPrefix(body, "~~~") {
		return fence{}, false
	}
	info := strings.TrimLeft(body, body[:1])
	return fence{lead, body[:len(body)-len(info)], strings.TrimSpace(info)}, !strings.Contains(info, body[:1])
}

// cutBody splits text at the closing fence, which may not have been written yet.
func (f fence) cutBody(text string) (body, rest string) {
	end := 0
	for line := range strings.Lines(text) {
		if f.isClosedBy(line) {
			return text[:end], text[end+len(line):]
		}
		end += len(line)
	}
	return text, ""
}

func (f fence) isClosedBy(line string) bool {
	line = f.outdent(line)
	marks := strings.TrimSpace(line)
	return strings.HasPrefix(marks, f.marks) && strings.Trim(marks, f.marks[:1]) == "" && !strings.HasPrefix(line, "    ")
}

// outdent removes as much of the fence's own indent and quote marks as the line repeats.
func (f fence) outdent(line string) string {
	n := 0
	for n < min(len(line), len(f.lead)) && (line[n] == ' ' || line[n] == f.lead[n] && (line[n] == '>' || line[n] == '\t')) {
		n++
	}
	return line[n:]
}

// CodeBlocks returns the source in each of a text's fences, as it was written.
func CodeBlocks(text string) (sources []string) {
	for b := range blocks(cells.Clean(text)) {
		if b.kind == code {
			_, source := unfence(b.text)
			sources = append(sources, source)
		}
	}
	return sources
}

func unfence(text string) (fence, string) {
	opening, rest, _ := strings.Cut(text, "\n")
	f, _ := openFence(opening)
	body, _ := f.cutBody(rest)
	var source strings.Builder
	for line := range strings.Lines(body) {
		source.WriteString(f.outdent(line))
	}
	return f, strings.TrimRight(source.String(), "\n")
}

func (r *Renderer) code(text string, width int) []string {
	f, source := unfence(text)
	return r.hang(f.lead+"  ", width, func(width int) []string {
		language, _, _ := strings.Cut(f.info, " ")
		paint := func(piece string) string { return Highlight(r.theme, piece, language) }
		lines := r.flow(block{code, source}, language, width, paint, cells.Break)
		if f.info == "" {
			return lines
		}
		return append(cells.Wrap(r.theme.Muted.Render(f.info), width), lines...)
	})
}
