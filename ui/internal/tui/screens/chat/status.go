package chat

import (
	"cmp"
	"fmt"
	"slices"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// lowWindow is the height under which no line is spared for comfort.
const lowWindow = 14

// status is one line in a window that is wide or low, and else two: how the task goes, and then how it is set up.
// A line drops its last facts and its first hints as the window narrows.
func (m *Model) status(width, height int) []string {
	work, setting := m.work(), m.setting(width)
	switch {
	case width >= wideWindow:
		return []string{m.statusLine(slices.Concat(work, setting), m.keyHints(width), width)}
	case height < lowWindow:
		return []string{m.statusLine(slices.Concat(work[:1], setting[1:2], work[1:]), m.keyHints(width), width)}
	default:
		return []string{m.statusLine(work, nil, width), m.statusLine(setting, m.keyHints(width), width)}
	}
}

func (m *Model) statusLine(facts, hints []string, width int) string {
	for {
		left, right := label.Join(m.theme, facts...), label.Hints(m.theme, hints...)
		switch over := cells.Width(left)+cells.Width(right)+2*min(1, len(hints)) > width; {
		case over && len(hints) > 1 && (!m.browsing() || len(facts) == 0):
			hints = hints[1:]
		case over && (len(facts) > 1 || len(facts) > 0 && m.browsing()):
			facts = facts[:len(facts)-1]
		default:
			return label.Spread(left, right, width)
		}
	}
}

func (m *Model) work() []string {
	task, muted := m.latest.Task, m.theme.Muted.Render
	facts := []string{muted(string(journal.Idle))}
	if task.Task != "" {
		facts = []string{label.State(m.theme, task.State)}
	}
	if task.Spent.Rounds > 0 { // a command of the user's own takes none
		facts = append(facts, muted(fmt.Sprintf("round %d/%d", task.Spent.Rounds, task.Limit.Rounds)))
	}
	if task.Window > 0 && task.Context > 0 {
		facts = append(facts, muted("context ")+label.Meter(m.theme, task.Context, task.Window)+muted(fmt.Sprintf(" %d%%", 100*task.Context/task.Window)))
	}
	if task.Spent.Tokens > 0 {
		facts = append(facts, muted(label.Count(task.Spent.Tokens)+" tokens"))
	}
	if task.Spent.Cost > 0 {
		facts = append(facts, muted("cost "+label.Cost(task.Spent.Cost)))
	}
	if usage := m.transcript.usage; usage.Writing > 0 {
		facts = append(facts, muted(speed(float64(usage.Completion)/usage.Writing.Seconds())+" tok/s"))
	}
	return facts
}

func speed(rate float64) string {
	if rate < 10 {
		return fmt.Sprintf("%.1f", rate)
	}
	return label.Count(int(rate))
}

func (m *Model) setting(width int) []string {
	task, model := m.latest.Task, m.Session.Settings().Model()
	if task.State.Active() { // the large one may have taken over
		model = cmp.Or(task.Model, model)
	}
	facts := []string{m.theme.Muted.Render(cells.Cut(cells.Line(cmp.Or(model, "no model")), width/3)), m.Mode()}
	if task.Mode != "" && task.Model == model {
		facts = append(facts, m.theme.Muted.Render(cells.Line(task.Mode)+" calls"))
	}
	return facts
}

// keyHints names the keys in force, the most needed last.
func (m *Model) keyHints(width int) []string {
	t, help := m.transcript, hint("console.help", "help")
	switch {
	case t.search != nil:
		return []string{earlierKey.Hint("earlier"), laterKey.Hint("later"), endSearchKey.Hint("back")}
	case t.selection() != nil:
		return t.selectionHints(t.selection())
	case len(t.plan) > 0 && width < wideWindow:
		return []string{searchKey.Hint("find"), checklistKey.Hint("plan"), selectKey.Hint("select"), help}
	case t.spoken:
		return []string{copyKey.Hint("copy"), searchKey.Hint("find"), selectKey.Hint("select"), help}
	default:
		return []string{help}
	}
}
