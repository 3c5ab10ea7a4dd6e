package cells_test

import (
	"slices"
	"strings"
	"testing"

	"agent/reins/ui/internal/cells"
)

const (
	red   = "\x1b[31m"
	reset = "\x1b[m"
)

func TestCleanAndReveal(t *testing.T) {
	for _, c := range []struct{ in, clean, reveal string }{
		{"a\tb\n中文 \"é\" \\", "a\tb\n中文 \"é\" \\", "a\tb\n中文 \"é\" \\"},
		{"a\r\nb", "a\nb", "a\\r\nb"},
		{"\x1b[2J\x1b[1;31mred", "red", `\x1b[2J\x1b[1;31mred`},
		{"\x1b]0;日本\atext", "text", `\x1b]0;日本\atext`},
		{"\x1b_caret\x1b\\x", "x", `\x1b_caret\x1b\x`},
		{"\x1b]never closed\nnext", "never closed\nnext", "\\x1b]never closed\nnext"},
		{"\u009b2J", "2J", `\u009b2J`},
		{"\x9b2J\xff", "\ufffd2J\ufffd", `\x9b2J\xff`},
		{"a\u202eb\u2066c", "abc", `a\u202eb\u2066c`},
		{"rm\u00a0-r\u200b\u3164\U000e0041", "rm\u00a0-r\u200b\u3164\U000e0041", `rm\u00a0-r\u200b\u3164\U000e0041`},
		{"a\b\x00\x7f", "a", `a\b\x00\x7f`},
	} {
		if got := cells.Clean(c.in); got != c.clean {
			t.Errorf("Clean(%q) = %q, want %q", c.in, got, c.clean)
		}
		if got := cells.Reveal(c.in); got != c.reveal {
			t.Errorf("Reveal(%q) = %q, want %q", c.in, got, c.reveal)
		}
	}
	if got := cells.Line(" a\r\n\t" + red + "b  "); got != "a b" {
		t.Errorf("Line = %q", got)
	}
}

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		in    string
		width int
		want  []string
	}{
		{"", 5, []string{""}},
		{"one two  three\n\nfour", 7, []string{"one two", "three", "", "four"}},
		{"  one two three", 9, []string{"  one two", "  three"}},
		{"a\tb", 9, []string{"a   b"}},
		{"see abcdefghij", 6, []string{"see", "abcdef", "ghij"}},
		{"中文换行，很好", 8, []string{"中文换", "行，很好"}},
		{"使用Go语言", 5, []string{"使用", "Go语", "言"}},
		{"👩‍👩‍👧👩‍👩‍👧", 3, []string{"👩‍👩‍👧", "👩‍👩‍👧"}},
		{red + "one two" + reset + " six", 3, []string{red + "one" + reset, red + "two" + reset, "six"}},
		{red + "one " + reset + " two", 3, []string{red + "one" + reset, "two"}},
	} {
		if got := cells.Wrap(c.in, c.width); !slices.Equal(got, c.want) {
			t.Errorf("Wrap(%q, %d) = %q, want %q", c.in, c.width, got, c.want)
		}
	}
}

func TestBreakKeepsSpaces(t *testing.T) {
	want := []string{"rm ", "-rf ", " / ", "中文", ""}
	if got := cells.Break("rm -rf\t/ 中文\n", 4); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCutAndPad(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{cells.Cut("hello", 5), "hello"},
		{cells.Cut("hello", 4), "hel…"},
		{cells.Cut("hello", 0), ""},
		{cells.Cut(red+"hello"+reset, 3), red + "he…" + reset},
		{cells.Pad("中文字", 4), "中… "},
		{cells.Pad("a", 3), "a  "},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestStyleDoesNotPileUp(t *testing.T) {
	in := strings.Repeat("\x1b[31mab\x1b[32mcd", 5000)
	if out := strings.Join(cells.Break(in, 4), ""); len(out) > 2*len(in) {
		t.Errorf("%d bytes became %d", len(in), len(out))
	}
}

func BenchmarkMegabyteLine(b *testing.B) {
	for name, unit := range map[string]string{
		"words": "some words ", "solid": "x", "chinese": "中文，", "spaces": " ", "tabs": "a\t", "accents": "\u0301",
		"flags": "🇬", "styled": red + "a", "unclosed": "\x1b]",
	} {
		line := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(line)))
			for b.Loop() {
				cells.Wrap(line, 80)
				cells.Break(cells.Reveal(line), 80)
				cells.Pad(cells.Line(line), 80)
			}
		})
	}
}
