// Package dashboard is the live table of every task on the machine, those that need the user first.
package dashboard

import (
	"cmp"
	"fmt"
	"slices"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/table"
)

// Model is the dashboard.
type Model struct {
	*table.Model
	Cancelling string // the task that one more x would cancel

	theme *themes.Theme
	tasks []journal.Summary
}

// New returns an empty dashboard.
func New(theme *themes.Theme) *Model {
	m := &Model{theme: theme}
	m.Model = table.New(theme,
		table.Column{Title: "TASK", Width: 12, Grow: 4, Cell: func(t journal.Summary) string { return cells.Line(t.Goal) }},
		table.Column{Title: "STATE", Width: 10, Cell: func(t journal.Summary) string { return label.State(theme, t.State) }},
		table.Column{Title: "ROUND", Width: 6, From: 40, Cell: round},
		table.Column{Title: "TOKENS", Width: 13, From: 56, Cell: m.tokens},
		table.Column{Title: "LAST TOOL", Width: 14, Grow: 3, From: 74, Cell: func(t journal.Summary) string { return cells.Line(t.LastTool) }},
		table.Column{Title: "ERRORS", Width: 6, From: 64, Grow: 2, Cell: m.errors},
	)
	return m
}

// SetTasks shows the latest rows, which come newest first.
func (m *Model) SetTasks(tasks []journal.Summary) {
	slices.SortStableFunc(tasks, func(a, b journal.Summary) int {
		if a.State.Active() && b.State.Active() { // by their start, or they would swap places at every step
			return cmp.Or(urgency(a)-urgency(b), b.Started.Compare(a.Started))
		}
		return urgency(a) - urgency(b)
	})
	m.tasks = tasks
	m.SetRows(tasks)
}

// View returns height lines.
func (m *Model) View(width, height int) []string {
	lines := []string{label.Spread(m.theme.Accent.Bold(true).Render("Tasks"), label.Tally(m.theme, m.tasks), width), ""}
	lines = append(lines, m.Model.View(width, height-6, "No tasks yet. Each message that you send starts one.")...)
	hints := []string{"esc back"}
	var about, fault string
	if task, found := m.Selected(); found {
		hints = slices.Concat([]string{"↑↓ select", "enter open"}, actions(task.State), hints)
		if task.Task == m.Cancelling {
			hints = []string{"x again to cancel this task for good"}
		}
		about = m.theme.Muted.Render(fmt.Sprintf("%s · %s · %s", label.Folder(task.Workspace), cells.Line(cmp.Or(task.Model, "no model")), label.Age(task.Updated)))
		if task.LastError != "" {
			fault = m.theme.Danger.Render("Last error: ") + cells.Line(task.LastError)
		}
	}
	return append(lines, "", fault, about, label.Hints(m.theme, hints...))
}

func actions(state journal.State) []string {
	switch {
	case state.Active():
		return []string{"p pause", "x cancel"}
	case state == journal.Paused:
		return []string{"p resume", "x cancel"}
	default:
		return nil
	}
}

func urgency(task journal.Summary) int {
	switch {
	case task.State == journal.Waiting:
		return 0
	case task.State.Active():
		return 1
	default:
		return 2
	}
}

func round(task journal.Summary) string {
	return fmt.Sprintf("%d/%d", task.Spent.Rounds, task.Limit.Rounds)
}

func (m *Model) tokens(task journal.Summary) string {
	return fmt.Sprintf("%-5s %s", label.Count(task.Spent.Tokens), label.Meter(m.theme, task.Spent.Tokens, task.Limit.Tokens))
}

func (m *Model) errors(task journal.Summary) string {
	if task.Errors == 0 {
		return m.theme.Muted.Render("0")
	}
	return m.theme.Danger.Render(fmt.Sprint(task.Errors)) + " " + m.theme.Muted.Render(cells.Line(task.LastError))
}
