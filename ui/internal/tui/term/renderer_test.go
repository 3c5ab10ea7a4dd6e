package term

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

func TestAnyFrameOverAnotherLeavesJustItself(t *testing.T) {
	const width, height = 8, 4
	choices := []string{"", "a", "a" + Caret + "b", "12345678", "123456789", "你好", "\x1b[1mbold\x1b[m"}
	dice, window := rand.New(rand.NewPCG(1, 1)), vt.NewEmulator(width, height)
	var drawn []string
	for range 2000 {
		lines := make([]string, 1+dice.IntN(height+1))
		var want []string
		for i := range lines {
			lines[i] = choices[dice.IntN(len(choices))]
			want = append(want, ansi.Truncate(ansi.Strip(lines[i]), width, ""))
		}
		f := frame{strings.Join(lines, "\n"), width, height}
		_, _ = window.WriteString(f.over(drawn))
		got, wanted := strings.TrimRight(window.String(), "\n"), strings.Join(want[max(0, len(want)-height):], "\n")
		if got != strings.TrimRight(wanted, "\n") {
			t.Fatalf("%q over %q shows %q", lines, drawn, got)
		}
		drawn = f.lines()
	}
}
