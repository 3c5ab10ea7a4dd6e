package chat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

var (
	aboveKey     = keys.New("select.up", "the one above", "up")
	belowKey     = keys.New("select.down", "the one below", "down")
	openKey      = keys.New("select.open", "open it, or fold it", "enter")
	copyThisKey  = keys.New("select.copy", "copy it; a digit copies that block of its code", "c")
	endSelectKey = keys.New("select.close", "back to the input", "esc")
)

// selectNext moves the selection up or down, or starts it from the foot of the view.
func (t *transcript) selectNext(by int) {
	from := t.selected
	if from == none {
		from = min(len(t.entries), t.shift(t.first(), t.height-1).entry+1)
	}
	for i := from + by; i >= 0 && i < len(t.entries); i += by {
		if t.entries[i].kind != remark && !t.hidden(i) {
			t.selected = i
			t.showSelected()
			return
		}
	}
}

func (t *transcript) showSelected() {
	t.bringIntoView(position{entry: t.selected, line: min(1, len(t.lines(t.selected))-1)})
}

// selection is nil if there is none, or if it was a draft that has been dropped.
func (t *transcript) selection() *entry {
	if t.selected == none || t.selected >= len(t.entries) {
		return nil
	}
	return t.entries[t.selected]
}

// selectionKey gives up the selection for any key that it has no use for, so that no typing is lost.
func (m *Model) selectionKey(key tea.KeyMsg, e *entry) (cmd tea.Cmd, taken bool) {
	t := m.transcript
	switch digit := key.String(); {
	case aboveKey.Matches(key), selectKey.Matches(key):
		t.selectNext(-1)
	case belowKey.Matches(key):
		t.selectNext(1)
	case openKey.Matches(key):
		t.top = new(t.first())
		t.opened[t.selected], e.lines = !t.isOpen(t.selected), nil
		t.showSelected()
	case copyThisKey.Matches(key), copyKey.Matches(key):
		cmd = m.copy(e.text, "it")
	case e.kind == answer && len(digit) == 1 && digit >= "1" && digit <= "9":
		cmd = m.copyCode(e.text, digit)
	default:
		t.selected = none
		return nil, endSelectKey.Matches(key)
	}
	return cmd, true
}

func (t *transcript) selectionHints(e *entry) []string {
	hints := []string{keys.Both(aboveKey, belowKey, "move"), copyThisKey.Hint("copy")}
	switch {
	case e.kind != answer && t.isOpen(t.selected):
		hints = append(hints, openKey.Hint("fold"))
	case e.kind != answer:
		hints = append(hints, openKey.Hint("open"))
	default:
		if blocks := len(markdown.CodeBlocks(e.text)); blocks == 1 {
			hints = append(hints, "1 copy its code")
		} else if blocks > 1 {
			hints = append(hints, fmt.Sprintf("1–%d copy a block of code", min(blocks, 9)))
		}
	}
	return append(hints, endSelectKey.Hint("back"))
}

// copyAnswer copies the latest answer; with "code" its last block of code, and with a number that block.
func (m *Model) copyAnswer(which string) tea.Cmd {
	for _, e := range slices.Backward(m.transcript.entries) {
		if e.kind == answer && which == "" {
			return m.copy(strings.TrimSpace(e.text), "the answer")
		} else if e.kind == answer {
			return m.copyCode(e.text, which)
		}
	}
	m.trouble = "There is no answer to copy yet."
	return nil
}

func (m *Model) copyCode(answer, which string) tea.Cmd {
	blocks := markdown.CodeBlocks(answer)
	n, err := strconv.Atoi(strings.TrimPrefix(which, "code "))
	if which == "code" {
		n, err = len(blocks), nil
	}
	switch {
	case err != nil:
		m.trouble = "/copy takes the answer, /copy code its last block of code, and /copy 2 the second."
	case n < 1 || n > len(blocks):
		m.trouble = fmt.Sprintf("That answer has %s of code.", label.Plural(len(blocks), "block"))
	default:
		return m.copy(blocks[n-1], fmt.Sprintf("code block %d of %d", n, len(blocks)))
	}
	return nil
}

// copy leaves out control characters, which could act when they are pasted into a shell.
func (m *Model) copy(text, what string) tea.Cmd {
	if text = cells.Clean(text); text == "" {
		m.trouble = "There is nothing to copy there."
		return nil
	}
	m.margins.flash = fmt.Sprintf("Copied %s: %s", what, label.Plural(strings.Count(strings.TrimRight(text, "\n"), "\n")+1, "line"))
	return term.Copy(text)
}
