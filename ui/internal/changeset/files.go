package changeset

import (
	"slices"

	"agent/reins/store/journal"
)

// Files lists the work among some changes, as journal.TallyOf counts it: a move is listed once, under its new path.
func Files(changes []journal.Change) []journal.NetChange {
	nets := journal.Visible(journal.Net(changes))
	moves, sources := journal.Moves(nets), map[string]bool{}
	for _, from := range moves {
		sources[from] = true
	}
	return slices.DeleteFunc(nets, func(net journal.NetChange) bool { return sources[net.Path] })
}

// Latest follows the files of the latest task that changed any. The zero Latest is ready to use.
type Latest struct {
	task      string
	changes   []journal.Change
	uncounted bool
	undone    map[string]journal.File // what an undo or a rewind has since left at a path
	assumed   []journal.Change        // by the running call, in store format 1

	files []journal.NetChange
	stale bool
}

// Apply folds the next event in.
func (l *Latest) Apply(event journal.Event) {
	switch body := event.Body.(type) {
	case journal.Forked:
		*l = Latest{}
	case journal.Intent:
		l.assumed = body.Assumed
	case journal.Result:
		if body.Outcome == journal.OK {
			l.add(event.Task, journal.Changed{Changes: l.assumed})
		}
		l.assumed = nil
	case journal.Changed:
		switch body.Task {
		case "":
			l.add(event.Task, body)
		case l.task: // a job of a task before that one is left out
			l.add(l.task, body)
		}
	case journal.Undone:
		if !body.Pending && l.undone != nil {
			for _, change := range body.Changes {
				l.undone[change.Path], l.stale = change.After, true
			}
		}
	}
}

func (l *Latest) add(task string, changed journal.Changed) {
	if !slices.ContainsFunc(changed.Changes, func(change journal.Change) bool { return !change.ByProduct }) {
		return
	}
	if task != l.task || l.undone == nil {
		*l = Latest{task: task, undone: map[string]journal.File{}}
	}
	for _, change := range changed.Changes {
		delete(l.undone, change.Path)
	}
	l.changes, l.uncounted, l.stale = append(l.changes, changed.Changes...), l.uncounted || changed.Uncounted, true
}

// Files leaves out those that have been put back. If some lines were not counted, no file has a count.
func (l *Latest) Files() []journal.NetChange {
	if !l.stale {
		return l.files
	}
	l.stale = false
	l.files = slices.DeleteFunc(Files(l.changes), func(net journal.NetChange) bool {
		now, touched := l.undone[net.Path]
		return touched && !now.Same(net.After)
	})
	if l.uncounted {
		for i := range l.files {
			l.files[i].Added, l.files[i].Removed = 0, 0
		}
	}
	return l.files
}
