package chat

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/tui/screen"
)

// This file has the commands that say when a task is complete.

func requireCommand(m *Model, command string) tea.Cmd {
	return require(m, func(checks *journal.Required) { checks.Commands = with(checks.Commands, command) })
}

func requireOutput(m *Model, command string) tea.Cmd {
	return require(m, func(checks *journal.Required) { checks.Outputs = with(checks.Outputs, command) })
}

func requireFile(m *Model, file string) tea.Cmd {
	return require(m, func(checks *journal.Required) { checks.Files = with(checks.Files, file) })
}

func requireSchema(m *Model, file string) tea.Cmd {
	if file == "" {
		showChecks(m)
		return nil
	}
	workspace := m.Task().Workspace
	return screen.After(func() ([]byte, error) { return config.ReadSchema(workspace, file) }, func(schema []byte, err error) tea.Cmd {
		if err != nil {
			m.banner.err = err.Error()
			return nil
		}
		return require(m, func(checks *journal.Required) { checks.Schema = schema })
	})
}

func uncheck(m *Model, _ string) tea.Cmd {
	return require(m, func(checks *journal.Required) { *checks = journal.Required{} })
}

// with leaves the list as it is for an empty item, so that a bare command only shows the checks.
func with(list []string, item string) []string {
	if item == "" {
		return list
	}
	return append(slices.Clip(list), item)
}

func require(m *Model, change func(*journal.Required)) tea.Cmd {
	if m.latest.Elsewhere {
		m.banner.err = "Another reins is running this task, with its own checks; pause it first."
		return nil
	}
	checks := m.Session.Settings().Checks()
	change(&checks)
	m.Session.Settings().SetChecks(checks)
	showChecks(m)
	return nil
}

const checksUsage = "/check CMD, /check-output CMD, /expect FILE and /schema FILE add one; /uncheck clears them."

func showChecks(m *Model) {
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
	addNote(m, quietBlock("·", text+checksUsage))
}
