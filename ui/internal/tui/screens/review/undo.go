package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/widgets/diffview"
	"agent/reins/ui/internal/undotext"
)

var unsureKey = keys.New("diff.unsure", "in /undo, include the unsure changes", "u")

// Undo offers to take back the task whose ID starts so, or else the latest.
func (h Host) Undo(start string) tea.Cmd {
	return h.open(func() (*page, error) {
		task, err := h.taskWithID(start)
		if err != nil {
			return nil, err
		}
		return h.undoPage(engine.UndoOptions{Task: task})()
	})
}

// taskWithID finds rewinds too. The session's own ID stands for its latest task, as it does in a shell.
func (h Host) taskWithID(start string) (string, error) {
	if strings.HasPrefix(h.Session.ID(), start) {
		return "", nil
	}
	var found []string
	for _, event := range eventsOf(h.Session) {
		id := event.Task
		if undone, isUndo := event.Body.(journal.Undone); isUndo {
			id = undone.Task
		}
		if strings.HasPrefix(id, start) && !slices.Contains(found, id) {
			found = append(found, id)
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("No task of this session has an ID that starts with %.20q. /undo alone shows the latest, and %s", start, earlierKey.Hint("there the one before."))
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("Several tasks have an ID that starts with %q; give more of it.", start)
}

func (h Host) undoPage(options engine.UndoOptions) func() (*page, error) {
	return func() (*page, error) {
		from := originOf(eventsOf(h.Session))
		changes, err := h.Session.Files().PreviewUndo(options)
		switch none := errors.Is(err, engine.ErrNoChanges); {
		case none && options.Task != "":
			return nil, nothing("That task has changed no file that this session can undo")
		case none && from.untouched:
			return h.returnPage(from), nil
		case none:
			return nil, noChanges
		case err != nil:
			return nil, err
		}
		u := undo{Host: h, options: engine.UndoOptions{Task: changes.Task, Unsure: options.Unsure}, redo: changes.Undone}
		if changes.Task == from.rewind && !changes.Undone {
			u.returnTo = from.session
		}
		return u.page(u.relevant(changes)), nil
	}
}

// undo is an undo or redo that the user has yet to confirm.
type undo struct {
	Host
	options  engine.UndoOptions
	redo     bool
	returnTo string // a session, if this takes back a rewind that left it
}

func (u undo) relevant(changes engine.Changes) engine.Changes {
	if u.options.Unsure {
		return undotext.WithoutPutBack(changes)
	}
	return changes
}

func (u undo) page(changes engine.Changes) *page {
	due, remarks := undotext.Rewritten(changes), undotext.NotCovered(changes)
	if changes.Rewind > 0 {
		remarks = append(remarks, "The rewind made these changes.")
	}
	var question string
	switch {
	case len(changes.Files) == 0:
		remarks = append(undotext.NoFiles(changes), "So there is nothing to put back.")
	case len(due) == 0 && u.returnTo != "":
		question = "No file can be put back. Return to the session from before the rewind?"
	case len(due) == 0:
		remarks = append(remarks, "None of these files can be put back.")
	case u.redo:
		remarks, question = nil, fmt.Sprintf("This was undone. Take the undo back, and change %s again?", undotext.Count(due))
	case u.returnTo != "":
		question = fmt.Sprintf("Put back %s, and return to the session from before the rewind?", undotext.Count(due))
	case u.options.Unsure:
		question = fmt.Sprintf("Undo this with its unsure changes, and put back %s?", undotext.Count(due))
	default:
		question = fmt.Sprintf("Undo this, and put back %s?", undotext.Count(due))
	}
	if changes.Earlier != "" && question == "" {
		remarks = append(remarks, "To undo the task before it: /undo "+undotext.ShortID(changes.Earlier))
	}
	p := u.newPage("Undo: "+changes.Goal, leftFirst(changes.Files), undoNote, remarks...)
	if p.Question = question; question != "" {
		p.offer("yes", action{key: diffview.YesKey, work: u.carryOut})
	}
	if other := u.undoPage(engine.UndoOptions{Task: changes.Task, Unsure: !u.options.Unsure}); u.options.Unsure {
		p.offer("leave unsure", action{key: unsureKey, turn: other})
	} else if len(undotext.Unsure(changes)) > 0 {
		p.offer("include unsure", action{key: unsureKey, turn: other})
	}
	if changes.Earlier != "" {
		p.offer("task before", action{key: earlierKey, turn: u.undoPage(engine.UndoOptions{Task: changes.Earlier})})
	}
	return p
}

// leftFirst keeps what will stay as it is from being lost among thousands of files.
func leftFirst(files []engine.FileChange) []engine.FileChange {
	left := slices.DeleteFunc(slices.Clone(files), func(file engine.FileChange) bool { return file.Left == "" })
	return append(left, undotext.Rewritten(engine.Changes{Files: files})...)
}

func (u undo) carryOut() Report {
	changes, err := u.Session.Files().Undo(u.options)
	changes = u.relevant(changes)
	report := Report{Err: err}
	report.Lines, report.More = undotext.Left(changes)
	if u.returnTo != "" && err == nil {
		return u.goBack(u.returnTo, report)
	}
	if changes.Undone && !u.redo {
		report.Lines = append(report.Lines, undotext.NotCovered(changes)...)
		again := "/undo again takes this back."
		if unsure := undotext.Unsure(changes); len(unsure) > 0 {
			again += fmt.Sprintf(" There, %s %s too.", unsureKey.Hint("puts back"), label.Plural(len(unsure), "unsure file"))
		}
		report.Lines = append(report.Lines, again)
	}
	return u.placed(report)
}

// returnPage undoes a rewind that put no file back.
func (h Host) returnPage(from origin) *page {
	p := h.newPage("Undo: the move to this fork", nil, nil, "No file was put back when this session was forked, so none will change.")
	p.Question = "Return to the session that it came from?"
	p.offer("yes", action{key: diffview.YesKey, work: func() Report { return h.goBack(from.session, Report{}) }})
	return p
}

func (h Host) goBack(session string, report Report) Report {
	if parent, err := h.Open(session); err != nil {
		report.Err = fmt.Errorf("cannot return to the session that this one came from: %w", err)
	} else {
		report.MoveTo = parent
		report.Lines = append([]string{"Returned from the fork, which is kept as session " + h.Session.ID() + "."}, report.Lines...)
	}
	return h.placed(report)
}

// origin is where a fork came from. It is zero for any other session.
type origin struct {
	session   string
	rewind    string // the ID of the rewind that made the fork, if that put files back
	untouched bool   // no task has started in the fork
}

func originOf(events []journal.Event) (from origin) {
	messages := 0
	for _, event := range events {
		switch body := event.Body.(type) {
		case journal.Message:
			messages++
		case journal.Forked:
			from = origin{session: body.Session, untouched: true}
		case journal.Started:
			from.untouched = false
		case journal.Undone:
			if from.untouched && body.Rewind > messages { // only the parent has that message
				from.rewind = body.Task
			}
		}
	}
	return from
}
