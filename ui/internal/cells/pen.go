package cells

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/cellbuf"
)

// pen carries a style from one line to the next, so that any line can be shown without those above it.
type pen struct{ style cellbuf.Style }

// draw opens text with the style in force, and closes whatever style is in force at its end.
func (p *pen) draw(text string) string {
	opening := ""
	if !p.style.Empty() {
		opening = p.style.Sequence()
	}
	p.follow(text)
	if !p.style.Empty() {
		return opening + text + ansi.ResetStyle
	}
	return opening + text
}

// follow takes on the changes of style in text.
func (p *pen) follow(text string) {
	if !strings.Contains(text, "\x1b") {
		return
	}
	parser := ansi.GetParser()
	defer ansi.PutParser(parser)
	for text != "" {
		sequence, _, size, _ := ansi.DecodeSequence(text, ansi.NormalState, parser)
		if ansi.HasCsiPrefix(sequence) && parser.Command() == 'm' {
			cellbuf.ReadStyle(parser.Params(), &p.style)
		}
		text = text[size:]
	}
}
