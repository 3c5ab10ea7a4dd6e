package chat

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// styledText is text with styles in it, beside what a reader sees of it.
type styledText struct {
	styled, plain string
	offsets       []int // in styled, of each byte of plain
}

func newStyledText(styled string) styledText {
	var plain []byte
	var offsets []int
	for at := 0; at < len(styled); at++ {
		if styled[at] == ansi.ESC {
			_, _, size, _ := ansi.DecodeSequence(styled[at:], ansi.NormalState, nil)
			at += size - 1
		} else {
			plain, offsets = append(plain, styled[at]), append(offsets, at)
		}
	}
	return styledText{styled, string(plain), offsets}
}

// reverse puts spans of the plain text in reverse video, a line at a time, and underlines one of them.
func (s styledText) reverse(spans [][]int, underlined int) string {
	var out strings.Builder
	done := 0
	for i, span := range spans {
		on, at := "\x1b[7m", span[0]
		if i == underlined {
			on = "\x1b[7;4m"
		}
		afterResets := strings.NewReplacer("\x1b[0m", "\x1b[0m"+on, ansi.ResetStyle, ansi.ResetStyle+on)
		for line := range strings.Lines(s.plain[span[0]:span[1]]) {
			if words := strings.TrimSpace(line); words != "" {
				start := at + strings.Index(line, words)
				from, to := s.offsets[start], s.offsets[start+len(words)-1]+1
				out.WriteString(s.styled[done:from] + on + afterResets.Replace(s.styled[from:to]) + "\x1b[27;24m")
				done = to
			}
			at += len(line)
		}
	}
	return out.String() + s.styled[done:]
}
