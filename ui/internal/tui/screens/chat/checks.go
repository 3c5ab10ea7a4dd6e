package chat

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/tui/screen"
)

const checksUsage = "/check CMD, /check-output CMD, /expect FILE and /schema FILE add one; /uncheck clears them."

func (m *Model) requireCommand(command string) tea.Cmd {
	return m.require(func(checks *journal.Required) { checks.Commands = with(checks.Commands, command) })
}

func (m *Model) requireOutput(command string) tea.Cmd {
	return m.require(func(checks *journal.Required) { checks.Outputs = with(checks.Outputs, command) })
}

func (m *Model) requireFile(file string) tea.Cmd {
	return m.require(func(checks *journal.Required) { checks.Files = with(checks.Files, file) })
}

func (m *Model) requireSchema(file string) tea.Cmd {
	if file == "" {
		m.showChecks()
		return nil
	}
	workspace := m.Task().Workspace
	return screen.After(func() ([]byte, error) { return config.ReadSchema(workspace, file) }, func(schema []byte, err error) tea.Cmd {
		if err != nil {
			m.trouble = err.Error()
			return nil
		}
		return m.require(func(checks *journal.Required) { checks.Schema = schema })
	})
}

func (m *Model) uncheck() tea.Cmd {
	return m.require(func(checks *journal.Required) { *checks = journal.Required{} })
}

func with(list []string, item string) []string {
	if item == "" {
		return list
	}
	return append(slices.Clip(list), item)
}

func (m *Model) require(change func(*journal.Required)) tea.Cmd {
	checks := m.Session.Settings().Checks()
	change(&checks)
	m.Session.Settings().SetChecks(checks)
	m.showChecks()
	return nil
}

func (m *Model) showChecks() {
	checks := m.Session.Settings().Checks()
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
