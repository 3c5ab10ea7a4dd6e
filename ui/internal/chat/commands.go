package chat

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/screen"
)

const checksUsage = "/check CMD, /check-output CMD, /expect FILE and /schema FILE add one; /uncheck clears them."

// command carries out a message that is a slash command. Any other, such as a path, is for the model.
func (m *Model) command(text string) (cmd tea.Cmd, isCommand bool) {
	name, argument, _ := strings.Cut(strings.TrimSpace(text), " ")
	argument = strings.TrimSpace(argument)
	checks := m.Session.Checks()
	lists := map[string]*[]string{"/check": &checks.Commands, "/check-output": &checks.Outputs, "/expect": &checks.Files}
	switch list := lists[name]; {
	case name == "/context":
		m.note(contextEntry(m.Session.WindowUse()))
	case name == "/memory":
		cmd = screen.Memory.Send
	case name == "/compact":
		cmd = m.compact()
	case name == "/uncheck":
		m.require(journal.Required{})
	case list == nil && name != "/schema":
		return nil, false
	case argument == "":
		m.showChecks()
	case list != nil:
		*list = append(slices.Clip(*list), argument)
		m.require(checks)
	default:
		cmd = m.requireSchema(argument)
	}
	m.input.Remember(text)
	return cmd, true
}

func (m *Model) requireSchema(file string) tea.Cmd {
	workspace := m.Task().Workspace
	return func() tea.Msg {
		schema, err := config.ReadSchema(workspace, file)
		return Msg{func() tea.Cmd {
			if err != nil {
				m.trouble = err.Error()
				return nil
			}
			checks := m.Session.Checks()
			checks.Schema = schema
			m.require(checks)
			return nil
		}}
	}
}

func (m *Model) require(checks journal.Required) {
	m.Session.SetChecks(checks)
	m.showChecks()
}

func (m *Model) showChecks() {
	checks := m.Session.Checks()
	var lines []string
	for _, command := range checks.Commands {
		lines = append(lines, command+" succeeds")
	}
	for _, command := range checks.Outputs {
		lines = append(lines, command+" prints something")
	}
	for _, file := range checks.Files {
		lines = append(lines, file+" exists and is not empty")
	}
	if checks.Schema != nil {
		lines = append(lines, "the answer fits the schema")
	}
	text := "No checks are set. "
	if lines != nil {
		text = "A task here is complete only when:\n  " + strings.Join(lines, "\n  ") + "\n"
	}
	m.note(quietEntry("·", text+checksUsage))
}
