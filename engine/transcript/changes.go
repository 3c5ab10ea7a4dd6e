package transcript

import (
	"slices"

	"agent/reins/store/journal"
)

// changeSorter puts each change to files on the entry of what made it.
type changeSorter struct {
	ran   map[string]ranCall // every call that has run, since any may have left a job in the background
	apart map[string]*Entry  // the present task's FilesChanged entries, by call
	shown map[*Entry]bool    // which of those have been added to the transcript
}

// mostRanCalls bounds what a long session keeps. A job that is older then has its changes shown without its command.
const mostRanCalls = 2000

type ranCall struct {
	subject         string
	fileTool, ended bool
}

func (s *changeSorter) follow(event journal.Event) {
	if s.ran == nil {
		s.ran, s.apart, s.shown = map[string]ranCall{}, map[string]*Entry{}, map[*Entry]bool{}
	}
	switch body := event.Body.(type) {
	case journal.Started:
		if len(s.ran) > mostRanCalls {
			clear(s.ran)
		}
		clear(s.apart)
		clear(s.shown)
	case journal.Intent:
		if call, known := s.ran[event.Call]; !known || call.ended { // a call in several parts is named after its first
			s.ran[event.Call] = ranCall{subject: body.Subject, fileTool: body.Change != nil || body.Assumed != nil}
		}
	case journal.Result:
		if call, known := s.ran[event.Call]; known {
			call.ended = true
			s.ran[event.Call] = call
		}
	}
}

// add returns the entry that shows the change, or nil if none does yet. open is the call's entry, if it has no result.
func (s *changeSorter) add(id string, open *Entry, changed journal.Changed) (entry *Entry, isNew bool) {
	call, ran := s.ran[id]
	switch {
	case call.fileTool, changed.TakenBack: // its diff shows the change, or the next attempt's entry does
		return nil, false
	case ran && open != nil:
		if open.Call.Changes == nil {
			open.Call.Changes = &Changes{Call: id}
		}
		open.Call.Changes.add(changed)
		return open, false
	}
	if entry = s.apart[id]; entry == nil {
		entry = &Entry{Kind: FilesChanged, Changes: &Changes{Call: id, Command: call.subject}}
		s.apart[id] = entry
	}
	entry.Changes.add(changed)
	switch {
	case s.shown[entry]:
		return entry, false
	case entry.Changes.Empty():
		return nil, false
	}
	s.shown[entry] = true
	return entry, true
}

func (c *Changes) add(changed journal.Changed) {
	c.Files, c.Uncounted = journal.Joined(c.Files, changed.Changes), c.Uncounted || changed.Uncounted
	c.Tally = journal.TallyOf(c.Files)
}

// NetFiles lists the work among some changes, as journal.TallyOf counts it: a move is listed once, under its new path.
func NetFiles(changes []journal.Change) []journal.NetChange {
	nets := journal.Visible(journal.Net(changes))
	movedFrom := map[string]bool{}
	for _, from := range journal.Moves(nets) {
		movedFrom[from] = true
	}
	return slices.DeleteFunc(nets, func(net journal.NetChange) bool { return movedFrom[net.Path] })
}

// latestFiles follows the files of the latest task that changed any.
type latestFiles struct {
	task      string
	changes   []journal.Change
	uncounted bool
	undone    map[string]journal.File // what an undo or a rewind has since left at a path
	assumed   []journal.Change        // by the running call, in store format 1

	cached []journal.NetChange
	stale  bool
}

func (l *latestFiles) follow(event journal.Event) {
	switch body := event.Body.(type) {
	case journal.Forked:
		*l = latestFiles{}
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
		case l.task: // a job of any earlier task is left out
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

func (l *latestFiles) add(task string, changed journal.Changed) {
	if !slices.ContainsFunc(changed.Changes, func(change journal.Change) bool { return !change.ByProduct }) {
		return
	}
	if task != l.task || l.undone == nil {
		*l = latestFiles{task: task, undone: map[string]journal.File{}}
	}
	for _, change := range changed.Changes {
		delete(l.undone, change.Path)
	}
	l.changes, l.uncounted, l.stale = journal.Joined(l.changes, changed.Changes), l.uncounted || changed.Uncounted, true
}

func (l *latestFiles) list() []journal.NetChange {
	if !l.stale {
		return l.cached
	}
	l.stale = false
	l.cached = slices.DeleteFunc(NetFiles(l.changes), func(net journal.NetChange) bool {
		now, touched := l.undone[net.Path]
		return touched && !now.Same(net.After)
	})
	if l.uncounted {
		for i := range l.cached {
			l.cached[i].Added, l.cached[i].Removed = 0, 0
		}
	}
	return l.cached
}
