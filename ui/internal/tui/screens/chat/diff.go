package chat

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/engine/transcript"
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

// inlineDiff is the diff behind a block that reports changed files. It is loaded only once that block is opened.
type inlineDiff struct {
	changes *transcript.Changes
	block   *block
	index   int // of the block

	files  []diffview.File
	cut    bool // there was more than fits
	loaded int  // how many of the changes the files stand for
}

// newChangesLine gives changes that belong to no call a block of their own.
func newChangesLine(changes *transcript.Changes) *inlineDiff {
	d := &inlineDiff{changes: changes}
	d.block = &block{kind: foldable, tight: true, text: label.ChangesLine(changes), draw: func(p painter) []string {
		return append(quietBlock("±", d.block.text).draw(p), marked(indent+indent, d.rows(p.narrower()))...)
	}}
	return d
}

func (d *inlineDiff) rows(p painter) []string {
	switch {
	case d == nil || !p.expanded:
		return nil
	case d.loaded == 0:
		return []string{p.theme.Muted.Render(review.Reading)}
	}
	page := diffview.NewPage(p.theme, p.width-len(indent))
	for _, file := range d.files {
		page.AddFile(file)
	}
	if d.cut {
		page.Add(p.prose("… and more, which /diff shows", p.theme.Muted)...)
	}
	return page.Rows(0, page.Len())
}

// stale reports whether there are changes that the diff does not show yet.
func (d *inlineDiff) stale() bool {
	return d.loaded < len(d.changes.Files)
}

// load reads the diff outside Update, and then runs done inside it.
func (d *inlineDiff) load(session engine.Session, done func() tea.Cmd) tea.Cmd {
	changes := slices.Clip(d.changes.Files)
	read := func() ([]engine.FileChange, error) { return session.Files().Diff(changes), nil }
	return screen.After(read, func(all []engine.FileChange, _ error) tea.Cmd {
		d.files, d.cut = startOfDiffs(all)
		d.loaded, d.block.lines = len(changes), nil
		return done()
	})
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
