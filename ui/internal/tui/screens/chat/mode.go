package chat

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
)

// modeRest is how long Shift+Tab must rest on a mode before it holds. The way from ask to read leads through all.
const modeRest = 1500 * time.Millisecond

// Mode says what runs unasked in this session.
func (m *Model) Mode() string {
	mode, style := m.shownMode(), m.theme.Muted
	if mode == engine.ApproveAll {
		style = m.theme.Danger
	}
	return style.Render("approve: " + string(mode))
}

func (m *Model) shownMode() engine.ApprovalMode {
	if m.choosing != nil {
		return *m.choosing
	}
	return m.Session.Settings().Approval()
}

func (m *Model) nextMode() tea.Cmd {
	strictestFirst := engine.ApprovalModes()
	next := (slices.Index(strictestFirst, m.shownMode()) + 1) % len(strictestFirst)
	choice := &strictestFirst[next]
	if m.choosing = choice; next <= slices.Index(strictestFirst, m.Session.Settings().Approval()) {
		m.settleMode()
	}
	return after(modeRest, func() {
		if m.choosing == choice {
			m.settleMode()
		}
	})
}

func (m *Model) settleMode() {
	m.Session.Settings().SetApproval(m.shownMode())
	m.choosing = nil
}
