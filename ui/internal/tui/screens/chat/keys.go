package chat

import (
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/widgets/approval"
)

var (
	sendKey      = keys.New("chat.send", "send; with nothing typed, resume a paused task", "enter")
	interruptKey = keys.New("chat.interrupt", "interrupt the task and its command", "esc")
	takeBackKey  = keys.New("chat.take_back", "with nothing typed, take back the queued messages", "up")
	modeKey      = keys.New("chat.mode", "change what runs unasked: read, ask, edits, all", "shift+tab")
)

// Key handles a key that the console has no use for.
func (m *Model) Key(key tea.KeyMsg) tea.Cmd {
	// A second Tab, as a shell wants, is still meant for the word.
	again := m.completed && completeKey.Matches(key) && m.list == nil && time.Since(m.lastKey) < approval.Quiet
	armed, warned := m.armed(), m.warned
	m.lastKey, m.trouble, m.warned, m.completed = time.Now(), "", false, again
	if again || m.settleHeld(key) {
		return nil
	}
	if cmd, taken := m.viewKey(key); taken {
		m.closeList()
		return tea.Batch(cmd, m.transcript.loadDiffs(m.Session))
	}
	if modeKey.Matches(key) {
		return m.nextMode()
	}
	m.settleMode()
	if m.writing() {
		return m.boxKey(key)
	}
	if m.list != nil {
		if cmd, taken := m.listKey(key); taken {
			return cmd
		}
	}
	if m.asking() {
		if cmd, taken := m.promptKey(key, armed); taken {
			m.closeList()
			return cmd
		}
	}
	return m.inputKey(key, warned)
}

// inputKey opens the list only for typing, so that a recalled or pasted message leaves the arrows to the history.
func (m *Model) inputKey(key tea.KeyMsg, warned bool) (cmd tea.Cmd) {
	switch {
	case interruptKey.Matches(key):
		m.Session.Pause()
		m.transcript.follow()
	case sendKey.Matches(key):
		cmd = m.submit(warned)
	case takeBackKey.Matches(key) && m.mayTakeBack():
		cmd = m.takeBack()
	case approval.Types(key) && !key.Paste:
		return tea.Batch(m.input.Update(key), m.suggest())
	case completeKey.Matches(key):
		return m.suggest()
	default:
		cmd = m.input.Update(key)
	}
	m.closeList()
	return cmd
}

// submit runs what is typed if it is a command, and else sends it.
func (m *Model) submit(warned bool) tea.Cmd {
	text := m.input.Value()
	command, argument, doubt := commandIn(text, m.skillCommands())
	if command == nil && doubt == "" && !strings.HasPrefix(text, "!") {
		doubt = misnamedIn(m.input.Typed(), m.Task().Workspace)
	}
	if !warned && m.warn(doubt) {
		return nil
	}
	m.input.Reset()
	if command != nil {
		m.input.Remember(strings.TrimSpace(text))
		return command.run(m, argument)
	}
	if line, isShell := strings.CutPrefix(text, "!"); isShell && strings.TrimSpace(line) != "" {
		return m.runCommand(line)
	}
	return m.Send(text)
}

// warn holds a text back if there is a doubt of it. The warning, like any trouble, lasts until the next key.
func (m *Model) warn(doubt string) (warned bool) {
	if doubt != "" {
		again := sendKey.Hint("again sends it.")
		m.trouble, m.warned = doubt+" "+strings.ToUpper(again[:1])+again[1:], true
	}
	return m.warned
}

// Enter notes that a key has just brought this chat to the screen, so that the next one cannot answer by accident.
func (m *Model) Enter() {
	m.lastKey = time.Now()
	if m.prompt != nil {
		m.prompt.Focused = false
	}
}

// Scroll moves the conversation, or the approval if it has the focus.
func (m *Model) Scroll(lines int) {
	if m.asking() && m.prompt.Focused {
		m.prompt.Scroll(lines, 0)
	} else {
		m.transcript.scroll(lines, 0)
	}
}

// Typing reports whether the input holds anything.
func (m *Model) Typing() bool {
	return !m.input.Empty() || m.held != nil || m.writing() || m.browsing()
}

// Clear empties the input, or gives up what was being written at a prompt.
func (m *Model) Clear() {
	switch {
	case m.browsing():
		m.stopBrowsing()
	case m.writing():
		m.prompt.Box = nil
	default:
		m.input.Reset()
	}
	m.closeList()
	m.held, m.lastKey, m.trouble, m.warned = nil, time.Now(), "", false
}
