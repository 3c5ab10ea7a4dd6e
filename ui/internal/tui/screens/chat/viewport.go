package chat

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

const none = -1 // in place of a block's index

// viewport shows a part of the conversation, and keeps what the user has scrolled to, opened, selected and searched for.
//
// It is not Bubbles' viewport, which needs every line before it can show one: drawing 10,000 messages takes 1.7 s,
// where this opens them in 16 ms (speed_test.go).
type viewport struct {
	conversation *conversation
	banner       *banner

	painter       painter
	themeName     string // the one that the blocks' lines were drawn in
	hideReasoning bool
	opened        map[int]bool // blocks that were opened or folded one by one
	loadingDiff   bool

	selected int
	search   *search // nil while there is none

	tail   []string  // the lines after the last block
	height int       // of the last view
	top    *position // where the user has scrolled to; nil follows the end

	wantsTop bool // the last key asked for the very start
}

// position is a line of the conversation. It names a block, so that it stays put while more is added below.
type position struct {
	block, line int
	offset      int // the textSize of the block's lines above it; 0 until a new layout needs to know
}

func (p position) before(other position) bool {
	return p.block < other.block || p.block == other.block && p.line < other.line
}

func newViewport(theme *themes.Theme, c *conversation, b *banner) *viewport {
	return &viewport{conversation: c, banner: b, painter: painter{theme: theme, markdown: markdown.New(theme)}, opened: map[int]bool{}, selected: none}
}

// key takes the keys that move about the conversation: scroll, expand, search, select and copy.
func (v *viewport) key(key tea.KeyMsg) (cmd tea.Cmd, taken bool) {
	switch v.wantsTop = topKey.Matches(key); {
	case pageUpKey.Matches(key):
		v.scroll(0, -1)
	case pageDownKey.Matches(key):
		v.scroll(0, 1)
	case v.wantsTop:
		v.top = &position{}
	case bottomKey.Matches(key):
		v.follow()
	case expandKey.Matches(key):
		v.redraw(func() {
			v.painter.expanded = !v.painter.expanded
			clear(v.opened)
		})
	case v.search != nil:
		v.search.key(key)
	case searchKey.Matches(key):
		startSearch(v, "")
	case v.selection() != nil:
		return v.selectionKey(key, v.selection())
	case selectKey.Matches(key):
		v.selected = none
		v.selectNext(-1)
	case copyKey.Matches(key):
		cmd = copyAnswer(v.banner, v.conversation.blocks, "")
	default:
		v.selected = none
		return nil, false
	}
	return cmd, true
}

// browsing reports whether the keys go to a search or a selection, and not to the input.
func (v *viewport) browsing() bool {
	return v.search != nil || v.selection() != nil
}

func (v *viewport) stopBrowsing() {
	if v.selected = none; v.search != nil {
		v.search.close()
	}
}

// fit draws everything afresh if the width or the theme has changed.
func (v *viewport) fit(width int) {
	if width != v.painter.width || v.themeName != v.painter.theme.Name {
		v.redraw(func() { v.painter.width, v.themeName = width, v.painter.theme.Name })
	}
}

// view returns the lines in view, which are fewer than height while the conversation is short.
func (v *viewport) view(height int, tail []string) []string {
	v.height, v.tail = height, tail
	var lines []string
	for at := v.first(); at.block <= len(v.conversation.blocks) && len(lines) < height; at = (position{block: at.block + 1}) {
		rest := v.lines(at.block)
		for n := at.line; n < len(rest) && len(lines) < height; n++ {
			lines = append(lines, v.withCursor(position{block: at.block, line: n}, rest[n]))
		}
	}
	return lines
}

// withCursor puts a bar in the margin of what is selected, or of the match that a search has come to.
func (v *viewport) withCursor(at position, line string) string {
	selected := at.block == v.selected && (at.line > 0 || line != "")
	if selected || v.search.isAt(at.block) && at.line == v.search.line {
		return v.painter.theme.Accent.Render("▌") + ansi.TruncateLeft(line, 1, "")
	}
	return line
}

// lines returns block i, or the tail after the last. A block is drawn only once it comes into view.
func (v *viewport) lines(i int) []string {
	if i >= len(v.conversation.blocks) {
		return v.tail
	}
	b := v.conversation.blocks[i]
	if b.lines == nil && !v.hidden(i) {
		p := v.painter
		p.expanded = v.isOpen(i) || v.search.isAt(i)
		if b.lines = b.draw(p); v.spaced(i) {
			b.lines = slices.Concat([]string{""}, b.lines)
		}
		if v.search != nil {
			b.lines = v.search.mark(i, b.lines)
		}
	}
	return b.lines
}

// spaced reports whether a block has a blank line before it: it has, unless both it and the one before are tight.
func (v *viewport) spaced(i int) bool {
	b, before := v.conversation.blocks[i], i-1
	for before >= 0 && v.hidden(before) {
		before--
	}
	return before >= 0 && !b.attached && (!b.tight || !v.conversation.blocks[before].tight)
}

func (v *viewport) hidden(i int) bool {
	return v.hideReasoning && v.conversation.blocks[i].kind == reasoning
}

func (v *viewport) isOpen(i int) bool {
	if open, toggled := v.opened[i]; toggled {
		return open
	}
	return v.painter.expanded
}

// loadDiffs reads the diffs of the blocks that are open, one at a time and the latest first.
func (v *viewport) loadDiffs(session engine.Session) tea.Cmd {
	if v.loadingDiff {
		return nil
	}
	for _, diff := range slices.Backward(v.conversation.diffs) {
		if diff.stale() && (v.isOpen(diff.index) || v.search.isAt(diff.index)) {
			v.loadingDiff = true
			return diff.load(session, func() tea.Cmd {
				v.loadingDiff = false
				return v.loadDiffs(session)
			})
		}
	}
	return nil
}

// scroll moves by lines and by pages. Reaching the end follows it again.
func (v *viewport) scroll(lines, pages int) {
	v.top = new(v.shift(v.first(), lines+pages*max(1, v.height-2)))
	v.first()
}

// bringIntoView holds the view still, unless it must move to show a line.
func (v *viewport) bringIntoView(at position) {
	top := v.first()
	if at.before(top) || v.shift(top, v.height-1).before(at) {
		top = v.shift(at, -v.height/3)
	}
	v.top = &top
}

func (v *viewport) follow() {
	v.top = nil
}

func (v *viewport) scrolled() bool {
	return v.top != nil
}

// first returns the top line in view, which is never past that of the last page.
func (v *viewport) first() position {
	last := v.shift(position{block: len(v.conversation.blocks), line: len(v.tail)}, -v.height)
	if v.top != nil && v.top.before(last) {
		return *v.top
	}
	v.top = nil
	return last
}

// shift returns the position some lines further down, or up.
func (v *viewport) shift(from position, by int) position {
	at := position{block: from.block, line: from.line + by}
	for at.line < 0 && at.block > 0 {
		at.block--
		at.line += len(v.lines(at.block))
	}
	for at.block < len(v.conversation.blocks) && at.line >= len(v.lines(at.block)) {
		at.line -= len(v.lines(at.block))
		at.block++
	}
	at.line = max(0, at.line)
	return at
}

// redraw makes a change to how blocks are drawn, and keeps the same words at the top of the view.
func (v *viewport) redraw(change func()) {
	top := v.top
	anchored := top != nil && top.block < len(v.conversation.blocks) && top.line > 0
	if anchored && top.offset == 0 {
		lines := v.lines(top.block)
		top.offset = textSize(lines[:min(top.line, len(lines))]...)
	}
	change()
	for _, b := range v.conversation.blocks {
		b.lines = nil
	}
	if anchored {
		above := 0
		for n, line := range v.lines(top.block) {
			if top.line, above = n, above+textSize(line); above > top.offset {
				break
			}
		}
	}
}

// textSize measures text in a way that wrapping does not change.
func textSize(lines ...string) (size int) {
	for _, line := range lines {
		plain := ansi.Strip(line)
		size += len(plain) - strings.Count(plain, " ")
	}
	return size
}

// lastInView is the index of the block at the foot of the view.
func (v *viewport) lastInView() int {
	return v.shift(v.first(), v.height-1).block
}
