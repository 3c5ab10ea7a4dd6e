package chat

import (
	"errors"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets/approval"
	"agent/reins/ui/internal/tui/widgets/input"
)

// approver is the call that waits for the user, if there is one. It tells an answer from typing.
type approver struct {
	theme    *themes.Theme
	session  engine.Session
	input    *input.Model // the composer's, which gets a key that proves not to be an answer
	banner   *banner
	onAnswer func()

	question *transcript.Question // the latest, even once it is answered
	prompt   *approval.Prompt     // nil unless a call waits
	drawn    *approval.Prompt     // the one that the last frame had room for: no other can be answered
	held     *heldKey
}

// heldKey is an answer to one prompt, which may yet prove to be a word's first letter.
type heldKey struct {
	key    tea.KeyMsg
	option approval.Option
	prompt *approval.Prompt
}

func (a *approver) update(question *transcript.Question, latest engine.Update) {
	switch {
	case question == nil || latest.Task.State != journal.Waiting:
		a.prompt = nil
	case question != a.question:
		a.prompt = approval.New(a.theme, question.Seq, question.Asked)
		a.prompt.Brief = true
	}
	a.question = question
}

// asking reports whether there is a prompt.
func (a *approver) asking() bool {
	return a.prompt != nil
}

func (a *approver) focused() bool {
	return a.asking() && a.prompt.Focused
}

// writing reports whether the keys go to a command that is being edited, or to the reason for a denial.
func (a *approver) writing() bool {
	return a.asking() && a.prompt.Box != nil
}

// midAnswer reports whether the user has begun an answer and not finished it.
func (a *approver) midAnswer() bool {
	return a.writing() || a.held != nil
}

// armed reports whether a lone letter would be taken for an answer, after the keyboard has been idle for so long.
func (a *approver) armed(idle time.Duration) bool {
	return a.asking() && (a.prompt.Focused || a.input.Empty() && idle >= approval.Quiet)
}

// view returns nil if there is no prompt. It may return more than room lines, and the prompt then takes no answer.
func (a *approver) view(width, room int, hints func() string) []string {
	if a.drawn = a.prompt; a.prompt == nil {
		return nil
	}
	height := room
	if !a.prompt.Focused {
		height -= keptInView
	}
	lines := marked(indent, a.prompt.View(width-len(indent), height, hints()))
	if len(lines) > room {
		a.drawn = nil
	}
	return lines
}

func (a *approver) key(key tea.KeyMsg, armed bool) (cmd tea.Cmd, taken bool) {
	if !a.asking() {
		return nil, false
	}
	switch option := a.prompt.Option(key); {
	case approval.FocusKey.Matches(key):
		a.prompt.Focused = !a.prompt.Focused
		return nil, true
	case option != "" && armed && a.prompt == a.drawn:
		return a.hold(key, option), true
	default:
		return nil, a.prompt.Focused && a.scrollPrompt(key)
	}
}

// scrollPrompt handles a key while the prompt has the focus. Typing hands the focus back, so no text is lost.
func (a *approver) scrollPrompt(key tea.KeyMsg) (taken bool) {
	const all = 1 << 20
	a.prompt.Focused = !approval.Types(key)
	switch {
	case approval.UpKey.Matches(key):
		a.prompt.Scroll(-1, 0)
	case approval.DownKey.Matches(key):
		a.prompt.Scroll(1, 0)
	case pageUpKey.Matches(key):
		a.prompt.Scroll(0, -1)
	case pageDownKey.Matches(key):
		a.prompt.Scroll(0, 1)
	case approval.TopKey.Matches(key):
		a.prompt.Scroll(0, -all)
	case approval.EndKey.Matches(key):
		a.prompt.Scroll(0, all)
	default:
		return false
	}
	a.prompt.Focused = true
	return true
}

// hold waits for the next key, or for a silence. Allowing something for the whole workspace always needs Enter.
func (a *approver) hold(key tea.KeyMsg, option approval.Option) tea.Cmd {
	held := &heldKey{key, option, a.prompt}
	if a.held = held; option == approval.Workspace {
		return nil
	}
	return screen.Later(approval.Hold, func() tea.Cmd {
		if a.held == held {
			return a.confirmHeld()
		}
		return nil
	})
}

// settleHeld lets the key after a held answer decide. Enter confirms it, Esc drops it, and any other makes it text.
func (a *approver) settleHeld(next tea.KeyMsg) (cmd tea.Cmd, taken bool) {
	switch {
	case a.held == nil:
	case approval.ConfirmKey.Matches(next):
		return a.confirmHeld(), true
	case approval.BackKey.Matches(next):
		taken = a.held.option == approval.Workspace
	default:
		a.input.Update(a.held.key)
		a.held.prompt.Focused = false
	}
	a.held = nil
	return nil, taken
}

func (a *approver) confirmHeld() (cmd tea.Cmd) {
	if a.held.prompt == a.prompt {
		cmd = a.send(a.prompt.Choose(a.held.option))
	}
	a.held = nil
	return cmd
}

// send brings the prompt back if the answer does not arrive, unless another answer has come first.
func (a *approver) send(answer engine.Answer, done bool) tea.Cmd {
	if !done {
		return nil
	}
	prompt, question := a.prompt, a.question
	a.prompt, answer.From = nil, "console"
	a.onAnswer()
	return screen.Try(func() error { return a.session.Answer(prompt.Seq, answer) }, func(err error) {
		if a.banner.err = "Not answered: " + err.Error(); a.question == question && !errors.Is(err, engine.ErrNotAsking) {
			a.prompt = prompt
		}
	})
}

func (a *approver) boxKey(key tea.KeyMsg) tea.Cmd {
	switch {
	case approval.BackKey.Matches(key):
		a.prompt.Box = nil
	case !approval.ConfirmKey.Matches(key):
		return a.prompt.Box.Update(key)
	default:
		return a.send(a.prompt.Submit())
	}
	return nil
}

// modeDelay is how long Shift+Tab must rest on a looser mode before it holds. The way from ask to read leads through all.
const modeDelay = 1500 * time.Millisecond

// modePicker steps through the approval modes.
type modePicker struct {
	session engine.Session
	choice  *engine.ApprovalMode // shown, but not yet in force
}

func (p *modePicker) shown() engine.ApprovalMode {
	if p.choice != nil {
		return *p.choice
	}
	return p.session.Settings().Approval()
}

func (p *modePicker) next() tea.Cmd {
	strictestFirst := engine.ApprovalModes()
	next := (slices.Index(strictestFirst, p.shown()) + 1) % len(strictestFirst)
	choice := &strictestFirst[next]
	if p.choice = choice; next <= slices.Index(strictestFirst, p.session.Settings().Approval()) {
		p.commit()
	}
	return screen.Later(modeDelay, func() tea.Cmd {
		if p.choice == choice {
			p.commit()
		}
		return nil
	})
}

func (p *modePicker) commit() {
	if p.choice != nil {
		p.session.Settings().SetApproval(*p.choice)
	}
	p.choice = nil
}
