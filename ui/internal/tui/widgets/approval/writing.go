package approval

import (
	"cmp"
	"strings"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets/input"
)

// Choose takes an option. It returns the answer, unless the user first has something to write in Box.
func (p *Prompt) Choose(option Option) (answer engine.Answer, done bool) {
	switch {
	case option == Edit:
		p.open(option, p.subject(), "What to do instead")
		return answer, false
	case option == Explain && p.IsPlan():
		p.open(option, "", "What should be different? The model will plan again")
		return answer, false
	case option == Explain:
		p.open(option, "", "Why not? The model will hear it")
		return answer, false
	case option == Yes && p.edited != "":
		return engine.Answer{Choice: engine.Edited, Text: p.edited}, true
	}
	choices := map[Option]engine.Choice{Yes: engine.Yes, Together: engine.YesToAll, No: engine.No, Always: engine.AlwaysInSession, Workspace: engine.AlwaysInWorkspace}
	return engine.Answer{Choice: choices[option]}, true
}

func (p *Prompt) open(option Option, text, placeholder string) {
	p.Box, p.writing, p.Focused = input.New(p.theme), option, false
	p.Box.SetValue(text)
	p.Box.SetPlaceholder(placeholder)
}

// Submit takes what is in Box. An edited command goes back before the user, so that no typing runs anything.
func (p *Prompt) Submit() (answer engine.Answer, done bool) {
	text := p.Box.Value()
	if p.Box = nil; p.writing == Explain {
		return engine.Answer{Choice: engine.No, Text: text}, true
	}
	if text == p.asked.Subject || strings.TrimSpace(text) == "" {
		text = ""
	}
	p.edited, p.width, p.top, p.Focused = text, 0, 0, true
	return answer, false
}

// BoxHints names the keys in force while Box is open.
func (p *Prompt) BoxHints() string {
	if p.writing == Explain && p.IsPlan() {
		return label.Hints(p.theme, ConfirmKey.Hint("sends it"), BackKey.Hint("back"))
	}
	if p.writing == Explain {
		return label.Hints(p.theme, ConfirmKey.Hint("denies it, with your reason"), BackKey.Hint("back"))
	}
	return label.Hints(p.theme, ConfirmKey.Hint("done"), input.NewLineKey.Hint("new line"), BackKey.Hint("back"))
}

func (p *Prompt) subject() string { return cmp.Or(p.edited, p.asked.Subject) }

// editable leaves out a command that the box would not hold letter for letter.
func (p *Prompt) editable() bool {
	const mostBytes, mostLines = 10_000, 200
	text := p.subject()
	if p.IsPlan() {
		return true
	}
	return p.asked.Command && len(text) <= mostBytes && strings.Count(text, "\n") < mostLines && !strings.Contains(text, "\t") && cells.Reveal(text) == text
}
