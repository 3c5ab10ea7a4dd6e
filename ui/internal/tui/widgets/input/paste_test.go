package input_test

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

func TestSmallPasteIsTextWithAnyLineEnds(t *testing.T) {
	b := newBox(t, 80)
	b.paste("a\r\nb\rc\nd")
	b.shows("› a", "  b", "  c", "  d|")
	b.holds("a\nb\nc\nd")
}

func TestHeldPasteComesBackExactlyAndGoesAsOne(t *testing.T) {
	for label, text := range map[string]string{
		"[pasted 120 lines]":       strings.Repeat("a line  \n", 120),
		"[pasted 20000 lines]":     strings.Repeat("\n", 20_000),
		"[pasted 5000 characters]": strings.Repeat("字", 5000),
		"[pasted 2 lines]":         "all:\n\tgo build",
		"[pasted 9 characters]":    "\x1b[2Jhello",
		"[pasted 2 characters]":    "a\ufffd",
		"[pasted 1 character]":     "\U00040000",
	} {
		b := newBox(t, 80)
		b.typeText("<>")
		b.press(tea.KeyLeft)
		b.paste(strings.ReplaceAll(text, "\n", "\r\n"))
		b.shows("› <" + label + "|>")
		b.holds("<" + text + ">")
		b.press(tea.KeyBackspace)
		b.holds("<>")
		b.typeText(label)
		b.holds("<" + label + ">")
	}
}

func TestPastesWithOneLabelStayApart(t *testing.T) {
	b := newBox(t, 30)
	b.paste("a\t")
	b.paste("b\t")
	b.shows("› [pasted 2 characters]", "  [pasted 2 characters]|")
	b.press(tea.KeyHome, tea.KeyDelete, tea.KeyEnd)
	b.paste("c\t")
	b.holds("b\tc\t")
}

func TestMessageStopsAtOneMebibyte(t *testing.T) {
	b := newBox(t, 80)
	almost := strings.Repeat("x", 1<<20-1)
	b.paste(almost)
	b.paste("yz")
	if !strings.Contains(b.Refused(), "1 MiB") {
		t.Errorf("refused: %q", b.Refused())
	}
	b.typeText("y")
	if b.Refused() != "" {
		t.Errorf("still refused: %q", b.Refused())
	}
	b.typeText("z")
	b.holds(almost + "y")
}

func TestLineLimitIsNotSilent(t *testing.T) {
	b := newBox(t, 80)
	for range 99 {
		b.typeText(strings.Repeat("\n", 101))
	}
	b.press(tea.KeyCtrlJ)
	if !strings.Contains(b.Refused(), "10,000 lines") {
		t.Errorf("refused: %q", b.Refused())
	}
	b.typeText("end")
	b.holds(strings.Repeat("\n", 9999) + "end")
}

func TestSetValueLeavesALongMessageEditable(t *testing.T) {
	b := newBox(t, 80)
	b.SetValue(strings.Repeat("line\n", 150) + "end")
	b.press(tea.KeyBackspace)
	b.holds(strings.Repeat("line\n", 150) + "en")
}
