package chat

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
)

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomUpdate(random *rand.Rand, id string) engine.Update {
	var text strings.Builder
	for range random.IntN(30) {
		text.WriteString(oneOf(random, "a", "A b ", "购物车", "\n", "\n\n", "\t", "**", "`", "\n```go\n", "\x1b]0;x\a", "İ", "\xff"))
	}
	said, action := text.String(), journal.Action{Tool: "shell", Subject: text.String(), Command: random.IntN(2) == 0}
	bodies := oneOf(random, nil, []journal.Body{journal.Message{Text: said}}, []journal.Body{journal.Reply{Reasoning: said, Text: said}},
		[]journal.Body{
			journal.Reply{Calls: []journal.Call{{ID: id}}},
			journal.Intent{Action: action, Diff: oneOf(random, "", "@@ -1 +1 @@\n+"+said)},
			journal.Result{Outcome: oneOf(random, journal.OK, journal.Errored), Output: said, Plan: oneOf(random, nil, []journal.PlanItem{{Text: said}})},
		}[:1+random.IntN(3)])
	update := engine.Update{
		Task: journal.Summary{State: oneOf(random, journal.Planning, journal.Executing, journal.Completed)}, Output: said,
		Draft: engine.Draft{Reasoning: oneOf(random, "", said), Text: oneOf(random, "", said)},
	}
	for _, body := range bodies {
		update.Events = append(update.Events, journal.Event{Call: id, Body: body})
	}
	return update
}

func TestAnyNewsAndAnyKeysGiveAViewThatFits(t *testing.T) {
	open, random := opener(t, 0), rand.New(rand.NewPCG(1, 2))
	for range 30 {
		m, width, height := open(), 78, 22
		for step := range 100 {
			switch random.IntN(8) {
			case 0, 1:
				m.apply(randomUpdate(random, fmt.Sprint(step)))
			case 2:
				width, height = 22+random.IntN(160), 6+random.IntN(40)
			case 3:
				m.viewKey(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{oneOf(random, 'a', 'c', '1', '物', ' ', 'İ')}})
			default:
				m.viewKey(tea.KeyMsg{Type: oneOf(random, tea.KeyCtrlF, tea.KeyCtrlS, tea.KeyCtrlR, tea.KeyCtrlL, tea.KeyUp, tea.KeyDown,
					tea.KeyEnter, tea.KeyEsc, tea.KeyBackspace, tea.KeyPgUp, tea.KeyPgDown, tea.KeyCtrlHome)})
			}
			if m.banner.err = ""; random.IntN(20) == 0 {
				toggleReasoning(m, "")
			}
			lines := m.View(width, height)
			for _, line := range lines {
				if len(lines) != height || cells.Width(line) > width || strings.ContainsAny(line, "\n\a") {
					t.Fatalf("%d lines at %d×%d, with %q", len(lines), width, height, line)
				}
			}
		}
	}
}
