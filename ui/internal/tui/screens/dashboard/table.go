package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/attention"
	"agent/reins/ui/internal/tui/widgets/input"
	"agent/reins/ui/internal/worktree"
)

const (
	projectWidth = 14 // at the most

	// silence is how long a running task may go without an event before it stands out.
	silence = 5 * time.Minute
)

// table is the sessions, a line each for its latest task, and the filter over them.
type table struct {
	theme     *themes.Theme
	worktrees worktree.Dir

	loaded   bool
	all      []journal.Summary // the most urgent first
	projects map[string]string // by workspace
	filter   *input.Model
	rows     widgets.List[journal.Summary] // those that pass the filter
	wanted   string                        // a session whose task is to be selected once it is listed
}

func newTable(theme *themes.Theme, worktrees worktree.Dir) *table {
	t := &table{theme: theme, worktrees: worktrees, filter: input.New(theme)}
	t.filter.SetPlaceholder("Filter by words, state, folder or model")
	return t
}

// load shows a listing. With toQuestions, the selection goes to a task that waits, unless it is on one: when a task
// has begun to wait, or the selected one has ceased to.
func (t *table) load(list listing, toQuestions bool) {
	waited := map[string]bool{}
	for _, task := range t.all {
		waited[task.Session] = task.State == journal.Waiting
	}
	wanted := t.wanted
	t.all, t.projects, t.loaded = ordered(list.tasks), list.projects, true
	t.applyFilter()
	if selected := t.rows.Selected(); toQuestions && wanted == "" && selected.State != journal.Waiting {
		t.rows.SelectFunc(func(task journal.Summary) bool {
			return task.State == journal.Waiting && (!waited[task.Session] || waited[selected.Session])
		})
	}
}

// unload empties the rows, so that the next load selects the first.
func (t *table) unload() {
	t.loaded = false
	t.rows.Set(nil)
}

func (t *table) clearFilter() {
	t.filter.Reset()
	t.applyFilter()
}

func (t *table) selectWhenListed(session string) {
	t.wanted = session
	t.applyFilter()
}

// applyFilter keeps the selection on its session, wherever that has moved.
func (t *table) applyFilter() {
	selected, rows := t.rows.Selected().Session, t.all
	if filter := t.filter.Value(); filter != "" {
		rows = slices.DeleteFunc(slices.Clone(rows), func(task journal.Summary) bool {
			facts := []string{
				task.Goal, task.Title, string(task.State), cells.Clean(state(t.theme, task)),
				widgets.Place(t.worktrees, task.Workspace), t.projects[task.Workspace], task.Model, task.LastTool,
			}
			return !widgets.HasWords(strings.Join(facts, " "), filter)
		})
	}
	t.rows.Set(rows)
	t.rows.SelectFunc(func(task journal.Summary) bool { return task.Session == selected })
	if t.rows.SelectFunc(func(task journal.Summary) bool { return task.Session == t.wanted }) {
		t.wanted = ""
	}
}

func (t *table) whyEmpty() string {
	switch {
	case !t.loaded:
		return ""
	case len(t.all) == 0:
		return "No tasks yet."
	default:
		return "No task matches."
	}
}

func (t *table) tally() string {
	if !t.filter.Empty() && len(t.all) > 0 {
		return t.theme.Muted.Render(fmt.Sprintf("%d of %d match “%s”", t.rows.Len(), len(t.all), cells.Cut(cells.Line(t.filter.Value()), 20)))
	}
	// A sub-task counts as part of its parent.
	tasks := slices.DeleteFunc(slices.Clone(t.all), func(task journal.Summary) bool { return task.Parent != "" && task.State != journal.Waiting })
	counts := map[journal.State]int{}
	for _, task := range tasks {
		counts[task.State]++
	}
	count := func(state journal.State, word string) string {
		if counts[state] == 0 {
			return ""
		}
		return t.theme.Muted.Render(fmt.Sprint(counts[state], " ", word))
	}
	parts := []string{label.Tally(t.theme, tasks), count(journal.Paused, "paused"), count(journal.Failed, "failed"), count(journal.Completed, "done")}
	return label.Join(t.theme, slices.DeleteFunc(parts, func(part string) bool { return part == "" })...)
}

// column is one fact about each task.
type column struct {
	title string
	width int  // at the least
	fits  bool // it widens for a cell in view that needs more
	grow  int  // its share of the room left over
	from  int  // the narrowest table that shows it
	cell  func(journal.Summary) string
}

func (t *table) columns() []column {
	muted := t.theme.Muted.Render
	return []column{
		{title: "TASK", width: 8, grow: 3, cell: t.title},
		{title: "PROJECT", width: 7, fits: true, from: 54, cell: func(task journal.Summary) string {
			if task.Parent != "" {
				return ""
			}
			return muted(cells.Cut(t.projects[task.Workspace], projectWidth))
		}},
		{title: "STATE", width: 10, cell: func(task journal.Summary) string { return state(t.theme, task) }},
		{title: "ROUND", width: 5, fits: true, from: 44, cell: t.round},
		{title: "TOKENS", width: 6, fits: true, from: 64, cell: t.tokens},
		{title: "CONTEXT", width: 7, from: 112, cell: t.context},
		{title: "LAST TOOL", width: 9, grow: 1, from: 76, cell: func(task journal.Summary) string { return cells.Line(task.LastTool) }},
		{title: "ERR", width: 3, from: 70, cell: t.errors},
		{title: "AGE", width: 3, from: 100, cell: func(task journal.Summary) string { return muted(short(time.Since(task.Started))) }},
	}
}

// view returns height lines: the heading, if there is room for it, and the rows in view.
func (t *table) view(width, height int) []string {
	from, to := t.rows.Window(height - 1)
	lines := widgets.Table(t.layOut(t.rows.Items()[from:to], width))
	lines[0] = t.theme.Muted.Render("  " + lines[0])
	for i := from; i < to; i++ {
		mark := widgets.Marker(t.theme, i == t.rows.Index())
		switch {
		case i == t.rows.Index():
		case i == from && i > 0:
			mark = t.theme.Muted.Render("↑ ")
		case i == to-1 && to < t.rows.Len():
			mark = t.theme.Muted.Render("↓ ")
		}
		lines[1+i-from] = mark + lines[1+i-from]
	}
	return widgets.Fit(lines[max(0, len(lines)-height):], height)
}

// layOut returns the columns that show at a width, grown to fill it.
func (t *table) layOut(tasks []journal.Summary, width int) []widgets.Column {
	shown := slices.DeleteFunc(t.columns(), func(c column) bool { return width < c.from })
	columns, spare, shares := make([]widgets.Column, len(shown)), width, 0
	for i, c := range shown {
		columns[i] = widgets.Column{Title: c.title, Width: c.width}
		for _, task := range tasks {
			columns[i].Cells = append(columns[i].Cells, c.cell(task))
		}
		if c.fits {
			columns[i].Width = max(c.width, columns[i].Widest())
		}
		spare, shares = spare-columns[i].Width-widgets.ColumnGap, shares+c.grow
	}
	for i, c := range shown {
		columns[i].Width += max(0, spare) * c.grow / shares
	}
	return columns
}

func (t *table) title(task journal.Summary) string {
	title := goal(task)
	indent := ""
	if task.Parent != "" {
		indent = t.theme.Muted.Render("  └ ")
	} else if t.worktrees.Holds(task.Workspace) {
		title = "↳ " + title
	}
	switch {
	case warnings(task) != nil:
		return indent + t.theme.Warning.Bold(true).Render("! "+title)
	case !task.State.Unfinished() && task.Task != t.rows.Selected().Task:
		return indent + t.theme.Muted.Render(title)
	default:
		return indent + title
	}
}

func (t *table) round(task journal.Summary) string {
	text := fmt.Sprintf("%d/%d", task.Spent.Rounds, task.Limit.Rounds)
	if attention.Share(task.Earlier.Rounds, task.Spent.Rounds, task.Limit.Rounds) >= attention.Nearly {
		return t.theme.Warning.Render(text + " !")
	}
	return text
}

func (t *table) tokens(task journal.Summary) string {
	text := label.Count(task.Spent.Tokens)
	if attention.Share(task.Earlier.Tokens, task.Spent.Tokens, task.Limit.Tokens) >= attention.Nearly {
		return t.theme.Warning.Render(text + " !")
	}
	return text
}

// context is a count where the server does not say how large its window is.
func (t *table) context(task journal.Summary) string {
	if task.Window == 0 {
		return t.theme.Muted.Render(label.Count(task.Context))
	}
	return t.theme.Muted.Render(fmt.Sprintf("%d%%", 100*task.Context/task.Window))
}

func (t *table) errors(task journal.Summary) string {
	if task.Errors == 0 {
		return t.theme.Muted.Render("0")
	}
	return t.theme.Danger.Render(label.Count(task.Errors))
}

func goal(task journal.Summary) string {
	return cells.Line(cmp.Or(task.Goal, task.Title))
}

func state(theme *themes.Theme, task journal.Summary) string {
	if attention.Stalled(task) && task.State != journal.Waiting {
		return theme.Warning.Bold(true).Render("stalled")
	}
	if task.Attempt > 0 && task.State.Active() && task.State != journal.Waiting {
		return theme.Warning.Render(fmt.Sprintf("attempt %d", task.Attempt))
	}
	return label.State(theme, task.State)
}

// warnings says why a task stands out, if it does.
func warnings(task journal.Summary) (reasons []string) {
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
