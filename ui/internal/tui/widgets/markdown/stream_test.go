package markdown

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/muesli/termenv"

	"agent/reins/ui/internal/cells"
)

// check holds for any text: the lines fit and are tidy and safe, no word is lost, and the cache changes nothing.
func check(t *testing.T, text string, width, stride int) {
	t.Helper()
	r := newRenderer(t, "dark", termenv.ANSI256)
	lines := r.Render(text, width)
	for i, line := range lines {
		plain := cells.Clean(line)
		if cells.Width(line) > width || strings.ContainsAny(line, "\n\t\r\a") || plain == "" && (i == 0 || i == len(lines)-1) {
			t.Fatalf("%q at width %d: line %d is %q", text, width, i, line)
		}
	}
	shown := cells.Clean(strings.Join(lines, ""))
	for _, mark := range "xy19中&é" {
		if want := strings.Count(cells.Clean(text), string(mark)); strings.Count(shown, string(mark)) < want {
			t.Fatalf("%q at width %d lost a %c: %q", text, width, mark, lines)
		}
	}
	streamed := New(r.theme)
	for end := 0; end < len(text); end += stride {
		streamed.Render(text[:end], width)
	}
	if got := streamed.Render(text, width); !slices.Equal(got, lines) {
		t.Fatalf("%q at width %d streams to %q, want %q", text, width, got, lines)
	}
}

func TestRandomReplies(t *testing.T) {
	parts := []string{
		"x", "yy", "19", "中文", "é", " ", " ", "\n", "\n", "\n\n", "\t", "    ", "*", "**", "`", "\n```", "\n```go\n", "\n- ", "\n1. ",
		"\n> ", "\n# ", "|", "\n|-|:-:|\n", "\n| x | y |\n|-|-|\n", "[", "](", ")", "<x>", "&#27;", "\\", "\x1b[2J", "\r", "!",
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 400 {
		var text strings.Builder
		for range random.IntN(40) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		check(t, text.String(), 2+random.IntN(40), 1+random.IntN(20))
	}
}

func FuzzRender(f *testing.F) {
	f.Add("# x\n- **y** `1` [x](y)\n> 中\n```go\nx\n```\nx|y\n-|-\n1|9", uint8(20))
	f.Fuzz(func(t *testing.T, text string, width uint8) { check(t, text, 2+int(width%60), 1+len(text)/4) })
}

// long returns replies of about size bytes, each of one shape, with no part the same as another.
func long(size int) map[string]string {
	grow := func(start, unit string) string {
		text := []byte(start)
		for i := 0; len(text) < size; i++ {
			text = fmt.Appendf(text, unit, i)
		}
		return string(text)
	}
	return map[string]string{
		"prose":     grow("", "## Step %d\n\nSome **bold** words and `code` in a line.\n\n- an item\n\n"),
		"paragraph": grow("", "Some **bold** words and `x%d` in a line. "),
		"Chinese":   grow("", "中文没有空格%d"),
		"code":      grow("```go\n", "\tx := f(%d) // y\n"),
		"minified":  grow("```json\n", `{"x":%d},`),
		"table":     grow("| x | y |\n|-|-|\n", "| %d | some `code` |\n"),
	}
}

func TestLongBlocks(t *testing.T) {
	for name, text := range long(3 * pieceSize) {
		t.Run(name, func(t *testing.T) { check(t, text, 50, 997) })
	}
}

func TestLongParagraphHasNoSeams(t *testing.T) {
	text := strings.TrimSpace(strings.Repeat("Plain words, and more. ", pieceSize/4))
	if got := newRenderer(t, "dark", termenv.Ascii).Render(text, 50); !slices.Equal(got, cells.Wrap(text, 50)) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheEndIsPaintedAgain(t *testing.T) {
	for name, text := range long(20 * pieceSize) {
		r := newRenderer(t, "dark", termenv.TrueColor)
		r.Render(text, 80)
		before := len(r.cache.young)
		r.Render(text+"more", 80)
		if painted := len(r.cache.young) - before; painted > 6 || before < 20 {
			t.Errorf("%s: painted %d parts, then %d more", name, before, painted)
		}
	}
}

func TestCacheForgetsOnlyWhatIsNotUsed(t *testing.T) {
	var c cache
	renders := 0
	get := func(width int) {
		c.get(key{width: width}, func() []string {
			renders++
			return []string{strings.Repeat("x", generationSize/4)}
		})
	}
	for width := 1; width <= 30; width++ {
		get(0)
		get(width)
	}
	if held := len(c.young) + len(c.old); renders != 31 || held > 10 {
		t.Errorf("%d renders, and %d held", renders, held)
	}
}

// BenchmarkNextWord is the cost of one frame, 100 KB into a reply.
func BenchmarkNextWord(b *testing.B) {
	for name, text := range long(100 << 10) {
		b.Run(name, func(b *testing.B) {
			r := newRenderer(b, "dark", termenv.TrueColor)
			r.Render(text, 80)
			for i := 0; b.Loop(); i++ {
				r.Render(fmt.Sprint(text, i), 80)
			}
		})
	}
}

// BenchmarkWhole is the cost of 100 KB that has not been seen, as when a session is reopened.
func BenchmarkWhole(b *testing.B) {
	for name, text := range long(100 << 10) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				newRenderer(b, "dark", termenv.TrueColor).Render(text, 80)
			}
		})
	}
}
