package sessions

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine/host"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/screen"
)

// finish runs a command and all that follow from it, as the console would.
func finish(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case screen.ApplyMsg:
		finish(msg())
	case tea.BatchMsg:
		for _, cmd := range msg {
			finish(cmd)
		}
	}
}

// filled returns a browser of a store with a session for each conversation, the last one first. It does not poll.
func filled(t testing.TB, conversations ...[]string) *browser {
	stored, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for n, texts := range conversations {
		bodies := []journal.Body{journal.Opened{Workspace: "/shop"}, journal.StartedBy(texts[0])}
		for i, text := range texts {
			bodies = append(bodies, []journal.Body{journal.Message{Text: text}, journal.Reply{Text: text}}[i%2])
		}
		var events []journal.Event
		for i, body := range bodies {
			events = append(events, journal.Event{Seq: i + 1, Time: time.Unix(int64(n), 0), Task: fmt.Sprint(n), Body: body})
		}
		if err := stored.Inherit(fmt.Sprint("s", n), events); err != nil {
			t.Fatal(err)
		}
	}
	theme, _ := themes.Catalog{}.Load("dark")
	b := Browse(theme, Host{History: host.History(stored), Worktrees: "/worktrees", Workspace: "/shop"}).Screen.(*browser)
	all, err := b.catalog.read("", len(conversations))
	if err != nil {
		t.Fatal(err)
	}
	b.catalog.merge(all...)
	b.catalog.begun, b.catalog.complete = true, true
	b.results.refresh()
	finish(b.updated(nil))
	return b
}

func typed(text string) tea.KeyMsg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)} }

func TestTitlesMatchAtOnceAndAnOldSearchIsAbandoned(t *testing.T) {
	b := filled(t, []string{"Cart", "A plum."}, []string{"Report", "The cart, a pear."}, []string{"Third", "The carton."})
	first, _ := b.Key(typed("cart"))
	if b.results.rows.Len() != 1 || b.results.selected().Title != "Cart" {
		t.Errorf("before the search: %v", b.results.rows.Items())
	}
	second, _ := b.Key(typed(" pear"))
	finish(second)
	finish(first)
	if view := strings.Join(b.View(80, 24), "\n"); b.results.rows.Len() != 1 || !strings.Contains(view, "1 found") || !strings.Contains(view, "The cart, a pear.") {
		t.Errorf("got\n%s", view)
	}
}

func TestAnyKeysAtAnySizeFillTheWindowExactly(t *testing.T) {
	long := strings.Repeat("购物车 a line\tof \x1b[2J text\n", 400)
	b := filled(t, []string{long, long + "needle", "", "```\nneedle"}, []string{"a"}, []string{"a b", "", "c", "a"})
	keys := []tea.KeyMsg{typed("a"), typed("needle"), typed("(")}
	for _, key := range []tea.KeyType{
		tea.KeyUp, tea.KeyDown, tea.KeyPgDown, tea.KeyEnd, tea.KeyShiftUp, tea.KeyShiftUp, tea.KeyShiftDown, tea.KeyTab,
		tea.KeyCtrlU, tea.KeyCtrlU, tea.KeyCtrlF, tea.KeyCtrlR, tea.KeyCtrlX, tea.KeyCtrlE, tea.KeyEsc, tea.KeyEsc,
	} {
		keys = append(keys, tea.KeyMsg{Type: key})
	}
	dice := rand.New(rand.NewPCG(7, 1))
	for range 150 {
		cmd, _ := b.Key(keys[dice.IntN(len(keys))])
		for range 2 {
			width, height := 22+dice.IntN(180), 8+dice.IntN(40)
			lines := b.View(width, height)
			for _, line := range lines {
				if len(lines) != height || cells.Width(line) > width || strings.ContainsAny(line, "\n\t") || strings.Contains(line, "\x1b[2J") {
					t.Fatalf("at %d×%d, %q in:\n%s", width, height, line, strings.Join(lines, "\n"))
				}
			}
			finish(cmd)
			cmd = nil
		}
	}
}

func Benchmark10000Sessions(b *testing.B) {
	conversations := make([][]string, 10000)
	for n := range conversations {
		conversations[n] = []string{fmt.Sprint("Why does test ", n, " of the cart fail?"), "The **total** ignores the discount."}
	}
	whole := filled(b, conversations...)
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			show := Browse(whole.theme, whole.host)
			show.Load().(screen.ApplyMsg)()
			if view := show.Screen.View(200, 50); !strings.Contains(view[2], "test 9999") {
				b.Fatal(view)
			}
		}
	})
	b.Run("key", func(b *testing.B) {
		for b.Loop() {
			whole.results.query.SetValue("cart 9")
			cmd, _ := whole.Key(typed("9"))
			whole.View(200, 50)
			b.StopTimer()
			whole.results.stop()
			finish(cmd)
			b.StartTimer()
		}
	})
}
