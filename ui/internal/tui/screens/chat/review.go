package chat

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/tui/screens/review"
)

func showDiff(m *Model, scope string) tea.Cmd {
	m.margins.flash = review.Reading
	return m.Review.Diff(scope)
}

func undo(m *Model, task string) tea.Cmd {
	if m.latest.Task.State.Active() {
		m.trouble = "A task is running; interrupt it before you undo it."
		return nil
	}
	m.margins.flash = review.Reading
	return m.Review.Undo(task)
}

func rewind(m *Model) tea.Cmd {
	if m.latest.Task.State.Active() {
		m.trouble = "A task is running; interrupt it before you rewind."
		return nil
	}
	m.margins.flash = review.Reading
	return m.Review.Rewind()
}

// Report shows what came of /diff, /undo or /rewind.
func (m *Model) Report(report review.Report) {
	if m.margins.flash = report.News; report.Err != nil {
		m.trouble = report.Err.Error()
	}
	if len(report.Lines) > 0 {
		m.transcript.reports = append(m.transcript.reports, report)
		m.transcript.addReports()
		m.transcript.follow()
	}
}

// addReports holds each one back until the events that it tells of have arrived.
func (s *story) addReports() {
	for len(s.reports) > 0 && s.reports[0].After <= s.seq {
		s.add(reportEntry(s.reports[0]))
		s.reports = s.reports[1:]
	}
}

func reportEntry(report review.Report) *entry {
	e := &entry{text: strings.Join(slices.Concat(report.Lines, report.More), "\n"), tight: true}
	if len(report.More) > 0 {
		e.kind = foldable
	}
	e.draw = func(l look) []string {
		if l = l.narrower(); l.detail {
			return marked(indent+indent, l.prose(e.text, l.theme.Muted))
		}
		return marked(indent+indent, append(l.prose(strings.Join(report.Lines, "\n"), l.theme.Muted), l.more(len(report.More))...))
	}
	return e
}
