// Package changeset sorts a session's changes to files by what made them, so that every front end tells the same of a call.
// It reads only the events, and so never waits.
package changeset

import (
	"cmp"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

const subjectWidth = 40

// Set is what one call changed, or the checks of one task, or one job in the background during one task.
type Set struct {
	Call      string // empty for the checks
	Changes   []journal.Change
	Tally     journal.Tally
	Uncounted bool // the tally lacks some lines
	Apart     bool // no call's line tells of it, so it needs a line of its own

	subject   string
	announced bool
}

// Summary is as label.Changed. It is empty for a nil Set.
func (s *Set) Summary() string {
	if s == nil {
		return ""
	}
	tally := s.Tally
	if s.Uncounted {
		tally.Added, tally.Removed = 0, 0
	}
	return label.Changed(tally)
}

// Line tells of a Set that is Apart.
func (s *Set) Line() string {
	summary := cmp.Or(s.Summary(), "nothing in the end")
	if s.Call == "" {
		return "changed by the checks: " + summary
	}
	return "changed in the background by " + cells.Cut(cells.Line(cmp.Or(s.subject, "a command")), subjectWidth) + ": " + summary
}

// Tracker follows a session's events. The zero Tracker is ready to use.
type Tracker struct {
	calls map[string]*call // those that have started
	apart map[string]*Set  // of the present task, by call
}

type call struct {
	subject       string
	writes, ended bool
	set           *Set
}

// Apply returns the Set that the event adds to, if any. isNew is true the first time that the Set has something to show.
// A file tool has none, since its own note and diff tell of its change.
func (t *Tracker) Apply(event journal.Event) (set *Set, isNew bool) {
	if t.calls == nil {
		t.calls, t.apart = map[string]*call{}, map[string]*Set{}
	}
	switch body := event.Body.(type) {
	case journal.Started:
		clear(t.apart)
	case journal.Intent:
		if t.calls[event.Call] == nil || t.calls[event.Call].ended { // a call may have several steps
			t.calls[event.Call] = &call{subject: body.Subject, writes: body.Change != nil || body.Assumed != nil}
		}
	case journal.Result:
		if c := t.calls[event.Call]; c != nil {
			c.ended = true
		}
	case journal.Changed:
		if set = t.setFor(event.Call); set != nil {
			set.Changes, set.Uncounted = append(set.Changes, body.Changes...), set.Uncounted || body.Uncounted
			set.Tally = journal.TallyOf(set.Changes)
			isNew = !set.announced && set.Summary() != ""
			set.announced = set.announced || isNew
		}
	}
	return set, isNew
}

func (t *Tracker) setFor(id string) *Set {
	c := cmp.Or(t.calls[id], &call{ended: true})
	switch {
	case c.writes:
		return nil
	case !c.ended:
		c.set = cmp.Or(c.set, &Set{Call: id})
		return c.set
	case t.apart[id] == nil:
		t.apart[id] = &Set{Call: id, Apart: true, subject: c.subject}
	}
	return t.apart[id]
}

// Of returns what a call changed before its Result, or nil.
func (t *Tracker) Of(call string) *Set {
	if c := t.calls[call]; c != nil {
		return c.set
	}
	return nil
}

// Counts is a Set in JSON. Scripts rely on it: fields may be added, and none may change.
type Counts struct {
	Files     int  `json:"files"`
	Added     int  `json:"added"` // lines
	Removed   int  `json:"removed"`
	Unsure    int  `json:"unsure"`              // of the files, those that something else may have changed
	Git       bool `json:"git"`                 // git's own files changed
	Uncounted bool `json:"uncounted,omitempty"` // there was too much text to count every line
}

// Counts is nil if there is nothing to show.
func (s *Set) Counts() *Counts {
	if s.Summary() == "" {
		return nil
	}
	t := s.Tally
	return &Counts{Files: t.Files, Added: t.Added, Removed: t.Removed, Unsure: t.Unsure, Git: t.Git, Uncounted: s.Uncounted}
}
