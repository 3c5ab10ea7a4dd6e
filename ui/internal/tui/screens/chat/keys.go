package chat

import (
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
)

var (
	completeKey  = keys.New("complete.accept", "complete the command or the file's name", "tab")
	previousKey  = keys.New("complete.up", "the suggestion above", "up", "ctrl+p")
	nextKey      = keys.New("complete.down", "the suggestion below", "down")
	closeListKey = keys.New("complete.close", "close the suggestions", "esc")
)

var (
	sendKey      = keys.New("chat.send", "send; with nothing typed, resume a paused task", "enter")
	interruptKey = keys.New("chat.interrupt", "interrupt the task and its command", "esc")
	takeBackKey  = keys.New("chat.take_back", "with nothing typed, take back the queued messages", "up")
	modeKey      = keys.New("chat.mode", "change what runs unasked: read, ask, edits, all", "shift+tab")
)

var (
	earlierKey   = keys.New("search.earlier", "the match before", "up", "enter")
	laterKey     = keys.New("search.later", "the match after", "down")
	endSearchKey = keys.New("search.close", "stop searching, and stay there", "esc")
)

var (
	aboveKey     = keys.New("select.up", "the one above", "up")
	belowKey     = keys.New("select.down", "the one below", "down")
	openKey      = keys.New("select.open", "open it, or fold it", "enter")
	copyThisKey  = keys.New("select.copy", "copy it; a digit copies that block of its code", "c")
	endSelectKey = keys.New("select.close", "back to the input", "esc")
)

var (
	pageUpKey    = keys.New("chat.page_up", "scroll up", "pgup")
	pageDownKey  = keys.New("chat.page_down", "scroll down", "pgdown")
	topKey       = keys.New("chat.top", "to the start of the conversation", "ctrl+home")
	bottomKey    = keys.New("chat.bottom", "to its end", "ctrl+end")
	expandKey    = keys.New("chat.expand", "open or fold all reasoning and results", "ctrl+r")
	selectKey    = keys.New("chat.select", "select a result or an answer, to open or copy it", "ctrl+s", "shift+up")
	searchKey    = keys.New("chat.search", "search the conversation", "ctrl+f")
	copyKey      = keys.New("chat.copy", "copy the latest answer", "ctrl+y")
	checklistKey = keys.New("chat.plan", "show the whole plan, and every changed file", "ctrl+l")
)

// consoleHint names a key of the root's, whose package imports this one.
func consoleHint(action, words string) string {
	for _, binding := range keys.All() {
		if binding.Name == action {
			return binding.Hint(words)
		}
	}
	return ""
}

// Key handles a key that the console has no use for. It offers the key to each part in turn.
func (m *Model) Key(key tea.KeyMsg) tea.Cmd {
	idle := time.Since(m.lastKey)
	armed, warned := m.approver.armed(idle), m.composer.warned
	m.noteKey()
	if m.composer.isSecondTab(key, idle) {
		return nil
	}
	if cmd, taken := m.approver.settleHeld(key); taken {
		return cmd
	}
	if cmd, taken := m.viewKey(key); taken {
		m.composer.closeCompletion()
		return tea.Batch(cmd, m.viewport.loadDiffs(m.Session), m.recallStart())
	}
	if modeKey.Matches(key) {
		return m.mode.next()
	}
	m.mode.commit()
	if m.approver.writing() {
		return m.approver.boxKey(key)
	}
	if cmd, taken := m.composer.completionKey(key); taken {
		return cmd
	}
	if cmd, taken := m.approver.key(key, armed); taken {
		m.composer.closeCompletion()
		return cmd
	}
	return m.inputKey(key, warned)
}

// noteKey ends what lasts only until the next key.
func (m *Model) noteKey() {
	m.lastKey, m.banner.err, m.composer.warned = time.Now(), "", false
}

// viewKey takes the keys that change what is shown, unless an approval has the focus.
func (m *Model) viewKey(key tea.KeyMsg) (cmd tea.Cmd, taken bool) {
	m.banner.info = ""
	switch {
	case m.approver.midAnswer() || m.approver.focused():
		return nil, false
	case checklistKey.Matches(key):
		m.overview.unfolded = !m.overview.unfolded
		return nil, true
	default:
		return m.viewport.key(key)
	}
}

func (m *Model) inputKey(key tea.KeyMsg, warned bool) (cmd tea.Cmd) {
	switch {
	case interruptKey.Matches(key):
		cmd = m.Interrupt()
	case sendKey.Matches(key):
		cmd = m.submit(warned)
	case takeBackKey.Matches(key) && m.mayTakeBack():
		cmd = m.outbox.takeBack(m.Session)
	default:
		return m.edit(key)
	}
	m.composer.closeCompletion()
	return cmd
}

// edit passes a key to the input. If that begins a message, the server can start on the prompt.
func (m *Model) edit(key tea.KeyMsg) tea.Cmd {
	was := m.composer.holdsMessage()
	cmd := m.composer.edit(key)
	if was || !m.composer.holdsMessage() || m.Busy() {
		return cmd
	}
	m.warmUps++
	return tea.Batch(cmd, func() tea.Msg {
		m.Session.Warm(m.ctx)
		return screen.ApplyMsg(func() tea.Cmd {
			m.warmUps--
			return nil
		})
	})
}

func (m *Model) mayTakeBack() bool {
	return len(m.conversation.reader.Queued) > 0 && m.composer.input.Empty()
}

// submit runs what is typed if it is a command, and else sends it. A text that looks mistyped needs a second Enter.
func (m *Model) submit(warned bool) tea.Cmd {
	box := m.composer.input
	text := box.Value()
	command, argument, warning := parseCommand(text, m.Session.Settings().Commands())
	if command == nil && warning == "" && !strings.HasPrefix(text, "!") {
		warning = mentionWarning(box.Typed(), m.Task().Workspace)
	}
	if warning != "" && !warned {
		m.banner.err, m.composer.warned = warning+" "+capitalised(sendKey.Hint("again sends it.")), true
		return nil
	}
	box.Reset()
	if command != nil {
		box.Remember(strings.TrimSpace(text))
		return command.run(m, argument)
	}
	if line, isShell := strings.CutPrefix(text, "!"); isShell && strings.TrimSpace(line) != "" {
		return m.runShell(line)
	}
	return m.Send(text)
}

// Interrupt pauses the task.
func (m *Model) Interrupt() tea.Cmd {
	m.viewport.follow()
	if m.Session.Now().Running { // at once, and not behind a message that is on its way
		_ = m.Session.Pause() // here it cannot fail
		return nil
	}
	return m.outbox.post("", func() (*screen.Show, error) { return nil, m.Session.Pause() })
}

// Enter notes that a key has just brought this chat to the screen, so that the next one cannot answer by accident.
func (m *Model) Enter() {
	m.lastKey = time.Now()
	if prompt := m.approver.prompt; prompt != nil {
		prompt.Focused = false
	}
}

// Scroll moves the conversation, or the approval if it has the focus.
func (m *Model) Scroll(lines int) tea.Cmd {
	if m.approver.focused() {
		m.approver.prompt.Scroll(lines, 0)
	} else {
		m.viewport.scroll(lines, 0)
	}
	return m.recallStart()
}

// Answering reports whether the keys go to a search, a selection or an answer that has been begun.
func (m *Model) Answering() bool {
	return m.approver.midAnswer() || m.viewport.browsing()
}

// Typing reports whether Clear has anything to give up.
func (m *Model) Typing() bool {
	return !m.composer.input.Empty() || m.Answering()
}

// Clear ends a search or a selection, or else gives up what was being written at a prompt, or else empties the input.
func (m *Model) Clear() {
	switch {
	case m.viewport.browsing():
		m.viewport.stopBrowsing()
	case m.approver.writing():
		m.approver.prompt.Box = nil
	default:
		m.composer.input.Reset()
	}
	m.composer.closeCompletion()
	m.approver.held = nil
	m.noteKey()
}
