package chat

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/changeset"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/review"
	"agent/reins/ui/internal/tui/widgets/diffview"
)

// The most of a diff that opens inside the conversation.
const (
	inlineFiles = 100
	inlineBytes = 64 << 10
)

// inlineDiff is the diff behind a line that tells of changes. It is read only once that line is opened.
type inlineDiff struct {
	set   *changeset.Set
	entry *entry
	index int // of the entry

	files  []diffview.File
	cut    bool // there was more than fits
	loaded int  // how many of the set's changes the files stand for
}

func (d *inlineDiff) rows(l look) []string {
	switch {
	case d == nil || !l.detail:
		return nil
	case d.loaded == 0:
		return []string{l.theme.Muted.Render(review.Reading)}
	}
	page := diffview.NewPage(l.theme, l.width-len(indent))
	for _, file := range d.files {
		page.AddFile(file)
	}
	if d.cut {
		page.Add(l.prose("… and more, which /diff shows", l.theme.Muted)...)
	}
	return page.Rows(0, page.Len())
}

// startOfDiffs also reports whether it has left any out.
func startOfDiffs(all []engine.FileChange) (files []diffview.File, cut bool) {
	files, room := review.Files(all[:min(len(all), inlineFiles)]), inlineBytes
	for i, file := range files {
		if len(file.Diff) > room {
			files[i].Diff = strings.Clone(file.Diff[:strings.LastIndexByte(file.Diff[:room], '\n')+1])
			return slices.Clone(files[:i+1]), true
		}
		room -= len(file.Diff)
	}
	return files, len(all) > len(files)
}

// loadDiffs reads the diffs of the lines that are open, one at a time and the latest first.
func (t *transcript) loadDiffs(session engine.Session) tea.Cmd {
	if t.loadingDiff {
		return nil
	}
	for _, d := range slices.Backward(t.diffs) {
		changes := slices.Clip(d.set.Changes)
		if d.loaded == len(changes) || !t.isOpen(d.index) && !t.search.isAt(d.index) {
			continue
		}
		t.loadingDiff = true
		return screen.After(func() ([]engine.FileChange, error) { return session.Files().Diff(changes), nil }, func(all []engine.FileChange, _ error) tea.Cmd {
			d.files, d.cut = startOfDiffs(all)
			t.loadingDiff, d.loaded, d.entry.lines = false, len(changes), nil
			return t.loadDiffs(session)
		})
	}
	return nil
}

// noteChanges puts what an event tells of changed files on its call's line, or on one quiet line of its own.
func (s *story) noteChanges(event journal.Event) {
	s.changedFiles.Apply(event)
	set, isNew := s.changes.Apply(event)
	if set == nil {
		return
	}
	if c := s.calls[event.Call]; isNew && !set.Apart && c != nil {
		c.changes = &inlineDiff{set: set, entry: c.entry, index: c.index}
		s.diffs = append(s.diffs, c.changes)
	} else if isNew {
		d := &inlineDiff{set: set}
		d.entry = &entry{kind: foldable, tight: true, draw: func(l look) []string {
			return append(quietEntry("±", set.Line()).draw(l), marked(indent+indent, d.rows(l.narrower()))...)
		}}
		s.add(d.entry)
		d.index, s.diffs = len(s.entries)-1, append(s.diffs, d)
	}
	for _, d := range slices.Backward(s.diffs) {
		if d.set == set {
			if d.entry.lines = nil; set.Apart {
				d.entry.text, d.entry.haystack = set.Line(), ""
			}
			return
		}
	}
}

func undoneEntry(undone journal.Undone) *entry {
	const named = 3
	mark, what := "↶", "undone: put back "
	if undone.Redo {
		mark, what = "↷", "took the undo back: changed "
	} else if undone.Rewind > 0 {
		what = fmt.Sprintf("rewound to before message %d: put back ", undone.Rewind)
	}
	var names []string
	for _, file := range changeset.Files(undone.Changes) {
		names = append(names, label.Path(file.Name()))
	}
	var all string
	if len(names) > named {
		all, names = strings.Join(names, "\n"), []string{label.Plural(len(names), "file")}
	}
	if slices.ContainsFunc(undone.Changes, func(change journal.Change) bool { return change.Git }) {
		names = append(names, "git's own files")
	} else if names == nil {
		names = []string{"files that tools had made"}
	}
	if all != "" {
		return foldedEntry(mark, what+strings.Join(names, ", "), all)
	}
	return quietEntry(mark, what+strings.Join(names, ", "))
}
