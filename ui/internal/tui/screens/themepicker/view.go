package themepicker

import (
	"cmp"
	_ "embed"
	"slices"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

const (
	listWidth    = 24
	leastPreview = 30 // a narrower window has only the list
	mostPreview  = 72
)

//go:embed answer.md
var sampleAnswer string

func (p *picker) View(width, height int) []string {
	selected := p.entries.Selected()
	theme := cmp.Or(selected.theme, p.inUse)
	body := p.list(theme, max(1, height-4))
	if room := min(width-listWidth-2, mostPreview); room >= leastPreview {
		beside := preview(selected, theme, room)
		for i := range min(len(body), len(beside)) {
			body[i] = cells.Pad(body[i], listWidth) + theme.Faint.Render("│") + " " + cells.Cut(beside[i], room)
		}
	}
	title := widgets.Title(theme, "Themes") + "  " + about(selected, theme)
	notice := ""
	if p.unsaved != nil {
		notice = widgets.Error(theme, p.unsaved.Error())
	}
	hints := label.Hints(theme, moves.Hint("try"), keepKey.Hint("keep"), backKey.Hint("back"))
	return slices.Concat([]string{title, ""}, body, []string{notice, hints})
}

func about(e entry, theme *themes.Theme) string {
	switch {
	case e.err != nil:
		return theme.Danger.Render("✗ This one has a fault")
	case e.name == config.AutoTheme:
		return theme.Muted.Render("Dark or light, to match the terminal")
	case !e.suits():
		return theme.Warning.Render("! Made for a " + themes.For(theme.Dark) + " background, which this terminal does not seem to have")
	default:
		return theme.Muted.Render(cells.Line(theme.About))
	}
}

// list returns height lines, with a gap before the themes that do not suit.
func (p *picker) list(theme *themes.Theme, height int) []string {
	return p.entries.View(listWidth, height, func(i int, e entry) string {
		name := cells.Cut(cells.Line(e.name), listWidth-5)
		switch {
		case i == p.entries.Index():
			name = theme.Accent.Bold(true).Render("▸ " + name)
		case e.suits():
			name = "  " + name
		default:
			name = "  " + theme.Muted.Render(name)
		}
		if e.name == chosen.name {
			name += theme.Success.Render(" ✓")
		}
		if i > 0 && p.entries.Items()[i-1].suits() && !e.suits() {
			return "\n" + name
		}
		return name
	})
}

// preview is a scrap of conversation with every colour in it.
func preview(e entry, theme *themes.Theme, width int) []string {
	if e.err != nil {
		return cells.Wrap(cells.Line(e.err.Error()), width)
	}
	call := func(mark, tool, subject, outcome string) string {
		return label.Spread("  "+mark+" "+cells.Pad(tool, 11)+theme.Muted.Render(subject), outcome, width)
	}
	lines := []string{
		theme.Accent.Render("›") + " Fix the failing cart test",
		"",
		call(theme.Danger.Render("✗"), "shell", "go test ./cart", theme.Danger.Render("exit 1")),
		call(theme.Success.Render("✓"), "edit_file", "cart/total.go", theme.Added.Render("+1")+" "+theme.Removed.Render("−1")),
		"    " + theme.Removed.Render("- return sum"),
		"    " + theme.Added.Render("+ return sum - discount"),
		"",
	}
	for _, line := range markdown.New(theme).Render(sampleAnswer, width-2) {
		lines = append(lines, "  "+line)
	}
	return append(lines, "",
		"  "+theme.Warning.Render("┃")+" Run this command?",
		"  "+theme.Warning.Render("┃")+" go test ./...",
		"",
		label.Join(theme, label.State(theme, journal.Waiting), theme.Muted.Render("context ")+label.Meter(theme, 2, 5)))
}
