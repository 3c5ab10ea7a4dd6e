package stats_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"agent/reins/engine/host"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/stats"
)

func TestAnyKeysInAnyWindowDrawAScreenThatFits(t *testing.T) {
	stored, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for i, back := range []int{-3, 0, 5, 400} { // a clock may have run ahead
		name := strings.Repeat("模型\x1b]0;\n", i*30)
		var events []journal.Event
		for _, body := range []journal.Body{
			journal.Prefix{Model: name}, journal.Moved{To: journal.Planning},
			journal.Reply{Calls: []journal.Call{{ID: "c", Name: name}}, Usage: journal.Usage{Prompt: 1 << 30, Completion: i, Writing: time.Hour, Cost: 1e30}},
			journal.Result{Outcome: journal.OK},
		} {
			events = append(events, journal.Event{Seq: len(events) + 1, Time: time.Now().AddDate(0, 0, -back), Round: 1, Call: "c", Body: body})
		}
		if err := stored.Append(journal.Summary{Session: fmt.Sprint(i)}, events); err != nil {
			t.Fatal(err)
		}
	}
	m, dice, charted := stats.New(&themes.Theme{}, stats.Host{History: host.History(stored), Workspace: "/shop", Now: time.Now}), rand.New(rand.NewPCG(8, 1)), 0
	presses := []tea.KeyMsg{
		{Type: tea.KeyTab}, {Type: tea.KeyEnd}, {Type: tea.KeyHome}, {Type: tea.KeyUp},
		{Type: tea.KeyRunes, Runes: []rune("p")}, {Type: tea.KeyRunes, Runes: []rune("m")},
	}
	for range 200 {
		if load, _ := m.Key(presses[dice.IntN(len(presses))]); load != nil {
			load().(screen.ApplyMsg)()
		}
		width, height := 22+dice.IntN(200), 8+dice.IntN(50)
		lines := m.View(width, height)
		text := strings.Join(lines, "\n")
		if strings.Count(text, "\n") != height-1 || strings.Contains(text, "\x1b]") || strings.Contains(text, "NaN") || !strings.Contains(lines[height-1], "esc back") {
			t.Fatalf("%d×%d:\n%q", width, height, text)
		}
		for _, line := range lines {
			if cells.Width(line) > width {
				t.Fatalf("wider than %d: %s", width, line)
			}
		}
		charted += strings.Count(text, "Tasks done")
	}
	if charted == 0 {
		t.Error("no chart was ever drawn")
	}
}
