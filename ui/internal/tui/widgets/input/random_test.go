package input_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"agent/reins/ui/internal/tui/term"
)

// TestRandomEditing holds the box to the simplest editor there is: a list of units and an index.
func TestRandomEditing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	units := []string{"a", "b", "c", " ", " ", "字", "\u3000", "e\u0301", "👩\u200d💻", "\n", "held\t"}
	for range 60 {
		width := 5 + random.IntN(30)
		b := newBox(t, width)
		var want []string
		at := 0
		for range 100 {
			switch random.IntN(10) {
			case 0, 1:
				b.press(tea.KeyLeft)
				at = max(at-1, 0)
			case 2:
				b.press(tea.KeyRight)
				at = min(at+1, len(want))
			case 3:
				b.press(tea.KeyBackspace)
				want, at = slices.Delete(want, max(at-1, 0), at), max(at-1, 0)
			case 4:
				b.press(tea.KeyDelete)
				want = slices.Delete(want, at, min(at+1, len(want)))
			default:
				unit := units[random.IntN(len(units))]
				b.paste(unit)
				want, at = slices.Insert(want, at, unit), at+1
			}
			b.holds(strings.Join(want, ""))
			b.fits(width)
		}
	}
}

func TestAnyKeyLeavesAViewThatFits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	texts := []string{"b", "f", "d", "<", "word ", "汉字", "\u0301", "\u0600", "\u200d", "\n", "\t", "\x1b[2J", "\u00a0"}
	for range 30 {
		width := 5 + random.IntN(30)
		b := newBox(t, width)
		b.Remember("an earlier\tmessage")
		for range 200 {
			key := tea.KeyMsg{Type: tea.KeyType(random.IntN(65) - 33), Alt: random.IntN(4) == 0}
			if key.Type == tea.KeyRunes || random.IntN(2) == 0 {
				key.Type, key.Runes, key.Paste = tea.KeyRunes, []rune(texts[random.IntN(len(texts))]), random.IntN(2) == 0
			}
			b.Update(key)
			b.fits(width)
		}
	}
}

// fits checks that the view has one caret, on the screen, no line too wide, and no escape sequence.
func (b box) fits(width int) {
	b.t.Helper()
	lines := b.View(true)
	view := strings.Join(lines, "\n")
	ok := len(lines) <= 8 && strings.Count(view, term.Caret) == 1
	for _, line := range lines {
		before, after, hasCaret := strings.Cut(line, term.Caret)
		ok = ok && ansi.StringWidth(line) <= width && !strings.ContainsAny(before+after, "\x1b\t\n")
		ok = ok && (!hasCaret || ansi.StringWidth(before) < width)
	}
	if !ok {
		b.t.Fatalf("at width %d, %q shows as %q", width, b.Value(), lines)
	}
}
