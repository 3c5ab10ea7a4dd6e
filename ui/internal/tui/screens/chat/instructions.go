package chat

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"

	_ "embed"
)

// This file has the commands about the project's instructions.

//go:embed init.md
var initPrompt string

// initSources is the files that say how a project is built, and how many lines of each are read. Given a whole README, a small model copies it.
var initSources = [][2]string{{"README.md", "30"}, {"Makefile", "60"}, {"package.json", "60"}, {"pyproject.toml", "60"}, {"Cargo.toml", "30"}, {"go.mod", "10"}}

func showInstructions(m *Model, _ string) tea.Cmd {
	return inBackground(m, func() (*block, error) {
		var lines []string
		total := 0
		for _, file := range m.Session.Instructions() {
			line := fmt.Sprintf("  %6s  %s", label.Count(file.Tokens), label.Folder(file.Name))
			if total += file.Tokens; file.Cut > 0 {
				line += fmt.Sprintf(" (%s more did not fit)", label.Count(file.Cut))
			}
			lines = append(lines, line)
		}
		if lines == nil {
			return quietBlock("·", "The model has no instructions from you or the project. /init drafts an AGENTS.md."), nil
		}
		return quietBlock("·", fmt.Sprintf("The model's instructions take about %s tokens:\n%s", label.Count(total), strings.Join(lines, "\n"))), nil
	})
}

// draftInstructions attaches some files, since a small model would guess.
func draftInstructions(m *Model, _ string) tea.Cmd {
	workspace := m.Task().Workspace
	compose := func() (string, error) {
		has := func(name string) bool {
			_, err := os.Stat(filepath.Join(workspace, name))
			return err == nil
		}
		if has("AGENTS.md") {
			return "", errors.New("there is an AGENTS.md here already; ask for the change that you want in it")
		}
		words := []string{strings.TrimSpace(initPrompt)}
		for _, source := range initSources {
			if name, lines := source[0], source[1]; has(name) {
				words = append(words, "@"+name+":1-"+lines)
			}
		}
		return strings.Join(words, " "), nil
	}
	return screen.After(compose, func(prompt string, err error) tea.Cmd {
		if err != nil {
			m.banner.err = err.Error()
			return nil
		}
		return m.Send(prompt)
	})
}
