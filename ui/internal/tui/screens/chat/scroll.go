package chat

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// position is a line of the transcript. It names an entry, so that it stays put while more is added below.
type position struct {
	entry, line int
	ink         int // how much text of the entry is above it; 0 until a new layout needs to know
}

func (p position) before(other position) bool {
	return p.entry < other.entry || p.entry == other.entry && p.line < other.line
}

// view returns the lines in view, which are fewer than height while the conversation is short.
func (t *transcript) view(height int, tail []string) []string {
	t.height, t.tail = height, tail
	var lines []string
	for at := t.first(); at.entry <= len(t.entries) && len(lines) < height; at = (position{entry: at.entry + 1}) {
		rest := t.lines(at.entry)
		for n := at.line; n < len(rest) && len(lines) < height; n++ {
			lines = append(lines, t.pointAt(position{entry: at.entry, line: n}, rest[n]))
		}
	}
	return lines
}

// pointAt puts a bar in the margin of what is selected, or of the match that a search has come to.
func (t *transcript) pointAt(at position, line string) string {
	selected := at.entry == t.selected && (at.line > 0 || line != "")
	if selected || t.search.isAt(at.entry) && at.line == t.search.line {
		return t.look.theme.Accent.Render("▌") + ansi.TruncateLeft(line, 1, "")
	}
	return line
}

// scroll moves by lines and by pages. Reaching the end follows it again.
func (t *transcript) scroll(lines, pages int) {
	t.top = new(t.shift(t.first(), lines+pages*max(1, t.height-2)))
	t.first()
}

// bringIntoView holds the view still, unless it must move to show a line.
func (t *transcript) bringIntoView(at position) {
	top := t.first()
	if at.before(top) || t.shift(top, t.height-1).before(at) {
		top = t.shift(at, -t.height/3)
	}
	t.top = &top
}

func (t *transcript) follow() {
	t.top = nil
}

func (t *transcript) scrolled() bool {
	return t.top != nil
}

// first returns the top line in view, which is never past that of the last page.
func (t *transcript) first() position {
	last := t.shift(position{entry: len(t.entries), line: len(t.tail)}, -t.height)
	if t.top != nil && t.top.before(last) {
		return *t.top
	}
	t.top = nil
	return last
}

func (t *transcript) shift(from position, by int) position {
	at := position{entry: from.entry, line: from.line + by}
	for at.line < 0 && at.entry > 0 {
		at.entry--
		at.line += len(t.lines(at.entry))
	}
	for at.entry < len(t.entries) && at.line >= len(t.lines(at.entry)) {
		at.line -= len(t.lines(at.entry))
		at.entry++
	}
	at.line = max(0, at.line)
	return at
}

// redraw makes a change to how entries are drawn, and keeps the same words at the top of the view.
func (t *transcript) redraw(change func()) {
	top := t.top
	anchored := top != nil && top.entry < len(t.entries) && top.line > 0
	if anchored && top.ink == 0 {
		lines := t.lines(top.entry)
		top.ink = ink(lines[:min(top.line, len(lines))]...)
	}
	change()
	for _, e := range t.entries {
		e.lines = nil
	}
	if anchored {
		above := 0
		for n, line := range t.lines(top.entry) {
			if top.line, above = n, above+ink(line); above > top.ink {
				break
			}
		}
	}
}

// ink measures text in a way that wrapping does not change.
func ink(lines ...string) (size int) {
	for _, line := range lines {
		plain := ansi.Strip(line)
		size += len(plain) - strings.Count(plain, " ")
	}
	return size
}
