package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/progress"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/term"
)

const (
	margin   = "  "
	maxWidth = 96
	spinner  = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
)

// View cleans every string of the page, since any of them may hold a server's words.
func (w *wizard) View() string {
	if w.page.title == "" {
		return ""
	}
	width, height := min(w.width-2*len(margin), maxWidth), max(w.height-2, 1) // less the hints and the gap above them
	listed := w.listed()
	input := w.input(width)

	// In a small window the words give way to what can be done.
	words := w.words(width)
	words = words[:min(len(words), max(1, height-len(input)-min(len(listed)+2, height/3)))]
	lines := slices.Concat(words, input)
	if len(listed) > 0 {
		lines = append(lines, "")
		lines = append(lines, w.list(listed, width, max(1, height-len(lines)))...)
	}
	lines = append(lines, make([]string, max(0, height+1-len(lines)))...)
	lines = append(lines, w.hints())
	for i, line := range lines {
		lines[i] = margin + cells.Cut(line, width)
	}
	return strings.Join(lines, "\n")
}

func (w *wizard) words(width int) []string {
	title := lipgloss.NewStyle().Bold(true).Render(cells.Line(w.page.title))
	if frames := []rune(spinner); w.page.busy {
		title += " " + w.theme.Accent.Render(string(frames[w.ticks%len(frames)]))
	}
	var lines []string
	if w.height >= 20 {
		lines = []string{"", w.theme.Accent.Bold(true).Render("reins") + w.theme.Muted.Render("  setup"), ""}
	}
	lines = append(lines, cells.Wrap(title, width)...)
	if w.page.text != "" {
		lines = append(lines, cells.Wrap("\n"+cells.Clean(w.page.text), width)...)
	}
	if w.page.trouble != nil {
		for _, line := range cells.Wrap("\n"+cells.Clean(w.page.trouble.Error()), width) {
			lines = append(lines, w.theme.Danger.Render(line))
		}
	}
	return lines
}

// input is the progress bar or the line being typed, if the page has one.
func (w *wizard) input(width int) []string {
	if w.page.bar != nil {
		return Bar(w.theme, w.page.bar(), width)
	}
	if !w.page.filter && w.page.enter == nil {
		return nil
	}
	const prompt = "› "
	line := ansi.TruncateLeft(w.typed, cells.Width(prompt+w.typed)+3-width, "…") + term.Caret
	if w.page.filter && w.typed == "" {
		line += w.theme.Muted.Render("type to filter")
	}
	return []string{"", w.theme.Accent.Render(prompt) + line}
}

// Bar draws a download: a blank line, the bar, and its figures.
func Bar(theme *themes.Theme, p engine.PullProgress, width int) []string {
	done, status := 0.0, cells.Line(p.Status)
	if p.Total > 0 {
		done = min(float64(p.Done)/float64(p.Total), 1)
		if done < 1 {
			status = fmt.Sprintf("%d%% · %s of %s", int(done*100), size(p.Done), size(p.Total))
		}
	}
	bar := progress.New(progress.WithWidth(width), progress.WithoutPercentage(), progress.WithColorProfile(termenv.Ascii),
		progress.WithFillCharacters('━', '─')).ViewAs(done)
	full := strings.TrimRight(bar, "─")
	return []string{"", theme.Accent.Render(full) + theme.Faint.Render(bar[len(full):]), theme.Muted.Render(status)}
}

// list keeps the cursor in view, and the other ways on too if there is room.
func (w *wizard) list(listed []choice, width, height int) []string {
	column := 0
	for _, c := range listed {
		column = max(column, min(cells.Width(cells.Line(c.label)), width-2))
	}
	rows := func(from, to int) (lines []string) {
		for i := from; i < to; i++ {
			lines = append(lines, w.row(listed[i], i == w.cursor, column))
		}
		return lines
	}
	count, room := len(listed)-len(w.page.ways), height-len(w.page.ways)-1
	if room < min(count, 3) || len(w.page.choices) == 0 {
		return rows(w.scroll(len(listed), height))
	}
	from, to := w.scroll(count, room)
	gap := ""
	switch {
	case count == 0:
		gap = "  nothing matches"
	case count > room:
		gap = fmt.Sprintf("  %d–%d of %d", from+1, to, count)
	}
	return slices.Concat(rows(from, to), []string{w.theme.Muted.Render(gap)}, rows(count, len(listed)))
}

// scroll returns which of count rows to show, moving no further than it must.
func (w *wizard) scroll(count, room int) (from, to int) {
	if w.cursor < count {
		w.top = max(min(w.top, w.cursor), w.cursor-room+1)
	}
	w.top = max(0, min(w.top, count-room))
	return w.top, min(count, w.top+room)
}

func (w *wizard) row(c choice, current bool, column int) string {
	label := cells.Pad(cells.Line(c.label), column)
	if current {
		label = w.theme.Accent.Render("▸ " + label)
	} else {
		label = "  " + label
	}
	return label + "   " + w.theme.Muted.Render(strings.ReplaceAll(cells.Clean(c.note), "\n", " "))
}

// hints names a key only while it would work.
func (w *wizard) hints() string {
	var hints []string
	hint := func(when bool, key, does string) {
		if when {
			hints = append(hints, key+" "+w.theme.Muted.Render(does))
		}
	}
	_, choosable := w.choosable()
	hint(true, "ctrl+c", "quit")
	hint(w.page.back != nil && w.page.busy, "esc", "cancel")
	hint(w.page.back != nil && !w.page.busy, "esc", "back")
	hint(len(w.page.ways) > 0, "↑↓", "move")
	hint(choosable, "enter", "choose")
	hint(w.page.enter != nil, "enter", "use it")
	hint(w.page.yes != nil && w.quiet, "y", "yes, run it")
	hint(w.page.yes != nil && w.quiet, "n", "no")
	return strings.Join(hints, "   ")
}
