package chat

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// foldedMessage is how many lines of a long message show until it is opened.
const foldedMessage = 12

// kind is what the user can do with an entry.
type kind int

const (
	remark   kind = iota // nothing
	foldable             // select, open and copy it
	thought              // that, and hide it
	answer               // select it, and copy it or its code
)

// entry is one thing in the transcript.
type entry struct {
	draw        func(look) []string
	kind        kind
	title, text string // both are searched, and the text is what is copied
	tight       bool   // it needs no blank line between it and others of its kind
	attached    bool   // it needs none after any entry

	lines    []string // as last drawn
	haystack string   // as last searched
}

func messageEntry(text string) *entry {
	return &entry{kind: foldable, text: text, draw: func(l look) []string {
		lines := l.head(cells.Wrap(cells.Clean(text), l.width-len(indent)), foldedMessage, lipgloss.NewStyle().Bold(true))
		return marked(l.theme.Accent.Bold(true).Render("› "), lines)
	}}
}

func answerEntry(text string) *entry {
	return &entry{kind: answer, text: text, draw: func(l look) []string { return l.answer(text) }}
}

// reasoningEntry is folded to its start, or to its last few lines while the model is still thinking.
func reasoningEntry(text string, thinking bool) *entry {
	const liveLines, fewLines = 3, 2048 // lines, and more bytes than they hold
	text = strings.TrimSpace(text)
	return &entry{kind: thought, text: text, tight: true, draw: func(l look) []string {
		l = l.narrower()
		style := l.theme.Muted.Italic(true)
		var lines []string
		switch {
		case l.detail:
			lines = l.prose(text, style)
		case thinking:
			end := text[max(0, len(text)-fewLines)/(fewLines/2)*(fewLines/2):] // its start seldom moves, so its lines keep still
			lines = cells.Wrap(cells.Line(strings.ToValidUTF8(end, "")), l.width-len(indent))
			lines = painted(lines[max(0, len(lines)-liveLines):], style)
		default:
			lines = []string{style.Render(cells.Cut("Thought: "+cells.Line(text[:min(len(text), fewLines)]), l.width-len(indent)))}
		}
		return marked(indent+l.theme.Muted.Render("∴ "), lines)
	}}
}

func noticeEntry(text string) *entry {
	return &entry{text: text, tight: true, draw: func(l look) []string {
		return marked(l.theme.Warning.Render("! "), l.prose(text, l.theme.Muted))
	}}
}

// quietEntry is something that reins did, or has to say, which needs no attention.
func quietEntry(mark, text string) *entry {
	return &entry{text: text, tight: true, draw: func(l look) []string {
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
	return &entry{kind: foldable, title: line, text: more, tight: true, draw: func(l look) []string {
		if l.detail && more != "" {
			return quietEntry(mark, line+"\n"+more).draw(l)
		}
		return quietEntry(mark, line).draw(l)
	}}
}

func failedCheckEntry(check journal.Check) *entry {
	c := newCall(journal.Action{Tool: "check", Subject: label.Check(check), Command: check.Kind == "command"})
	c.result = &journal.Result{Outcome: journal.Errored, Note: "failed", Output: check.Detail}
	c.changed()
	return c.entry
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
	return &entry{kind: foldable, text: moved.Report, draw: func(l look) []string {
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
