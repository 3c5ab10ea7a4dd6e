package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets/attention"
)

const (
	// silence is how long a running task may go without an event before it stands out.
	silence = 5 * time.Minute
	// stale is the age at which a pause is no longer news.
	stale = 24 * time.Hour

	folderWidth = 15 // which holds a worktree's name
)

func (m *Model) columns() []column {
	return []column{
		{title: "TASK", width: 8, grow: 7, cell: m.title},
		{title: "STATE", width: 10, cell: m.state},
		{title: "ROUND", width: 5, fits: true, from: 44, cell: m.round},
		{title: "TOKENS", width: 11, fits: true, from: 58, cell: m.tokens},
		{title: "CONTEXT", width: 7, from: 96, cell: m.context},
		{title: "LAST TOOL", width: 9, grow: 3, from: 76, cell: func(t journal.Summary) string { return cells.Line(t.LastTool) }},
		{title: "ERR", width: 3, from: 64, cell: m.errors},
		{title: "AGE", width: 3, from: 84, cell: m.age},
		{title: "FOLDER", width: folderWidth, from: 112, cell: m.folder},
	}
}

// inOrder takes the tasks latest first.
func inOrder(tasks []journal.Summary) []journal.Summary {
	slices.SortStableFunc(tasks, func(a, b journal.Summary) int {
		if a.State.Active() && b.State.Active() { // by their start, or they would swap places at every step
			return cmp.Or(urgency(a)-urgency(b), b.Started.Compare(a.Started))
		}
		return urgency(a) - urgency(b)
	})
	return tasks
}

func urgency(task journal.Summary) int {
	switch {
	case task.State == journal.Waiting:
		return 0
	case attention.Halted(task) && time.Since(task.Updated) < stale:
		return 1
	case task.State.Active() && worries(task) != nil:
		return 2
	case task.State.Active():
		return 3
	default:
		return 4
	}
}

// worries says why a task stands out, if it does.
func worries(task journal.Summary) (reasons []string) {
	if attention.Stalled(task) {
		reasons = append(reasons, "stalled: "+task.Stalled)
	}
	if quiet := time.Since(task.Updated); quiet > silence && task.State.Active() && task.State != journal.Waiting {
		reasons = append(reasons, "nothing has happened for "+short(quiet))
	}
	if costly := attention.Costly(task); costly != "" {
		reasons = append(reasons, costly)
	}
	return reasons
}

// narrow lists the tasks that hold every word of the filter.
func (m *Model) narrow() {
	rows := m.tasks
	if words := strings.Fields(strings.ToLower(m.filter.Value())); len(words) > 0 {
		rows = slices.DeleteFunc(slices.Clone(rows), func(t journal.Summary) bool {
			facts := []string{t.Goal, t.Title, string(t.State), cells.Clean(m.state(t)), m.place(t), t.Model, t.LastTool}
			text := strings.ToLower(strings.Join(facts, " "))
			return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
		})
	}
	m.table.setRows(rows)
	if i := slices.IndexFunc(rows, func(t journal.Summary) bool { return t.Session == m.wanted }); i >= 0 {
		m.table.choose(i)
		m.wanted = ""
	}
}

func goal(task journal.Summary) string {
	return cells.Line(cmp.Or(task.Goal, task.Title))
}

func (m *Model) title(task journal.Summary) string {
	title := goal(task)
	if m.host.Worktrees.Holds(task.Workspace) {
		title = "↳ " + title
	}
	switch {
	case worries(task) != nil:
		return m.theme.Warning.Bold(true).Render("! " + title)
	case !task.State.Unfinished() && task.Task != m.Selected().Task:
		return m.theme.Muted.Render(title)
	default:
		return title
	}
}

func (m *Model) state(task journal.Summary) string {
	if attention.Stalled(task) && task.State != journal.Waiting {
		return m.theme.Warning.Bold(true).Render("stalled")
	}
	return label.State(m.theme, task.State)
}

func (m *Model) round(task journal.Summary) string {
	text := fmt.Sprintf("%d/%d", task.Spent.Rounds, task.Limit.Rounds)
	if attention.Share(task.Earlier.Rounds, task.Spent.Rounds, task.Limit.Rounds) >= attention.Nearly {
		return m.theme.Warning.Render(text + " !")
	}
	return text
}

func (m *Model) tokens(task journal.Summary) string {
	meter := label.Meter(m.theme, task.Spent.Tokens-task.Earlier.Tokens, task.Limit.Tokens-task.Earlier.Tokens)
	return fmt.Sprintf("%5s %s", label.Count(task.Spent.Tokens), meter)
}

// context is a count where the server does not say how large its window is.
func (m *Model) context(task journal.Summary) string {
	if task.Window == 0 {
		return m.theme.Muted.Render(label.Count(task.Context))
	}
	return m.theme.Muted.Render(fmt.Sprintf("%d%%", 100*task.Context/task.Window))
}

func (m *Model) errors(task journal.Summary) string {
	if task.Errors == 0 {
		return m.theme.Muted.Render("0")
	}
	return m.theme.Danger.Render(label.Count(task.Errors))
}

func (m *Model) age(task journal.Summary) string {
	return m.theme.Muted.Render(short(time.Since(task.Started)))
}

func (m *Model) folder(task journal.Summary) string {
	return m.theme.Muted.Render(label.End(m.place(task), folderWidth))
}

func (m *Model) place(task journal.Summary) string {
	if m.host.Worktrees.Holds(task.Workspace) {
		return cells.Line(m.host.Worktrees.Name(task.Workspace))
	}
	return label.Folder(task.Workspace)
}

// short is a length of time in three cells.
func short(d time.Duration) string {
	const day, year = 24 * time.Hour, 365 * 24 * time.Hour
	switch {
	case d < time.Minute:
		return "<1m"
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < day:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d < 100*day:
		return fmt.Sprintf("%dd", d/day)
	case d < year:
		return fmt.Sprintf("%dw", d/(7*day))
	default:
		return fmt.Sprintf("%dy", d/year)
	}
}
