package review

import (
	"errors"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/undotext"
)

var (
	scopeKey   = keys.New("diff.scope", "in /diff, the whole session or the task", "a")
	earlierKey = keys.New("diff.earlier", "in /diff and /undo, the task before", "e")
)

// Diff shows what the latest task has changed, or with "all" the whole session.
func (h Host) Diff(scope string) tea.Cmd {
	switch scope {
	case "":
		return h.open(h.taskPage(""))
	case "all":
		return h.open(h.sessionPage)
	}
	return h.fail(errors.New("/diff shows what the task changed, and /diff all what the whole session did."))
}

func (h Host) taskPage(task string) func() (*page, error) {
	return func() (*page, error) {
		changes, err := h.Session.Files().Changes(task)
		if errors.Is(err, engine.ErrNoChanges) {
			return nil, noChanges
		} else if err != nil {
			return nil, err
		}
		remarks := undotext.NotCovered(changes)
		if len(changes.Files) == 0 {
			remarks = undotext.NoFiles(changes)
		} else if changes.Undone {
			remarks = []string{"This was undone."}
		}
		p := h.newPage("Changes: "+changes.Goal, changes.Files, stateNote, remarks...)
		p.offer("whole session", action{key: scopeKey, turn: h.sessionPage})
		if changes.Earlier != "" {
			p.offer("task before", action{key: earlierKey, turn: h.taskPage(changes.Earlier)})
		}
		return p, nil
	}
}

func (h Host) sessionPage() (*page, error) {
	changes, err := h.Session.Files().AllChanges()
	if errors.Is(err, engine.ErrNoChanges) || err == nil && len(changes.Files) == 0 {
		return nil, nothing("This session has left no file different")
	} else if err != nil {
		return nil, err
	}
	p := h.newPage("Whole session: "+changes.Goal, changes.Files, stateNote)
	p.offer("latest task", action{key: scopeKey, turn: h.taskPage("")})
	return p, nil
}
