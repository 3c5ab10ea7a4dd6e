package approval

import (
	"fmt"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
)

const (
	// Quiet is how long the keyboard must have rested before a key can answer.
	Quiet = 500 * time.Millisecond
	// Hold is how long an answer waits for another letter, which would make it the start of "you" or "no, wait".
	Hold = 400 * time.Millisecond
)

// KeyboardRest tells a key that answers a question from one that is part of some typing.
type KeyboardRest struct {
	restarts int
	rested   bool
}

// Rested reports whether Quiet has passed since the last Restart.
func (k *KeyboardRest) Rested() bool { return k.rested }

// Restart begins the wait again. Call it when the question appears, and for each key that does not answer it.
func (k *KeyboardRest) Restart() tea.Cmd {
	k.restarts, k.rested = k.restarts+1, false
	restart := k.restarts
	return screen.Later(Quiet, func() tea.Cmd {
		k.rested = k.rested || restart == k.restarts
		return nil
	})
}

// Option is something that the user can do about a prompt.
type Option string

// The options.
const (
	Yes       Option = "yes"
	Together  Option = "together" // yes to the later calls too
	No        Option = "no"
	Always    Option = "always"
	Workspace Option = "workspace" // it outlasts the session, so it waits for Enter
	Edit      Option = "edit"
	Explain   Option = "explain"
)

var (
	yesKey       = keys.New("approval.yes", "run it", "y")
	togetherKey  = keys.New("approval.together", "run it, and the later calls that it shows", "t")
	noKey        = keys.New("approval.no", "deny it", "n")
	alwaysKey    = keys.New("approval.always", "allow its like for this session", "a")
	workspaceKey = keys.New("approval.workspace", "allow its like in later sessions here too", "w")
	editKey      = keys.New("approval.edit", "edit the command", "e")
	explainKey   = keys.New("approval.explain", "deny it, and tell the model why", "r")
)

// The keys that the chat acts on for a prompt, and that the prompt hints at.
var (
	FocusKey   = keys.New("chat.focus", "move to the approval, to answer or scroll it", "tab")
	UpKey      = keys.New("approval.up", "scroll it up, once it has the focus", "up")
	DownKey    = keys.New("approval.down", "scroll it down", "down")
	TopKey     = keys.New("approval.top", "to its start", "home")
	EndKey     = keys.New("approval.end", "to its end", "end")
	ConfirmKey = keys.New("answer.confirm", "confirm an answer, a reason or an edited command", "enter")
	BackKey    = keys.New("answer.back", "give it up", "esc")
)

// Option reads a key, in either case, as one of the options on offer, or "". A paste or a burst of letters is none.
func (p *Prompt) Option(key tea.KeyMsg) Option {
	lower := key
	lower.Runes = []rune(strings.ToLower(string(key.Runes)))
	is := func(binding *keys.Binding) bool { return binding.Matches(key) || binding.Matches(lower) }
	switch {
	case is(yesKey):
		return Yes
	case is(togetherKey) && p.hasLater():
		return Together
	case is(noKey):
		return No
	case is(explainKey):
		return Explain
	case is(editKey) && p.editable():
		return Edit
	case is(alwaysKey) && p.offered:
		return Always
	case is(workspaceKey) && p.offered && !p.isWrite():
		return Workspace
	default:
		return ""
	}
}

func (p *Prompt) hasLater() bool { return len(p.asked.Later) > 0 && p.edited == "" }

// Hints names the keys that answer.
func (p *Prompt) Hints() string {
	hints := []string{yesKey.Hint("yes"), noKey.Hint("no")}
	if p.hasLater() {
		hints = []string{yesKey.Hint("the first"), togetherKey.Hint(fmt.Sprintf("all %d together", len(p.asked.Later)+1)), noKey.Hint("no")}
	}
	if p.editable() {
		hints = append(hints, editKey.Hint("edit"))
	}
	if p.IsPlan() {
		return label.Hints(p.theme, append(hints, explainKey.Hint("ask for changes"))...)
	}
	return label.Hints(p.theme, append(hints, explainKey.Hint("no, and say why"))...)
}

// Echo shows an option that has been pressed and not yet taken.
func (p *Prompt) Echo(option Option) string {
	switch option {
	case Yes, Together:
		return p.theme.Success.Render("yes…")
	case Always:
		return p.theme.Success.Render("always…")
	case Workspace:
		return label.Hints(p.theme, ConfirmKey.Hint("saves it, until /permissions removes it"), BackKey.Hint("back"))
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
		return cells.Wrap(label.Hints(p.theme, alwaysKey.Hint("always, for edits in this session")), width)
	}
	always := fmt.Sprintf(`always "%s"`, cells.Reveal(strings.Join(p.asked.Always, `", "`)))
	return cells.Wrap(label.Hints(p.theme, alwaysKey.Hint(always), workspaceKey.Hint("always, in later sessions here too")), width)
}

// Types reports whether a key writes or corrects text.
func Types(key tea.KeyMsg) bool {
	return key.Type == tea.KeyRunes || key.Type == tea.KeySpace || key.Type == tea.KeyBackspace
}
