package diffview

import (
	"fmt"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
)

var patch = []File{{Path: "cart.go", Added: 2, Removed: 2, Diff: `index 1..2 100644
--- a/cart.go
+++ b/cart.go
@@ -9,2 +9,2 @@ func total() {
 	sum := 0
--- sum
+++ sum // a long line that wraps
@@ -40 +40 @@
-}
\ No newline at end of file
+}` + "\u202e"}, {Path: "a b.sh", Diff: "old mode 100644\nnew mode 100755\n"}}

func dark(t testing.TB) *themes.Theme {
	lipgloss.SetColorProfile(termenv.TrueColor)
	theme, err := themes.Catalog{}.Load("dark")
	if err != nil {
		t.Fatal(err)
	}
	return theme
}

func TestAPatchIsNumberedAndHidesNothing(t *testing.T) {
	const want = `Review        2 files  +2 −2

cart.go  +2 −2
 9       sum := 0
10 - -- sum
10 + ++ sum // a long line
   + that wraps
   ⋮ 
40 - }
   · No newline at end of
   · file
40 + }\u202e

a b.sh
 · old mode 100644
 · new mode 100755

esc back`
	got := cells.Clean(strings.Join(New(dark(t), "Review", patch).View(28, 18), "\n"))
	if strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(want), " ") || strings.Count(got, "\n") != 17 {
		t.Errorf("got:\n%s", got)
	}
}

func long(lines int) string {
	diff := []byte("@@ -0,0 +1 @@\n")
	for n := range lines {
		diff = fmt.Appendf(diff, "+\tx := f(%d) // y\n", n)
	}
	return string(diff)
}

func TestKeysMoveByFileAndOnlyYesAgrees(t *testing.T) {
	m := New(dark(t), "", []File{{Path: "a.go", Diff: long(250)}, {Path: "b.go", Diff: long(250)}})
	m.Question, m.Yes = "Go on?", tea.Quit
	for _, step := range []struct {
		key  tea.KeyType
		want string
	}{{tea.KeyHome, "a.go"}, {tea.KeyTab, "b.go"}, {tea.KeyDown, "  1 +"}, {tea.KeyShiftTab, "b.go"}, {tea.KeyEnd, "246 +"}} {
		m.Key(tea.KeyMsg{Type: step.key})
		if top := cells.Clean(m.View(40, 10)[2]); !strings.HasPrefix(top, step.want) {
			t.Errorf("after %s the top is %q", step.key, top)
		}
	}
	if cmd, closed := m.Key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("y"), Paste: true}); cmd != nil || closed {
		t.Error("a paste answered")
	}
	if cmd, closed := m.Key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("y")}); cmd == nil || !closed {
		t.Error("y did not answer")
	}
}

// FuzzPage holds that colouring never changes the layout, which was worked out without it.
func FuzzPage(f *testing.F) {
	f.Add(patch[0].Diff, uint8(12))
	f.Add("@@ -1 +1 @@\n+s := \"\u0301中\"\u0301\t/* a\n+\tb */ \x1b[2J\r\n", uint8(0))
	theme := dark(f)
	f.Fuzz(func(t *testing.T, diff string, extra uint8) {
		page := NewPage(theme, 20+int(extra))
		page.AddDiff("a.go", diff)
		rows := page.Rows(0, page.Len()+1)
		if len(rows) != page.Len() {
			t.Fatalf("%d rows, with room for %d", len(rows), page.Len())
		}
		for _, row := range rows {
			if cells.Width(row) > page.width {
				t.Errorf("%q is too wide", row)
			}
		}
	})
}

func BenchmarkOpenALongDiff(b *testing.B) {
	theme, files := dark(b), []File{{Path: "a.go", Diff: long(50_000)}}
	for b.Loop() {
		New(theme, "", files).View(120, 40)
	}
}

func BenchmarkColourAWholeLongDiff(b *testing.B) {
	theme, diff := dark(b), long(5000)
	for b.Loop() {
		page := NewPage(theme, 120)
		page.AddDiff("a.go", diff)
		page.Rows(0, page.Len())
	}
}

func BenchmarkOpenTenThousandFiles(b *testing.B) {
	theme, files := dark(b), make([]File, 10_000)
	for i := range files {
		files[i] = File{Path: fmt.Sprintf("pages/%d.go", i), Diff: long(5), Added: 5}
	}
	for b.Loop() {
		New(theme, "", files).View(120, 40)
	}
}
