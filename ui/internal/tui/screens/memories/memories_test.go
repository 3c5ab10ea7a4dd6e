package memories_test

import (
	"strings"
	"testing"
	"time"

	"agent/reins/engine/host"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/memories"
)

type user struct {
	*testing.T
	*memories.Model
}

func open(t *testing.T, texts ...string) user {
	budget := journal.Budget{Rounds: 1, Tokens: 1, Calls: 1, Time: time.Hour}
	e, err := host.New(engine.Config{DataDir: t.TempDir(), Budget: budget, ToolTimeout: time.Hour, Approve: engine.ApproveAll})
	if err != nil {
		t.Fatal(err)
	}
	memory := e.Memory(t.TempDir())
	for _, text := range texts {
		if _, err := memory.Add(engine.Fact{Text: text}, false); err != nil {
			t.Fatal(err)
		}
	}
	s := user{t, memories.New(&themes.Theme{}, memory)}
	finish(s.Load())
	return s
}

func finish(cmd tea.Cmd) {
	for cmd != nil {
		cmd = cmd().(screen.ApplyMsg)()
	}
}

func (s user) press(keys ...tea.KeyType) (closed bool) {
	for _, key := range keys {
		var cmd tea.Cmd
		cmd, closed = s.Key(tea.KeyMsg{Type: key})
		finish(cmd)
	}
	return closed
}

func (s user) typed(text string) tea.Cmd {
	cmd, _ := s.Key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)})
	return cmd
}

// shows takes phrases that must be on the screen, and after a minus sign, ones that must not.
func (s user) shows(phrases ...string) {
	s.Helper()
	view := ansi.Strip(strings.Join(s.View(80, 20), "\n"))
	for _, phrase := range phrases {
		if text, absent := strings.CutPrefix(phrase, "-"); strings.Contains(view, text) == absent {
			s.Errorf("%q does not hold of:\n%s", phrase, view)
		}
	}
}

func TestTypingSearchesAndALateResultIsIgnored(t *testing.T) {
	s := open(t, "Deploys go out on Friday", "Lunch is at noon")
	early := s.typed("i")()
	finish(s.typed("day"))
	early.(screen.ApplyMsg)()
	s.shows("▸ Deploys", "1 found", "-Lunch")
	s.press(tea.KeyCtrlU)
	s.shows("Lunch")
}

func TestAFactIsAddedPinnedAndRemoved(t *testing.T) {
	s := open(t)
	s.shows("Nothing yet")
	s.press(tea.KeyCtrlA, tea.KeyTab)
	s.typed("Bo owns billing")
	s.press(tea.KeyEnter, tea.KeyCtrlP)
	s.shows("▸ Bo owns billing", "pinned      everywhere", "ctrl+p unpin")
	if s.press(tea.KeyCtrlX, tea.KeyEsc) {
		t.Error("declining closed the screen")
	}
	s.shows("▸ Bo owns billing")
	s.press(tea.KeyCtrlX)
	finish(s.typed("y"))
	s.shows("Nothing yet", "Removed: Bo owns billing")
	if !s.press(tea.KeyEsc) {
		t.Error("esc did not close the screen")
	}
}

func TestARefusedFactStaysToBeMended(t *testing.T) {
	s := open(t)
	s.press(tea.KeyCtrlA)
	s.typed("password=swordfish")
	s.press(tea.KeyEnter)
	s.shows("cannot be remembered", "+ password=swordfish")
}

func TestTheScreenFitsAnyWindow(t *testing.T) {
	s := open(t, strings.Repeat("很长的事实", 70), "\x1b]0;title\a\x1b[2Jone", "two", "three", "four", "five")
	for _, key := range []tea.KeyType{tea.KeyEnd, tea.KeyCtrlX, tea.KeyEsc, tea.KeyCtrlA} {
		s.press(key)
		for width := 22; width < 100; width += 7 {
			for height := 8; height < 30; height += 3 {
				lines := s.View(width, height)
				for _, line := range lines {
					if len(lines) != height || cells.Width(line) > width || strings.Contains(line, "\x1b[2J") {
						t.Fatalf("at %d×%d: %q", width, height, lines)
					}
				}
			}
		}
	}
}
