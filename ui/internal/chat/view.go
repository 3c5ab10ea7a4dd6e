package chat

import (
	"fmt"
	"slices"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// keptInView is how many lines of the conversation a long approval leaves, until it has the focus.
const keptInView = 3

// View returns height lines.
func (m *Model) View(width, height int) []string {
	m.transcript.setWidth(width)
	footer := m.footer(width)
	room := max(0, height-len(footer))

	var prompt []string
	if m.prompt != nil {
		most := room
		if !m.prompt.Focused {
			most -= keptInView
		}
		prompt = marked(indent, m.prompt.View(width-len(indent), most, m.promptHints()))
	}
	if m.drawn = m.prompt; len(prompt) > room {
		m.drawn = nil
	}
	body := slices.Concat(m.transcript.view(max(0, room-len(prompt)), m.tail()), prompt)
	return slices.Concat(body, make([]string, max(0, room-len(body))), footer)
}

func (m *Model) footer(width int) []string {
	lines := []string{""}
	if m.transcript.scrolled() {
		lines[0] = label.Spread("", m.theme.Accent.Render("↓ more below (pgdn)"), width)
	}
	box := m.input
	if m.writing() {
		box = m.prompt.Box
	}
	for _, trouble := range []string{m.trouble, box.Refused()} {
		if trouble != "" {
			lines = append(lines, marked(m.theme.Danger.Render("✗ "), m.transcript.look.prose(trouble, m.theme.Danger))...)
		}
	}
	box.SetWidth(width)
	m.input.SetPlaceholder(m.placeholder())
	focused := m.prompt == nil || !m.prompt.Focused
	input := box.View(focused)
	if !focused {
		input = input[:1] // the prompt needs the room
	}
	return slices.Concat(lines, input, []string{m.status(width)})
}

func (m *Model) placeholder() string {
	switch state := m.latest.Task.State; {
	case m.latest.Elsewhere:
		return "Running in another terminal; you can only watch"
	case state.Active():
		return "Esc interrupts; a message joins the task"
	case state == journal.Paused:
		return "Enter resumes; a message joins the task"
	case state == journal.Failed:
		return "Enter tries again; or send a new message"
	default:
		return "Send a message"
	}
}

func (m *Model) promptHints() string {
	switch {
	case !m.asking():
		return m.theme.Muted.Render("Answer in the terminal that runs this task")
	case m.writing():
		return m.prompt.BoxHints()
	case m.held != nil:
		return m.prompt.Echo(m.held.option)
	case m.armed():
		return m.prompt.Hints()
	default:
		return label.Hints(m.theme, "tab to answer", "esc pause")
	}
}

// status drops its last facts first as the window narrows.
func (m *Model) status(width int) string {
	task, muted := m.latest.Task, m.theme.Muted.Render
	facts := []string{muted(string(journal.Idle))}
	if task.Task != "" {
		facts = []string{label.State(m.theme, task.State), muted(fmt.Sprintf("round %d/%d", task.Spent.Rounds, task.Limit.Rounds))}
	}
	if task.Mode != "" {
		facts = append(facts, muted(cells.Line(task.Mode)))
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
		facts = append(facts, muted(fmt.Sprintf("%.0f tok/s", float64(usage.Completion)/usage.Writing.Seconds())))
	}
	right := label.Hints(m.theme, "? help")
	for len(facts) > 1 && cells.Width(label.Join(m.theme, facts...)+"  "+right) > width {
		facts = facts[:len(facts)-1]
	}
	return label.Spread(label.Join(m.theme, facts...), right, width)
}
