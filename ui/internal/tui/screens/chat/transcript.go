package chat

import (
	"slices"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/changeset"
	"agent/reins/ui/internal/tui/screens/review"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

const none = -1 // in place of an entry's index

// transcript holds a session's entries, and what the user has done to see them: scrolled, opened, selected or searched.
type transcript struct {
	story

	look         look
	drawnIn      string       // the theme's name
	hideThoughts bool         // reasoning is turned off
	opened       map[int]bool // entries that were opened or folded by hand
	selected     int
	search       *search // nil while there is none
	loadingDiff  bool

	tail   []string  // what follows the entries: what the task is doing, and the like
	height int       // of the last view
	top    *position // where the user has scrolled to; nil follows the end
}

// story is what the events come to, the same way for a live session and a reopened one.
type story struct {
	entries []*entry
	drafted int // how many of the last entries are the reply being streamed
	draft   engine.Draft

	calls    map[string]*call // those without a result yet
	running  *call
	planner  *call // the latest to have set the plan
	plan     []journal.PlanItem
	queued   []string
	since    time.Time     // when the task came to its present state
	usage    journal.Usage // of the last reply
	spoken   bool
	explains bool // the model is asked for its reasons
	byHand   bool // the latest call was the user's own

	changes      changeset.Tracker
	changedFiles changeset.Latest
	diffs        []*inlineDiff
	reports      []review.Report // that wait for their events
	seq          int             // of the latest event
}

func newTranscript(theme *themes.Theme) *transcript {
	return &transcript{
		story: story{calls: map[string]*call{}}, look: look{theme: theme, markdown: markdown.New(theme)},
		opened: map[int]bool{}, selected: none,
	}
}

func (s *story) add(e *entry) {
	s.setDraft(engine.Draft{})
	s.entries = append(s.entries, e)
}

// setDraft gives the reply being streamed the places that it will have once it is journalled, so that nothing then moves.
func (s *story) setDraft(draft engine.Draft) {
	if draft.Text == s.draft.Text && draft.Reasoning == s.draft.Reasoning {
		return
	}
	settled := len(s.entries) - s.drafted
	drafts := spokenEntries(draft.Reasoning, draft.Text, draft.Text == "")
	if len(drafts) == 2 && s.drafted == 2 && draft.Reasoning == s.draft.Reasoning {
		drafts[0] = s.entries[settled] // it need not be drawn again
	}
	s.entries, s.drafted, s.draft = append(s.entries[:settled], drafts...), len(drafts), draft
}

func spokenEntries(reasoning, text string, thinking bool) (entries []*entry) {
	if strings.TrimSpace(reasoning) != "" {
		entries = append(entries, reasoningEntry(reasoning, thinking))
	}
	if strings.TrimSpace(text) != "" {
		entries = append(entries, answerEntry(text))
	}
	return entries
}

// fit draws everything afresh if the width or the theme has changed.
func (t *transcript) fit(width int) {
	if width != t.look.width || t.drawnIn != t.look.theme.Name {
		t.redraw(func() { t.look.width, t.drawnIn = width, t.look.theme.Name })
	}
}

func (t *transcript) toggleDetail() {
	t.redraw(func() {
		t.look.detail = !t.look.detail
		clear(t.opened)
	})
}

func (t *transcript) isOpen(i int) bool {
	if open, byHand := t.opened[i]; byHand {
		return open
	}
	return t.look.detail
}

func (t *transcript) hidden(i int) bool {
	return t.hideThoughts && t.entries[i].kind == thought
}

// lines returns entry i, or the tail after the last. An entry is drawn only once it comes into view.
func (t *transcript) lines(i int) []string {
	if i >= len(t.entries) {
		return t.tail
	}
	e := t.entries[i]
	if e.lines == nil && !t.hidden(i) {
		l := t.look
		l.detail = t.isOpen(i) || t.search.isAt(i)
		if e.lines = e.draw(l); t.spaced(i) {
			e.lines = slices.Concat([]string{""}, e.lines)
		}
		if t.search != nil {
			e.lines = t.search.mark(i, e.lines)
		}
	}
	return e.lines
}

// spaced reports whether an entry has a blank line before it: it has, unless both it and the one before are tight.
func (t *transcript) spaced(i int) bool {
	e, before := t.entries[i], i-1
	for before >= 0 && t.hidden(before) {
		before--
	}
	return before >= 0 && !e.attached && (!e.tight || !t.entries[before].tight)
}
