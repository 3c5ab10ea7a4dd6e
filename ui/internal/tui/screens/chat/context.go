package chat

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// contextEntry says what fills the model's window.
func contextEntry(use engine.WindowUse) *entry {
	total := 0
	for _, part := range use.Parts {
		total += part.Tokens
	}
	headline := fmt.Sprintf("About %s tokens; the window's size is not known yet", label.Count(total))
	if use.Window > 0 {
		headline = fmt.Sprintf("About %s of the window's %s tokens (%d%%)", label.Count(total), label.Count(use.Window), 100*total/use.Window)
	}
	return &entry{draw: func(l look) []string {
		const nameWidth = 26
		lines := l.prose(headline, l.theme.Accent)
		for _, part := range use.Parts {
			if part.Tokens > 0 {
				lines = append(lines, l.theme.Muted.Render(cells.Pad(part.Name, nameWidth))+fmt.Sprintf("%6s  ", label.Count(part.Tokens))+label.Meter(l.theme, part.Tokens, total))
			}
		}
		return marked(indent, append(lines, l.prose("/compact makes room now", l.theme.Muted)...))
	}}
}

func compactedEntry(compacted journal.Compacted) *entry {
	folded := fmt.Sprintf("compacted from %s tokens to %s", label.Count(compacted.Before), label.Count(compacted.After))
	return foldedEntry("≡", folded, compacted.Digest)
}

func (m *Model) compact() tea.Cmd {
	if m.latest.Running {
		m.note(quietEntry("·", "The conversation will be compacted before the next round."))
	}
	return m.attempt(func() (*entry, error) { return nil, m.Session.Compact(m.ctx) })
}

// attempt does I/O outside Update, and then shows its entry, if it has one, or its error.
func (m *Model) attempt(do func() (*entry, error)) tea.Cmd {
	return func() tea.Msg {
		made, err := do()
		return Msg{func() tea.Cmd {
			if err != nil {
				m.trouble = err.Error()
			} else if made != nil {
				m.note(made)
			}
			return nil
		}}
	}
}

// note shows something that is not in the journal.
func (m *Model) note(e *entry) {
	m.transcript.add(e)
	m.transcript.follow()
}
