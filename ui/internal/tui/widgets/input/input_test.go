package input_test

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/themes"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/tui/widgets/input"
)

// box is the message box as a person uses it. Its theme has no colours, so any escape sequence in a view is a fault.
type box struct {
	*input.Model
	t *testing.T
}

func newBox(t *testing.T, width int) box {
	b := box{input.New(&themes.Theme{}), t}
	b.SetWidth(width)
	return b
}

func (b box) typeText(text string) { b.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)}) }

func (b box) paste(text string) {
	b.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
}

func (b box) press(keys ...tea.KeyType) {
	for _, key := range keys {
		b.Update(tea.KeyMsg{Type: key})
	}
}

// shows checks the view, with | for the caret.
func (b box) shows(want ...string) {
	b.t.Helper()
	got := strings.ReplaceAll(strings.Join(b.View(true), "\n"), term.Caret, "|")
	if got != strings.Join(want, "\n") {
		b.t.Errorf("got:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

func (b box) holds(want string) {
	b.t.Helper()
	if got := b.Value(); got != want || b.Empty() != (want == "") {
		b.t.Errorf("the value is %.80q (%d bytes), want %.80q (%d bytes)", got, len(got), want, len(want))
	}
}

func TestEmptyBoxShowsItsHint(t *testing.T) {
	b := newBox(t, 16)
	b.SetPlaceholder("Ask \x1b[31mfor anything")
	b.shows("› |Ask for anyt…")
	if view := b.View(false); view[0] != "› Ask for anyt…" {
		t.Errorf("without the focus: %q", view)
	}
	b.typeText("a")
	b.shows("› a|")
	b.Reset()
	b.holds("")
}

func TestWrapsAtWordsAndBetweenChineseCharacters(t *testing.T) {
	b := newBox(t, 14)
	b.typeText("fix the failing test")
	b.shows("› fix the ", "  failing ", "  test|")
	b.SetValue("请 修复购物车的测试 now")
	b.shows("› 请 修复购物", "  车的测试 ", "  now|")
	b.press(tea.KeyUp)
	b.shows("› 请 修复购物", "  车|的测试 ", "  now")
	b.SetValue("abcdefghijk")
	b.shows("› abcdefghijk|")
	b.typeText("l")
	b.shows("› abcdefghijk", "  l|")
	b.SetWidth(80)
	b.shows("› abcdefghijkl|")
}

func TestGrowsToEightLinesAndThenScrolls(t *testing.T) {
	b := newBox(t, 20)
	for _, digit := range "012345678" {
		b.typeText(string(digit))
		b.press(tea.KeyCtrlJ)
	}
	b.shows("› 2", "  3", "  4", "  5", "  6", "  7", "  8", "  |")
	b.press(tea.KeyUp, tea.KeyUp)
	b.shows("› 2", "  3", "  4", "  5", "  6", "  |7", "  8", "  ")
	b.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("<"), Alt: true})
	b.shows("› |0", "  1", "  2", "  3", "  4", "  5", "  6", "  7")
}

func TestEnterIsTheCallers(t *testing.T) {
	b := newBox(t, 20)
	b.typeText("a")
	b.press(tea.KeyEnter)
	b.Update(tea.KeyMsg{Type: tea.KeyEnter, Alt: true})
	b.holds("a\n")
}

func TestNamesOfKeysAreText(t *testing.T) {
	b := newBox(t, 80)
	b.Remember("earlier")
	names := []string{"up", "home", "delete", "backspace", "left", "enter", "ctrl+u", "alt+b"}
	for _, name := range names {
		b.typeText(name)
	}
	b.holds(strings.Join(names, ""))
}

func TestControlCharactersAreNotTyped(t *testing.T) {
	b := newBox(t, 80)
	b.typeText("a\u009b\u202eb")
	b.press(tea.KeyCtrlV, tea.KeyEsc, tea.KeyTab, tea.KeyF5)
	b.shows("› ab|")
}

func TestEmojiAndAccentsAreOneStep(t *testing.T) {
	b := newBox(t, 80)
	b.typeText("e\u0301👩\u200d💻🇬🇧")
	b.press(tea.KeyLeft, tea.KeyBackspace)
	b.shows("› e\u0301|🇬🇧")
	b.press(tea.KeyHome, tea.KeyDelete)
	b.holds("🇬🇧")
}

func TestDeleteTakesOnlyOneCharacter(t *testing.T) {
	b := newBox(t, 80)
	b.SetValue("a\nb")
	b.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("<"), Alt: true})
	b.press(tea.KeyDelete)
	b.holds("\nb")
}

func TestMovesAndDeletesByWords(t *testing.T) {
	b := newBox(t, 80)
	b.press(tea.KeyCtrlLeft)
	b.typeText("  one two three")
	b.press(tea.KeyCtrlW, tea.KeyCtrlLeft)
	b.shows("›   one |two ")
	b.press(tea.KeyCtrlLeft, tea.KeyCtrlLeft)
	b.shows("› |  one two ")
	b.press(tea.KeyCtrlRight, tea.KeyCtrlK)
	b.holds("  one")

	b.SetValue("\u0301")
	b.press(tea.KeyHome)
	b.typeText(" ")
	b.press(tea.KeyCtrlLeft)
	b.shows("›  \u0301|")
}

func TestHistoryKeepsTheDraftAndChanges(t *testing.T) {
	b := newBox(t, 80)
	for _, text := range []string{"first", "second\nmessage", "second\nmessage", " "} {
		b.Remember(text)
	}
	b.typeText("draft ")
	b.paste("a\tb")
	b.press(tea.KeyUp)
	b.shows("› second", "  message|")
	b.press(tea.KeyUp)
	b.shows("› second|", "  message")
	b.press(tea.KeyUp, tea.KeyUp)
	b.paste("\t!")
	b.Remember("third")
	b.press(tea.KeyDown, tea.KeyDown)
	b.holds("third")
	b.press(tea.KeyDown, tea.KeyDown)
	b.holds("draft a\tb")
	b.press(tea.KeyUp, tea.KeyUp, tea.KeyUp, tea.KeyUp)
	b.holds("first\t!")

	b.Reset()
	b.press(tea.KeyUp, tea.KeyUp, tea.KeyUp, tea.KeyUp)
	b.holds("first")
}

func BenchmarkKeyInAFullBox(b *testing.B) {
	box := input.New(&themes.Theme{})
	box.SetValue(strings.Repeat("some words 和汉字 ", 600))
	box.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(strings.Repeat("a line\n", 100_000)), Paste: true})
	for b.Loop() {
		box.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("a")})
		box.View(true)
	}
}
