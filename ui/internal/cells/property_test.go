package cells_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"agent/reins/ui/internal/cells"
)

func checkSafe(t *testing.T, raw string) {
	t.Helper()
	unsafe := func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
	}
	for _, out := range []string{cells.Clean(raw), cells.Line(raw), cells.Reveal(raw)} {
		if !utf8.ValidString(out) || strings.ContainsFunc(out, unsafe) {
			t.Fatalf("%q came out as %q", raw, out)
		}
	}
	if len(cells.Reveal(raw)) < len(raw) {
		t.Fatalf("Reveal(%q) dropped something", raw)
	}
}

func checkLayout(t *testing.T, text string, width int) {
	t.Helper()
	without := func(s string, drop ...string) string {
		for _, d := range drop {
			s = strings.ReplaceAll(s, d, "")
		}
		return s
	}
	for name, lines := range map[string][]string{"Wrap": cells.Wrap(text, width), "Break": cells.Break(text, width)} {
		for _, line := range lines {
			if ansi.StringWidth(line) > width {
				t.Fatalf("%s(%q, %d) has the line %q", name, text, width, line)
			}
			if strings.LastIndex(line, red) > strings.LastIndex(line, reset) {
				t.Fatalf("%s(%q, %d) leaves %q coloured", name, text, width, line)
			}
		}
		drop := []string{"\n", red, reset}
		if name == "Wrap" || strings.Contains(text, "\t") {
			drop = append(drop, " ", "\t")
		}
		if got, want := without(strings.Join(lines, ""), drop...), without(text, drop...); got != want {
			t.Fatalf("%s(%q, %d) = %q", name, text, width, lines)
		}
	}
	line, _, _ := strings.Cut(text, "\n")
	if got := cells.Cut(line, width); cells.Width(got) > width {
		t.Fatalf("Cut(%q, %d) = %q", line, width, got)
	}
	if got := cells.Pad(line, width); cells.Width(got) != width {
		t.Fatalf("Pad(%q, %d) = %q", line, width, got)
	}
}

func TestRandomText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	mix := func(parts ...string) string {
		var s strings.Builder
		for range random.IntN(40) {
			s.WriteString(parts[random.IntN(len(parts))])
		}
		return s.String()
	}
	for range 2000 {
		checkSafe(t, mix("\x1b", "[", "]", "2J", "\a", "\\", "\r", "\n", "\xc2", "\x9b", "\xe2\x80", "\xae", "x", "中"))
		checkLayout(t, mix("a", "word", " ", "   ", "\t", "\n", "中", "。", "（", "e\u0301", "👩‍👩‍👧", "🇬🇧", red, reset), 2+random.IntN(20))
	}
}

func FuzzText(f *testing.F) {
	f.Add("  one 中文，two\tthree\x1b[31m\x9b\u202e", uint8(7))
	f.Add("\u0600", uint8(9))
	f.Fuzz(func(t *testing.T, raw string, width uint8) {
		checkSafe(t, raw)
		checkLayout(t, cells.Clean(raw), 2+int(width%40))
		checkLayout(t, cells.Reveal(raw), 2+int(width%40))
	})
}
