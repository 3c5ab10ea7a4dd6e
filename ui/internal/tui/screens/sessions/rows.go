package sessions

import (
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

const (
	ageWidth    = 8
	folderWidth = 12
	withFolders = 60 // the narrowest list that names them
)

var (
	plain = lipgloss.NewStyle()
	bold  = plain.Bold(true)
)

// shown is the session that the preview is of.
func (b *browser) shown() journal.Summary {
	if b.step == forking {
		return b.subject
	}
	return b.selected().Summary
}

// listed returns height lines of sessions, or of the messages to fork from.
func (b *browser) listed(width, height int) []string {
	if b.step == forking {
		return b.choice.view(len(b.messages), height, func(int) int { return 1 }, func(i int) []string { return []string{b.messageRow(i, width)} })
	}
	return b.list.view(len(b.rows), height, b.rowSize, func(i int) []string { return b.sessionRow(i, width) })
}

// listLength is how many lines the list would like. It does not change as a search goes on.
func (b *browser) listLength() int {
	if b.step == forking {
		return len(b.messages)
	}
	if len(b.search.words) > 0 {
		return 2 * len(b.all)
	}
	return len(b.rows)
}

func (b *browser) rowSize(i int) int {
	if b.rows[i].hit.Seq > 0 {
		return 2
	}
	return 1
}

// sessionRow names a state only if it is not the usual one.
func (b *browser) sessionRow(i, width int) []string {
	session, muted := b.rows[i], b.theme.Muted.Render
	facts := muted(fmt.Sprintf("%*s", ageWidth, label.Age(session.Updated)))
	if b.everywhere && width >= withFolders {
		facts = cells.Pad(marked(b.theme, b.search.pattern, b.theme.Muted, cells.Line(filepath.Base(session.origin))), folderWidth) + "  " + facts
	}
	if session.State != journal.Completed && session.State != journal.Idle {
		facts = label.State(b.theme, session.State) + "  " + facts
	}
	if session.Session == b.host.Current {
		facts = muted("current") + "  " + facts
	}
	mark, style := b.marker(i == b.list.selected)
	if b.host.Worktrees.Holds(session.Workspace) {
		mark += "↳ "
	}
	lines := []string{label.Spread(mark+marked(b.theme, b.search.pattern, style, cells.Line(session.Title)), facts, width)}
	if session.hit.Seq > 0 {
		lines = append(lines, indent+indent+passage(b.theme, b.search.pattern, session.hit.Passage, width-2*len(indent)))
	}
	return lines
}

func (b *browser) messageRow(i, width int) string {
	message, muted := b.preview.doc.Entries[b.messages[i]], b.theme.Muted.Render
	mark, style := b.marker(i == b.choice.selected)
	number := muted(fmt.Sprintf("%*d  ", len(fmt.Sprint(len(b.messages))), message.Number))
	return label.Spread(mark+number+style.Render(cells.Cut(cells.Line(b.preview.excerpt(message.Text)), width)), muted(label.Age(message.Time)), width)
}

func (b *browser) marker(selected bool) (string, lipgloss.Style) {
	if selected {
		return b.theme.Accent.Render("▸ "), bold
	}
	return indent, plain
}

// passage draws one line so that its first match is in view.
func passage(theme *themes.Theme, pattern *regexp.Regexp, text string, width int) string {
	text = cells.Line(text)
	if match := pattern.FindStringIndex(text); match != nil && cells.Width(text) > width {
		after := text[match[0]:]
		text = label.End(text[:match[0]], max(width/3, width-cells.Width(after))) + after
	}
	return marked(theme, pattern, theme.Muted, cells.Cut(text, width))
}
