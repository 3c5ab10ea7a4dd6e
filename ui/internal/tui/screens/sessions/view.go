package sessions

import (
	"fmt"
	"slices"
	"strings"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/term"
)

// The least room in which the preview goes beside the list, or under it.
const (
	wide = 110
	tall = 14
)

// View returns height lines.
func (b *browser) View(width, height int) []string {
	b.drawn = true
	head, foot := []string{b.heading(width), ""}, b.footer(width)
	lines := slices.Concat(head, b.body(width, max(1, height-len(head)-len(foot))), foot)
	return lines[max(0, len(lines)-height):]
}

func (b *browser) heading(width int) string {
	title, muted := b.theme.Accent.Bold(true).Render, b.theme.Muted.Render
	if b.step == forking {
		return label.Spread(title("Fork")+"  "+cells.Line(b.subject.Title), muted(label.Plural(len(b.messages), "message")), width)
	}
	scope, other := label.End(label.Folder(b.host.Workspace), width/3), "all folders"
	if b.everywhere {
		scope, other = "all folders", "this folder"
	}
	count := fmt.Sprint(len(b.rows))
	switch {
	case b.search.running:
		count += " so far…"
	case len(b.search.words) > 0:
		count += " found"
	case !b.whole:
		count = ""
	default:
		count = label.Plural(len(b.rows), "session")
	}
	return label.Spread(title("Sessions")+"  "+scope+"   "+label.Hints(b.theme, scopeKey.Hint(other)), muted(count), width)
}

func (b *browser) body(width, height int) []string {
	switch {
	case len(b.rows) == 0 && b.step != forking:
		return fit(cells.Wrap(indent+b.theme.Muted.Render(b.whyEmpty()), width), height)
	case width >= wide:
		left := min(width*45/100, 80)
		lines, rule := b.listed(left, height), b.theme.Faint.Render("  │  ")
		for i, line := range b.beside(width-left-cells.Width(rule), height) {
			lines[i] = cells.Pad(lines[i], left) + rule + line
		}
		return lines
	case height >= tall:
		top := b.listed(width, min(height/2, max(3, b.listLength())))
		return slices.Concat(top, []string{"", b.rule(width)}, b.preview.view(b.aim(), width, height-len(top)-2))
	default:
		return b.listed(width, height)
	}
}

func (b *browser) whyEmpty() string {
	switch {
	case !b.begun || b.search.running:
		return ""
	case len(b.search.words) > 0 && b.everywhere:
		return "No session matches."
	case len(b.search.words) > 0:
		return "No session in this folder matches."
	case b.everywhere:
		return "No sessions yet."
	default:
		return "No sessions in this folder yet."
	}
}

// beside is the preview, under its own heading.
func (b *browser) beside(width, height int) []string {
	head := []string{cells.Cut(bold.Render(cells.Line(b.shown().Title)), width), cells.Cut(b.theme.Muted.Render(b.about(width)), width), ""}
	return fit(append(head, b.preview.view(b.aim(), width, height-len(head))...), height)
}

// rule parts the list from the preview under it.
func (b *browser) rule(width int) string {
	about := cells.Cut(b.about(width-6), width-6)
	return b.theme.Faint.Render("── ") + b.theme.Muted.Render(about) + b.theme.Faint.Render(" "+strings.Repeat("─", max(0, width-4-cells.Width(about))))
}

func (b *browser) about(width int) string {
	session := b.shown()
	place := label.Folder(session.Workspace)
	if b.host.Worktrees.Holds(session.Workspace) {
		place = b.host.Worktrees.Name(session.Workspace)
	}
	facts := slices.DeleteFunc([]string{label.End(place, width/2), session.Model, session.Session}, func(fact string) bool { return fact == "" })
	return cells.Line(strings.Join(facts, " · "))
}

func (b *browser) aim() aim {
	if b.step == forking {
		return aim{session: b.subject.Session, seq: b.chosen().Seq}
	}
	return aim{b.selected().Session, b.selected().hit.Seq, b.search.pattern}
}

// footer starts with the latest news, or else a blank line.
func (b *browser) footer(width int) []string {
	news := cells.Line(b.status)
	if b.failed {
		news = b.theme.Danger.Render("✗ " + news)
	}
	ask, hints := b.prompt(width)
	return slices.Concat(cells.Wrap(news, width), []string{cells.Cut(ask, width)}, b.hints(width, hints))
}

func (b *browser) prompt(width int) (ask string, hints []string) {
	named := "“" + cells.Cut(cells.Line(b.subject.Title), width/2) + "”"
	switch b.step {
	case renaming:
		return b.field("Title: ", b.title, "", width), []string{openKey.Hint("rename"), eraseAllKey.Hint("clear"), backKey.Hint("cancel")}
	case deleting:
		return b.theme.Warning.Render("Delete " + named + " for good?"), []string{yesKey.Hint("delete"), backKey.Hint("keep")}
	case exporting:
		return "Export " + named + " to this folder", []string{markdownKey.Hint("Markdown"), jsonKey.Hint("JSON"), backKey.Hint("cancel")}
	case forking:
		return b.theme.Muted.Render("The fork keeps what came before this message, and lets you edit it."),
			[]string{openKey.Hint("fork here"), scrollUpKey.Hint("scroll"), backKey.Hint("back")}
	}
	hints = []string{openKey.Hint("open"), forkKey.Hint("fork"), renameKey.Hint("rename"), exportKey.Hint("export"), deleteKey.Hint("delete"), scrollUpKey.Hint("scroll"), backKey.Hint("back")}
	return b.field("/ ", b.search.query, "Type to search titles and text", width), hints
}

func (b *browser) field(lead, text, placeholder string, width int) string {
	if text == "" {
		return b.theme.Accent.Render(lead) + term.Caret + b.theme.Muted.Render(placeholder)
	}
	return b.theme.Accent.Render(lead) + label.End(text, width-len(lead)-1) + term.Caret
}

// hints takes a second line before it leaves any out.
func (b *browser) hints(width int, hints []string) []string {
	first := len(hints)
	for first > 1 && cells.Width(label.Hints(b.theme, hints[:first]...)) > width {
		first--
	}
	lines := []string{label.Hints(b.theme, hints[:first]...)}
	if first < len(hints) {
		lines = append(lines, cells.Cut(label.Hints(b.theme, hints[first:]...), width))
	}
	return lines
}
