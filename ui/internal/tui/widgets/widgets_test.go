package widgets_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"agent/reins/themes"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/tui/widgets"
)

var (
	theme = &themes.Theme{}
	moves = keys.Moves{Up: keys.New("test.up", "", "up"), Down: keys.New("test.down", "", "down"), End: keys.New("test.end", "", "end")}
)

func TestAListKeepsItsSelectionInViewAndDrawsLittleElse(t *testing.T) {
	var list widgets.List[int]
	list.Set(make([]int, 10_000))
	for _, key := range []tea.KeyType{tea.KeyUp, tea.KeyDown, tea.KeyDown, tea.KeyDown, tea.KeyEnd, tea.KeyDown, tea.KeyUp, tea.KeyUp, tea.KeyUp} {
		list.Move(moves, tea.KeyMsg{Type: key})
		drawn := 0
		lines := list.View(20, 5, func(i, _ int) string {
			drawn++
			return fmt.Sprintf("<%d\n%[1]d>", i)
		})
		view, at := strings.Join(lines, ""), list.Index()
		if len(lines) != 5 || drawn > 5 || !strings.Contains(view, fmt.Sprint("<", at)) || !strings.Contains(view, fmt.Sprint(at, ">")) {
			t.Errorf("at %d, %d items were drawn as %q", at, drawn, lines)
		}
	}
}

func TestHintsAreWholeAndAsManyAsFit(t *testing.T) {
	hints := []string{"y yes", "ctrl+x remove", "esc back"}
	for width := range 40 {
		fitting := hints
		for len(label.Hints(theme, fitting...)) > width {
			fitting = fitting[:len(fitting)-1]
		}
		if got, want := widgets.Hints(theme, width, hints...), label.Hints(theme, fitting...); got != want {
			t.Errorf("at width %d: %q, want %q", width, got, want)
		}
	}
}

func TestAFieldTakesLettersAsTextAndCleansAPaste(t *testing.T) {
	field := widgets.NewField(10)
	for _, key := range []tea.KeyMsg{
		{Type: tea.KeyRunes, Runes: []rune("left")}, {Type: tea.KeyLeft}, {Type: tea.KeyRunes, Paste: true, Runes: []rune("\x1b[2Ja\rbcdefg")},
	} {
		field.Update(key)
	}
	if got, want := field.View(theme, "> ", "", 40), "> lefa bcde"+term.Caret+"t"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATableAlignsAndCutsItsCells(t *testing.T) {
	got := widgets.Table([]widgets.Column{
		{Title: "DAY", Cells: []string{"2026-01-31", "一二三四五六"}, Width: 10},
		{Title: "N", Cells: []string{"1", "200"}, Width: 3, Align: lipgloss.Right},
	})
	if want := []string{"DAY           N", "2026-01-31    1", "一二三四…   200"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
