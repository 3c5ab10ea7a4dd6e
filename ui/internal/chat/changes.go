package chat

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/diffview"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/screen"
)

func (m *Model) latestChanges() (engine.Changes, error) { return m.Session.Changes("") }

// countChanges keeps the list of changed files up to date, with one reading at a time.
func (m *Model) countChanges() tea.Cmd {
	if !m.transcript.filesChanged || m.margins.counting {
		return nil
	}
	m.transcript.filesChanged, m.margins.counting = false, true
	return screen.After(m.latestChanges, func(changes engine.Changes, _ error) tea.Cmd { // /diff says what is wrong
		m.margins.counting = false
		m.margins.files = slices.DeleteFunc(changes.Files, func(file engine.FileChange) bool { return file.State == engine.FilePutBack })
		return m.countChanges()
	})
}

// review puts the latest changes on a screen of their own, once prepare has had its say.
func (m *Model) review(title string, note func(engine.FileChange) string, prepare func(*diffview.Model, engine.Changes)) tea.Cmd {
	return screen.After(m.latestChanges, func(changes engine.Changes, err error) tea.Cmd {
		if errors.Is(err, engine.ErrNoChanges) {
			m.margins.flash = "No task in this session has changed a file"
			return nil
		} else if err != nil {
			m.trouble = err.Error()
			return nil
		}
		files := make([]diffview.File, len(changes.Files))
		for i, file := range changes.Files {
			files[i] = diffview.File{Path: file.Path, Diff: strings.ReplaceAll(file.Diff, "\r\n", "\n"), Added: file.Added, Removed: file.Removed, Note: note(file)}
		}
		view := diffview.New(m.theme, title+": "+changes.Goal, files)
		prepare(view, changes)
		return func() tea.Msg { return screen.Show{Screen: view} }
	})
}

const midway = "something else changed it during the task, so this starts from there"

func (m *Model) showDiff() tea.Cmd {
	note := func(file engine.FileChange) string {
		switch {
		case file.State != engine.FileChanged:
			return "it has been " + string(file.State)
		case file.Diff == "":
			return file.Left
		case file.Midway:
			return midway
		}
		return ""
	}
	return m.review("Changes", note, func(view *diffview.Model, changes engine.Changes) {
		if changes.Undone {
			view.Remark = "This task was undone; /undo takes that back."
		}
	})
}

func (m *Model) undo() tea.Cmd {
	if m.latest.Task.State.Active() {
		m.trouble = "A task is running; interrupt it before you undo it."
		return nil
	}
	note := func(file engine.FileChange) string {
		if file.Left != "" {
			return "it will be left: " + file.Left
		} else if file.Midway {
			return midway
		}
		return ""
	}
	return m.review("Undo", note, func(view *diffview.Model, changes engine.Changes) {
		files := len(changes.Files) - len(leftFiles(changes))
		switch {
		case files == 0:
			view.Remark = "None of these files can be put back."
		case changes.Undone:
			view.Question = fmt.Sprintf("This was undone. Take the undo back, and change %s again?", label.Plural(files, "file"))
		default:
			view.Remark, view.Question = commandsStand(changes), fmt.Sprintf("Undo this, and put back %s?", label.Plural(files, "file"))
		}
		view.Yes = screen.After(func() (engine.Changes, error) { return m.Session.Undo(engine.UndoOptions{Task: changes.Task}) }, m.afterUndo)
	})
}

func (m *Model) afterUndo(changes engine.Changes, err error) tea.Cmd {
	if err != nil {
		m.trouble = err.Error()
	}
	lines := leftFiles(changes)
	if changes.Undone {
		lines = append(lines, strings.TrimSpace(commandsStand(changes)+" /undo again takes this back."))
	}
	m.transcript.aftermath = strings.Join(lines, "\n")
	m.transcript.follow()
	return nil
}

func leftFiles(changes engine.Changes) (lines []string) {
	for _, file := range changes.Files {
		if file.Left != "" {
			lines = append(lines, fmt.Sprintf("Left %s: %s.", file.Path, file.Left))
		}
	}
	return lines
}

func commandsStand(changes engine.Changes) string {
	if changes.Unconfined == 0 {
		return ""
	}
	return fmt.Sprintf("The task ran %s. What commands did to other files, or anywhere else, is not undone.", label.Plural(changes.Unconfined, "command"))
}
