package chat

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/tui/screen"
)

// This file keeps a long conversation from filling memory. Its start is forgotten, and read again when the user looks back.

// keptBlocks is how many stay at the least.
const keptBlocks = 500

// forgetStart replaces the first blocks with one that says so. The user must not be looking at them.
func (c *conversation) forgetStart() (forgot bool) {
	gone := len(c.blocks) - keptBlocks - 1
	if gone < keptBlocks || len(c.calls) > 0 {
		return false
	}
	c.blocks, c.isPartial = slices.Concat([]*block{quietBlock("·", "Reading the earlier messages…")}, c.blocks[gone+1:]), true
	c.diffs = slices.DeleteFunc(c.diffs, func(diff *inlineDiff) bool { return diff.index <= gone })
	for _, diff := range c.diffs {
		diff.index -= gone
	}
	return true
}

// freeMemory comes as each task begins.
func (v *viewport) freeMemory() {
	v.painter.markdown.Forget()
	if !v.scrolled() && !v.browsing() && v.conversation.forgetStart() {
		clear(v.opened)
	}
}

// wantsStart reports whether the user has come to the part that was forgotten, or searches it.
func (v *viewport) wantsStart() bool {
	return v.conversation.isPartial && (v.search != nil || v.top != nil && v.top.block == 0)
}

// recallStart reads the whole conversation again, if that is wanted. The chat's own notes do not come back.
func (m *Model) recallStart() tea.Cmd {
	if m.recalling || !m.viewport.wantsStart() {
		return nil
	}
	m.recalling = true
	read := func() (engine.Update, error) { return m.Session.Watch().Next(m.ctx) }
	return screen.After(read, func(past engine.Update, err error) tea.Cmd {
		c, v := m.conversation, m.viewport
		if m.recalling = false; err != nil {
			m.banner.err = err.Error()
			return nil
		}
		if len(past.Events) < c.reader.Seq { // more has happened meanwhile
			return m.recallStart()
		}
		whole := newConversation()
		whole.read(past.Events[:c.reader.Seq])
		whole.reports = c.reports
		added := max(0, len(whole.blocks)-len(c.blocks)+c.drafted)
		*c, v.selected = *whole, none
		clear(v.opened)
		if v.top != nil && !v.wantsTop {
			v.top = &position{block: v.top.block + added}
		}
		if v.search != nil {
			v.search.from += added
			v.search.queryChanged()
		}
		return nil
	})
}
