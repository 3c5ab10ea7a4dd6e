package sessions

import (
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/export"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets"
)

// The least room in which the preview goes beside the list, or under it.
const (
	wide = 110
	tall = 14
)

// View returns height lines.
func (b *browser) View(width, height int) []string {
	head, foot := []string{b.heading(width), ""}, b.footer(width)
	lines := slices.Concat(head, b.body(width, max(1, height-len(head)-len(foot))), foot)
	return lines[max(0, len(lines)-height):]
}

func (b *browser) heading(width int) string {
	muted := b.theme.Muted.Render
	if b.step == forking {
		return label.Spread(widgets.Title(b.theme, "Fork")+"  "+cells.Line(b.subject.Title), muted(label.Plural(b.messages.Len(), "message")), width)
	}
	scope, other := label.End(label.Folder(b.host.Workspace), width/3), "all folders"
	if b.catalog.everywhere {
		scope, other = "all folders", "this folder"
	}
	return label.Spread(widgets.Title(b.theme, "Sessions")+"  "+scope+"   "+label.Hints(b.theme, scopeKey.Hint(other)), muted(b.results.count()), width)
}

// body is the list, of sessions or of the messages to fork from, and the preview if there is room.
func (b *browser) body(width, height int) []string {
	selected, muted, faint := b.results.selected(), b.theme.Muted.Render, b.theme.Faint.Render
	session, list, wanted := selected.Summary, b.results.view, b.results.height()
	at := target{session.Session, selected.hit.Seq, b.results.pattern}
	if b.step == forking {
		session, list, wanted = b.subject, b.messageList, b.messages.Len()
		at = target{session: session.Session, seq: b.messages.Selected().Seq}
	}
	switch {
	case session.Session == "":
		return widgets.Fit(cells.Wrap(indent+muted(b.results.whyEmpty()), width), height)
	case width >= wide:
		left := min(width*45/100, 80)
		right := width - left - widgets.DividerWidth
		head := []string{cells.Cut(bold.Render(cells.Line(session.Title)), right), muted(about(b.host, session, right)), ""}
		return widgets.Split(b.theme, list(left, height), left, append(head, b.preview.view(at, right, height-len(head))...))
	case height >= tall:
		top, facts := list(width, min(height/2, max(3, wanted))), about(b.host, session, width-6)
		rule := faint("── ") + muted(facts) + faint(" "+strings.Repeat("─", max(0, width-4-cells.Width(facts))))
		return slices.Concat(top, []string{"", rule}, b.preview.view(at, width, height-len(top)-2))
	default:
		return list(width, height)
	}
}

func (b *browser) messageList(width, height int) []string {
	muted, digits := b.theme.Muted.Render, len(fmt.Sprint(b.messages.Len()))
	return b.messages.View(width, height, func(i int, message export.Entry) string {
		selected := i == b.messages.Index()
		text := plain.Bold(selected).Render(cells.Cut(cells.Line(b.preview.excerpt(message.Text)), width))
		return label.Spread(widgets.Marker(b.theme, selected)+muted(fmt.Sprintf("%*d  ", digits, message.Number))+text, muted(label.Age(message.Time)), width)
	})
}

// about is a session's folder, model and ID.
func about(host Host, session journal.Summary, width int) string {
	facts := []string{label.End(widgets.Place(host.Worktrees, session.Workspace), width/2), session.Model, session.Session}
	return cells.Cut(cells.Line(strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")), width)
}

// footer is the status, the step's question or field, and its hints, which take a second line before any is left out.
func (b *browser) footer(width int) []string {
	ask, hints := b.prompt(width)
	first := len(hints)
	for first > 1 && cells.Width(label.Hints(b.theme, hints[:first]...)) > width {
		first--
	}
	lines := append(b.status.View(b.theme, width), cells.Cut(ask, width), label.Hints(b.theme, hints[:first]...))
	if first < len(hints) {
		lines = append(lines, widgets.Hints(b.theme, width, hints[first:]...))
	}
	return lines
}

func (b *browser) prompt(width int) (ask string, hints []string) {
	named := "“" + cells.Cut(cells.Line(b.subject.Title), width/2) + "”"
	switch b.step {
	case renaming:
		return b.title.View(b.theme, "Title: ", "", width), []string{openKey.Hint("rename"), eraseAllKey.Hint("clear"), backKey.Hint("cancel")}
	case deleting:
		return b.theme.Warning.Render("Delete " + named + " for good?"), []string{yesKey.Hint("delete"), backKey.Hint("keep")}
	case exporting:
		return "Export " + named + " to this folder", []string{markdownKey.Hint("Markdown"), jsonKey.Hint("JSON"), backKey.Hint("cancel")}
	case forking:
		return b.theme.Muted.Render("The fork keeps what came before this message, and lets you edit it."),
			[]string{openKey.Hint("fork here"), scrollUpKey.Hint("scroll"), backKey.Hint("back")}
	}
	hints = []string{openKey.Hint("open"), forkKey.Hint("fork"), renameKey.Hint("rename"), exportKey.Hint("export"), deleteKey.Hint("delete"), scrollUpKey.Hint("scroll"), backKey.Hint("back")}
	return b.results.query.View(b.theme, "/ ", "Type to search titles and text", width), hints
}
