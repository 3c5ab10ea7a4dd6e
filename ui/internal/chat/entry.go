package chat

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/markdown"
)

const (
	indent = "  "

	foldedMessage = 12 // lines of a long message that show until details are on
)

// look is what an entry needs to draw itself.
type look struct {
	theme    *themes.Theme
	markdown *markdown.Renderer
	width    int
	detail   bool // show reasoning, messages and results whole
}

// entry is one thing in the transcript.
type entry struct {
	draw     func(look) []string
	tight    bool     // it needs no blank line between it and others of its kind
	attached bool     // it needs none after any entry
	spaced   bool     // it has a blank line before it
	lines    []string // as last drawn
}

func messageEntry(text string) *entry {
	return &entry{draw: func(l look) []string {
		lines := l.prose(text, lipgloss.NewStyle().Bold(true))
		if hidden := len(lines) - foldedMessage; hidden > 1 && !l.detail {
			lines = append(lines[:foldedMessage], l.more(hidden))
		}
		return marked(l.theme.Accent.Bold(true).Render("› "), lines)
	}}
}

func answerEntry(text string) *entry {
	return &entry{draw: func(l look) []string { return l.answer(text) }}
}

func reasoningEntry(text string) *entry {
	return &entry{tight: true, draw: func(l look) []string {
		lines := l.prose(strings.TrimSpace(text), l.theme.Muted.Italic(true))
		if !l.detail {
			lines = []string{l.theme.Muted.Italic(true).Render(cells.Cut("Thought: "+cells.Line(text), l.width-len(indent)))}
		}
		return marked(indent, lines)
	}}
}

func noticeEntry(text string) *entry {
	return &entry{tight: true, draw: func(l look) []string {
		return marked(l.theme.Warning.Render("! "), l.prose(text, l.theme.Muted))
	}}
}

// quietEntry is something that reins did, or has to say, which needs no attention.
func quietEntry(mark, text string) *entry {
	return &entry{tight: true, draw: func(l look) []string {
		return marked(indent+l.theme.Muted.Render(mark+" "), l.narrower().prose(text, l.theme.Muted))
	}}
}

func hintEntry(hint journal.Hint) *entry {
	return foldedEntry("↺", fmt.Sprintf("%s: %s", strings.ReplaceAll(hint.Guard, "_", " "), hint.Note), hint.Text)
}

func rememberedEntry(change journal.Remembered) *entry {
	text := label.Remembering(change) + ": " + change.Text
	if change.Replaced != "" {
		text += "\nin place of: " + change.Replaced
	}
	return quietEntry("✎", text)
}

// foldedEntry is a quiet line with more behind it.
func foldedEntry(mark, line, more string) *entry {
	return &entry{tight: true, draw: func(l look) []string {
		if l.detail && more != "" {
			return quietEntry(mark, line+"\n"+more).draw(l)
		}
		return quietEntry(mark, line).draw(l)
	}}
}

func failedCheckEntry(check journal.Check) *entry {
	c := &call{
		action: journal.Action{Tool: "check", Subject: label.Check(check), Command: check.Kind == "command"},
		result: &journal.Result{Outcome: journal.Errored, Note: "failed", Output: check.Detail},
	}
	return &entry{tight: true, draw: c.draw}
}

// evidenceEntry stands under every answer, so that a claim with nothing behind it is plain to see.
func evidenceEntry(evidence journal.Evidence) *entry {
	return &entry{attached: true, draw: func(l look) []string {
		text := label.Evidence(evidence)
		if cells.Width(text) > l.width-2*len(indent) {
			text = strings.ReplaceAll(text, " · ", "\n")
		}
		return quietEntry("└", text).draw(l)
	}}
}

// endingEntry says why a task stopped short. The user who stopped it needs no report.
func endingEntry(moved journal.Moved) *entry {
	return &entry{draw: func(l look) []string {
		headline, facts, _ := strings.Cut(moved.Report, "\n\n- ")
		mark, style := "‖ ", l.theme.Warning
		if moved.To == journal.Failed {
			mark, style = "✗ ", l.theme.Danger
		}
		lines := marked(style.Render(mark), l.prose(headline, style))
		if l.detail || moved.Reason == journal.OverBudget || moved.Reason == journal.Guarded || moved.Reason == journal.Unproven {
			lines = append(lines, l.answer("- "+facts)...)
		}
		return lines
	}}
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
	lines := cells.Wrap(cells.Clean(text), l.width-len(indent))
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

func (l look) more(hidden int) string {
	return l.theme.Muted.Render(fmt.Sprintf("… %d more lines (ctrl+r)", hidden))
}

// marked returns the lines with a mark before the first, and the others indented to match.
func marked(mark string, lines []string) []string {
	out, blank := make([]string, len(lines)), strings.Repeat(" ", cells.Width(mark))
	for i, line := range lines {
		out[i], mark = mark+line, blank
	}
	return out
}
