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

// selectNext moves the selection up or down, or starts it from the foot of the view.
func (v *viewport) selectNext(by int) {
	from := v.selected
	if from == none {
		from = min(len(v.conversation.blocks), v.lastInView()+1)
	}
	for i := from + by; i >= 0 && i < len(v.conversation.blocks); i += by {
		if v.conversation.blocks[i].kind != inert && !v.hidden(i) {
			v.selected = i
			v.showSelected()
			return
		}
	}
}

func (v *viewport) showSelected() {
	v.bringIntoView(position{block: v.selected, line: min(1, len(v.lines(v.selected))-1)})
}

// selection is nil if there is none, or if it was a draft that has been dropped.
func (v *viewport) selection() *block {
	if v.selected == none || v.selected >= len(v.conversation.blocks) {
		return nil
	}
	return v.conversation.blocks[v.selected]
}

// selectionKey gives up the selection for any key that it has no use for, so that no typing is lost.
func (v *viewport) selectionKey(key tea.KeyMsg, b *block) (cmd tea.Cmd, taken bool) {
	switch digit := key.String(); {
	case aboveKey.Matches(key), selectKey.Matches(key):
		v.selectNext(-1)
	case belowKey.Matches(key):
		v.selectNext(1)
	case openKey.Matches(key):
		v.top = new(v.first())
		v.opened[v.selected], b.lines = !v.isOpen(v.selected), nil
		v.showSelected()
	case copyThisKey.Matches(key), copyKey.Matches(key):
		cmd = copyText(v.banner, b.text, "it")
	case b.kind == answer && len(digit) == 1 && digit >= "1" && digit <= "9":
		cmd = copyCode(v.banner, b.text, digit)
	default:
		v.selected = none
		return nil, endSelectKey.Matches(key)
	}
	return cmd, true
}

// hints names the keys of the search or the selection, the most needed last.
func (v *viewport) hints() []string {
	if v.search != nil {
		return []string{earlierKey.Hint("earlier"), laterKey.Hint("later"), endSearchKey.Hint("back")}
	}
	b := v.selection()
	hints := []string{keys.PairHint(aboveKey, belowKey, "move"), copyThisKey.Hint("copy")}
	switch {
	case b.kind != answer && v.isOpen(v.selected):
		hints = append(hints, openKey.Hint("fold"))
	case b.kind != answer:
		hints = append(hints, openKey.Hint("open"))
	default:
		if blocks := len(markdown.CodeBlocks(b.text)); blocks == 1 {
			hints = append(hints, "1 copy its code")
		} else if blocks > 1 {
			hints = append(hints, fmt.Sprintf("1–%d copy a block of code", min(blocks, 9)))
		}
	}
	return append(hints, endSelectKey.Hint("back"))
}

// copyAnswer copies the latest answer; with "code" its last block of code, and with a number that block.
func copyAnswer(feedback *banner, blocks []*block, which string) tea.Cmd {
	for _, b := range slices.Backward(blocks) {
		if b.kind == answer && which == "" {
			return copyText(feedback, strings.TrimSpace(b.text), "the answer")
		} else if b.kind == answer {
			return copyCode(feedback, b.text, which)
		}
	}
	feedback.err = "There is no answer to copy yet."
	return nil
}

func copyCode(feedback *banner, answer, which string) tea.Cmd {
	blocks := markdown.CodeBlocks(answer)
	n, err := strconv.Atoi(strings.TrimPrefix(which, "code "))
	if which == "code" {
		n, err = len(blocks), nil
	}
	switch {
	case err != nil:
		feedback.err = "/copy takes the answer, /copy code its last block of code, and /copy 2 the second."
	case n < 1 || n > len(blocks):
		feedback.err = fmt.Sprintf("That answer has %s of code.", label.Plural(len(blocks), "block"))
	default:
		return copyText(feedback, blocks[n-1], fmt.Sprintf("code block %d of %d", n, len(blocks)))
	}
	return nil
}

// copyText leaves out control characters, which could act when they are pasted into a shell.
func copyText(feedback *banner, text, what string) tea.Cmd {
	if text = cells.Clean(text); text == "" {
		feedback.err = "There is nothing to copy there."
		return nil
	}
	feedback.info = fmt.Sprintf("Copied %s: %s", what, label.Plural(strings.Count(strings.TrimRight(text, "\n"), "\n")+1, "line"))
	return term.Copy(text)
}
