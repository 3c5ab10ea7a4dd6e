package chat

import (
	"fmt"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store/journal"
	"agent/reins/themes"
)

const section = "## Step %[1]d\n\nThe cart holds **each price** before the `total%[1]d` is sent, and checks the stock after every order.\n\n" +
	"- one item\n- another\n\n```go\nfunc f%[1]d() {\n\ttotal := price(%[1]d, \"basket\") // rounds\n}\n```\n\n购物车的总价已经保存。\n\n"

// opener returns a function that opens a chat on so many messages, and draws it.
func opener(b testing.TB, messages int) func() *Model {
	lipgloss.SetColorProfile(termenv.TrueColor)
	theme, err := themes.Catalog{}.Load("dark")
	if err != nil {
		b.Fatal(err)
	}
	e, err := host.New(engine.Config{
		DataDir: b.TempDir(), Approve: engine.ApproveRead, ToolTimeout: time.Second,
		Budget: journal.Budget{Rounds: 1, Tokens: 1, Calls: 1, Time: time.Second},
	})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = e.Close() })
	session, err := e.NewSession(b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	var past engine.Update
	for n := range messages / 2 {
		past.Events = append(past.Events, journal.Event{Body: journal.Message{Text: fmt.Sprint("Describe shop ", n)}},
			journal.Event{Body: journal.Reply{Text: fmt.Sprintf(section, n)}})
	}
	return func() *Model {
		m := New(b.Context(), theme, session, nil)
		m.apply(past)
		m.View(120, 40)
		return m
	}
}

func BenchmarkOpenTenThousandMessages(b *testing.B) {
	open := opener(b, 10_000)
	for b.Loop() {
		open()
	}
}

// BenchmarkDrawAllOfTenThousandMessages is what opening would cost with a viewport that needs every line.
func BenchmarkDrawAllOfTenThousandMessages(b *testing.B) {
	open := opener(b, 10_000)
	for b.Loop() {
		m := open()
		for i := range m.conversation.blocks {
			m.viewport.lines(i)
		}
	}
}

func BenchmarkAKeyAmongTenThousandMessages(b *testing.B) {
	for name, before := range map[string]tea.KeyType{"typing": tea.KeyEnd, "searching": tea.KeyCtrlF} {
		b.Run(name, func(b *testing.B) {
			m := opener(b, 10_000)()
			m.Key(tea.KeyMsg{Type: before})
			strokes := []tea.KeyMsg{{Type: tea.KeyRunes, Runes: []rune("t")}, {Type: tea.KeyRunes, Runes: []rune("o")}, {Type: tea.KeyCtrlU}}
			for i := 0; b.Loop(); i++ {
				m.Key(strokes[i%len(strokes)])
				m.View(120, 40)
			}
		})
	}
}

// BenchmarkStreamTwentyKilobytes draws the reply in 150 frames, as if it came over five seconds.
func BenchmarkStreamTwentyKilobytes(b *testing.B) {
	const frames = 150
	open, reply := opener(b, 2), ""
	for n := 0; len(reply) < 20_000; n++ {
		reply += fmt.Sprintf(section, n)
	}
	for b.Loop() {
		m := open()
		for frame := range frames {
			m.apply(engine.Update{Task: journal.Summary{State: journal.Planning}, Draft: engine.Draft{Text: reply[:len(reply)*(frame+1)/frames]}})
			m.View(120, 40)
		}
	}
}
