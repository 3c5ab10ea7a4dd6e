package chat

import (
	"slices"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/widgets/approval"
)

// keptInView is how many lines of the conversation a long approval leaves, until it has the focus.
const keptInView = 3

// View returns height lines.
func (m *Model) View(width, height int) []string {
	t, column := m.transcript, width
	if width >= wideWindow {
		column -= sideWidth + sideGap
	}
	t.fit(column)
	m.showLive()
	footer := m.footer(width, height)
	room := max(0, height-len(footer)-1)

	var prompt []string
	if m.prompt != nil {
		most := room
		if !m.prompt.Focused {
			most -= keptInView
		}
		prompt = marked(indent, m.prompt.View(column-len(indent), most, m.promptHints()))
	}
	if m.drawn = m.prompt; len(prompt) > room {
		m.drawn = nil
	}
	tail := m.tail()
	if prompt == nil && height >= lowWindow {
		tail = append(tail, "")
	}
	body := slices.Concat(t.view(max(0, room-len(prompt)), tail), prompt)
	if body = append(body, make([]string, max(0, room-len(body)))...); column < width {
		body = m.beside(body)
	}
	return slices.Concat(body, []string{m.divider(width)}, footer)
}

// divider is the rule under the conversation. It bears the news, or else a narrow window's plan and changed files.
func (m *Model) divider(width int) string {
	var left, right string
	if width < wideWindow && !m.margins.unfolded {
		left, right = m.digest(width)
	}
	if m.margins.flash != "" {
		left = m.margins.flash
	}
	if m.transcript.scrolled() {
		right = m.theme.Accent.Render("↓ more below (" + keys.Spell(pageDownKey.Keys()[0]) + ")")
	}
	if right != "" {
		right = " " + right
	}
	const leastRule = 3
	if left = cells.Cut(left, width-cells.Width(right)-leastRule-1); left != "" {
		left += " "
	}
	return left + m.theme.Faint.Render(strings.Repeat("─", max(0, width-cells.Width(left+right)))) + right
}

func (m *Model) footer(width, height int) []string {
	box, l := m.input, m.transcript.look
	if m.writing() {
		box = m.prompt.Box
	}
	var above []string
	for _, trouble := range []string{m.trouble, box.Refused()} {
		if trouble != "" {
			above = append(above, marked(m.theme.Danger.Render("✗ "), l.prose(trouble, m.theme.Danger))...)
		}
	}
	box.SetWidth(width)
	m.input.SetPlaceholder(m.placeholder())
	focused := !m.browsing() && (m.prompt == nil || !m.prompt.Focused)
	input := box.View(focused)
	switch {
	case m.transcript.search != nil:
		input = []string{m.transcript.search.view(l, width)}
	case !focused:
		input = input[:1] // what has the keys needs the room
	default:
		above = append(above, m.suggestions(width)...)
	}
	if above == nil && m.margins.unfolded && width < wideWindow {
		above = m.overview(width, height/2)
	}
	return slices.Concat(above, input, m.status(width, height))
}

func (m *Model) placeholder() string {
	named := func(hint string) string { return strings.ToUpper(hint[:1]) + hint[1:] }
	switch state := m.latest.Task.State; {
	case m.browsing():
		return ""
	case m.latest.Elsewhere:
		return "Running in another terminal; you can only watch"
	case state.Active():
		return named(interruptKey.Hint("interrupts")) + "; a message joins the task"
	case state == journal.Paused:
		return named(sendKey.Hint("resumes")) + "; a message joins the task"
	case state == journal.Failed:
		return named(sendKey.Hint("tries again")) + "; or send a new message"
	default:
		return "Send a message"
	}
}

func (m *Model) promptHints() string {
	switch {
	case !m.asking():
		return m.theme.Muted.Render("Answer in the terminal that runs this task")
	case m.transcript.search != nil:
		return label.Hints(m.theme, endSearchKey.Hint("and then answer"))
	case m.browsing():
		return label.Hints(m.theme, endSelectKey.Hint("and then answer"))
	case m.writing():
		return m.prompt.BoxHints()
	case m.list != nil:
		return label.Hints(m.theme, closeListKey.Hint("and then ")+approval.FocusKey.Hint("to answer"))
	case m.held != nil:
		return m.prompt.Echo(m.held.option)
	case m.armed():
		return m.prompt.Hints()
	default:
		return label.Hints(m.theme, approval.FocusKey.Hint("to answer"), interruptKey.Hint("pause"))
	}
}
