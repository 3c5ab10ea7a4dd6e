package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"mvdan.cc/sh/v3/shell"

	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/term"
)

// openEditor lends the message to the user's editor. After any failure, the box is as it was.
func (m *Model) openEditor() tea.Cmd {
	before := m.Value()
	return screen.After(func() (*exec.Cmd, error) { return editorOn(before) }, func(editor *exec.Cmd, err error) tea.Cmd {
		if err != nil {
			m.refused = fmt.Sprintf("The editor cannot start: %v. Set VISUAL or EDITOR to one, such as \"code --wait\".", err)
			return nil
		}
		return term.Exec(editor, func(err error) tea.Msg {
			after, err := collect(editor.Args[len(editor.Args)-1], before, err)
			return screen.ApplyMsg(func() tea.Cmd {
				m.takeEdit(before, after, err)
				return nil
			})
		})
	})
}

func (m *Model) takeEdit(before, after string, err error) {
	if err != nil {
		m.refused = err.Error()
		return
	}
	if after != before {
		m.Remember(m.Value()) // in case the edit is regretted
		m.SetValue(after)
	}
}

// editorOn saves text in a file that only the user can read, which is the command's last argument.
func editorOn(text string) (*exec.Cmd, error) {
	words, err := editorWords()
	if err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "reins-message-*.md")
	if err != nil {
		return nil, err
	}
	_, err = file.WriteString(text + "\n")
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(file.Name()))
	}
	return exec.Command(words[0], append(words[1:], file.Name())...), nil
}

func editorWords() ([]string, error) {
	usual := "vi"
	if runtime.GOOS == "windows" {
		usual = "notepad"
	}
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), usual)
	if _, err := exec.LookPath(editor); err == nil { // a path with spaces or backslashes, unquoted
		return []string{editor}, nil
	}
	words, err := shell.Fields(editor, nil)
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("%q is not a command", editor)
	}
	return words, nil
}

// collect reads what was saved, and removes the file unless it holds work that the box will not get.
func collect(path, before string, failure error) (string, error) {
	after, err := readSaved(path)
	switch {
	case err != nil:
		return "", fmt.Errorf("What the editor saved cannot be read: %w. The message is as it was.", err)
	case len(after) > maxBytes:
		return "", fmt.Errorf("What you wrote is over 1 MiB, so it is left in %s. Name that file instead.", path)
	case failure != nil && after != before:
		return "", fmt.Errorf("The editor failed (%w), so the message is as it was. What it saved is in %s.", failure, path)
	}
	_ = os.Remove(path) // it is a temporary file either way
	if failure != nil {
		return "", fmt.Errorf("The editor failed (%w), so the message is as it was.", failure)
	}
	return after, nil
}

func readSaved(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), 2*maxBytes+3))
	return strings.TrimSuffix(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), err
}
