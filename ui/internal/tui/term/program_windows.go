package term

import (
	"os/exec"

	tea "github.com/charmbracelet/bubbletea"
)

// runProgram leaves the keyboard to Bubble Tea, which reads whole events from a Windows console.
// It does not ask for the background, since the reply could not be told from typed keys.
func runProgram(root *wrapper, out *renderer, options ...tea.ProgramOption) error {
	_, err := tea.NewProgram(root, append(options, tea.WithOutput(out))...).Run()
	return err
}

func borrow(cmd *exec.Cmd, done func(error) tea.Msg) tea.Cmd { return tea.ExecProcess(cmd, done) }
