package approval

import (
	"fmt"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

const (
	// Quiet is how long the keyboard must have rested before a key can answer.
	Quiet = 500 * time.Millisecond
	// Hold is how long an answer waits for another letter, which would make it the start of "you" or "no, wait".
	Hold = 400 * time.Millisecond
)

// Option is something that the user can do about a prompt, named by its key.
type Option string

// The options.
const (
	Yes       Option = "y"
	No        Option = "n"
	Always    Option = "a"
	Workspace Option = "w" // it outlasts the session, so it waits for Enter
	Edit      Option = "e"
	Explain   Option = "r"
)

// Option reads a key as one of the options on offer, or "". A paste, a burst of letters or a letter with Alt is none.
func (p *Prompt) Option(key tea.KeyMsg) Option {
	if key.Type != tea.KeyRunes || key.Paste || key.Alt {
		return ""
	}
	switch option := Option(strings.ToLower(string(key.Runes))); {
	case option == Yes, option == No, option == Explain, option == Edit && p.editable(),
		option == Always && p.offered, option == Workspace && p.offered && !p.isWrite():
		return option
	default:
		return ""
	}
}

// Hints names the keys that answer.
func (p *Prompt) Hints() string {
	if p.editable() {
		return label.Hints(p.theme, "y yes", "n no", "e edit", "r no, and say why")
	}
	return label.Hints(p.theme, "y yes", "n no", "r no, and say why")
}

// Echo shows an option that has been pressed and not yet taken.
func (p *Prompt) Echo(option Option) string {
	switch option {
	case Yes:
		return p.theme.Success.Render("yes…")
	case Always:
		return p.theme.Success.Render("always…")
	case Workspace:
		return label.Hints(p.theme, "enter saves it, until `reins trust --forget`", "esc back")
	case Edit:
		return p.theme.Muted.Render("edit…")
	default:
		return p.theme.Warning.Render("no…")
	}
}

// offer spells out what "always" would allow.
func (p *Prompt) offer(width int) []string {
	switch {
	case len(p.asked.Always) == 0 || p.edited != "" || p.Box != nil:
		return nil
	case p.isWrite():
		return cells.Wrap(label.Hints(p.theme, "a always, for edits in this session"), width)
	}
	always := fmt.Sprintf(`a always "%s"`, cells.Reveal(strings.Join(p.asked.Always, `", "`)))
	return cells.Wrap(label.Hints(p.theme, always, "w always, in later sessions here too"), width)
}

// Types reports whether a key writes or corrects text.
func Types(key tea.KeyMsg) bool {
	return key.Type == tea.KeyRunes || key.Type == tea.KeySpace || key.Type == tea.KeyBackspace
}
