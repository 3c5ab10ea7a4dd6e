package chat

import (
	"slices"
	"strings"
	"time"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/approval"
)

const (
	wideWindow = 150 // from this width, the overview stands beside the conversation
	sideWidth  = 44
	sideGap    = 4

	lowWindow  = 14 // under this height, no line is left blank for looks
	keptInView = 3  // the lines of the conversation that a long approval leaves, until it has the focus
)

// View returns height lines.
func (m *Model) View(width, height int) []string {
	column := width
	if width >= wideWindow {
		column -= sideWidth + sideGap
	}
	m.viewport.fit(column)
	m.conversation.showLive(m.latest)
	footer := m.footer(width, height)
	room := max(0, height-len(footer)-1)

	prompt, tail := m.approver.view(column, room, m.promptHints), m.tail()
	if (prompt == nil || m.approver.prompt.IsPlan()) && height >= lowWindow {
		tail = append(tail, "")
	}
	body := slices.Concat(m.viewport.view(max(0, room-len(prompt)), tail), prompt)
	body = widgets.Fit(body, max(room, len(body)))
	if column < width {
		for i, line := range m.overview.view(m.viewport.painter, sideWidth, len(body)) {
			body[i] = cells.Pad(body[i], column+sideGap-2) + m.theme.Faint.Render("│ ") + line
		}
	}
	return slices.Concat(body, []string{m.divider(width)}, footer)
}

// tail is what follows the blocks: what the task is doing, and queued messages.
func (m *Model) tail() (lines []string) {
	c, p := m.conversation, m.viewport.painter
	paragraph := func(more []string) { lines = slices.Concat(lines, []string{""}, more) }
	if !c.begun && !m.Busy() {
		paragraph(welcome(p))
	}
	if doing := activity(m.latest, c.movedAt, c.running != nil); doing != "" {
		paragraph(marked(p.spinner(c.movedAt)+" ", p.prose(doing, p.theme.Muted)))
	}
	if output := strings.TrimRight(m.latest.Output, "\n"); output != "" && c.running == nil { // a check's
		end := cells.Break(cells.Clean(output), p.width-len(indent))
		lines = append(lines, marked(indent, painted(end[max(0, len(end)-liveOutput):], p.theme.Muted))...)
	}
	for _, text := range c.reader.Queued {
		start := cells.Line(text[:min(len(text), 8*p.width)])
		paragraph([]string{label.Spread(p.theme.Muted.Render("› "+start), p.theme.Muted.Render("queued"), p.width)})
	}
	return lines
}

func welcome(p painter) []string {
	return marked(indent, slices.Concat(
		p.prose("Ask a question or give a task. The model can read, search and change the files in this folder, and run commands.", p.theme.Muted),
		[]string{""},
		cells.Wrap(label.Hints(p.theme, "/ commands", "@ a file", "! a command of your own"), p.width-len(indent)),
		cells.Wrap(label.Hints(p.theme, consoleHint("console.sessions", "past sessions"), consoleHint("console.tasks", "tasks"), modeKey.Hint("approval mode")), p.width-len(indent)),
	))
}

// divider is the rule under the conversation. It carries the banner's info, or else a narrow window's plan and changed files.
func (m *Model) divider(width int) string {
	var left, right string
	if width < wideWindow && !m.overview.unfolded {
		left, right = m.overview.summary(m.theme, width)
	}
	if m.banner.info != "" {
		left = m.banner.info
	}
	if m.viewport.scrolled() {
		right = m.theme.Accent.Render("↓ more below (" + keys.Spell(pageDownKey.Keys()[0]) + ")")
	}
	if right != "" {
		right = " " + right
	}
	const minRule = 3
	if left = cells.Cut(left, width-cells.Width(right)-minRule-1); left != "" {
		left += " "
	}
	return left + m.theme.Faint.Render(strings.Repeat("─", max(0, width-cells.Width(left+right)))) + right
}

// footer is the input, with what stands above it and the status beneath.
func (m *Model) footer(width, height int) []string {
	box, p, prompt := m.composer.input, m.viewport.painter, m.approver.prompt
	box.SetPlaceholder(m.placeholder())
	if m.approver.writing() {
		box = prompt.Box
	}
	var above []string
	for _, problem := range []string{m.banner.err, box.Refused()} {
		if problem != "" {
			above = append(above, marked(m.theme.Danger.Render("✗ "), p.prose(problem, m.theme.Danger))...)
		}
	}
	box.SetWidth(width)
	focused := !m.viewport.browsing() && (prompt == nil || !prompt.Focused)
	typed := box.View(focused)
	switch {
	case m.viewport.search != nil:
		typed = []string{m.viewport.search.view(width)}
	case !focused:
		typed = typed[:1] // what has the keys needs the room
	case !m.approver.writing():
		above = append(above, m.composer.suggestions(width, m.mayTakeBack())...)
	}
	if above == nil && m.overview.unfolded && width < wideWindow {
		above = m.overview.view(p, width, height/2)
	}
	status := statusLine{
		theme: m.theme, task: m.latest.Task, usage: m.conversation.usage, model: m.Session.Settings().Model(), mode: m.mode.shown(),
		plans: m.Session.Settings().Planning(), hints: m.keyHints(width), keepHints: m.viewport.browsing(),
	}
	return slices.Concat(above, typed, status.view(width, height))
}

func (m *Model) placeholder() string {
	switch state := m.latest.Task.State; {
	case m.viewport.browsing():
		return ""
	case state.Active():
		return capitalised(interruptKey.Hint("interrupts")) + "; a message joins the task"
	case state == journal.Paused:
		return capitalised(sendKey.Hint("resumes")) + "; a message joins the task"
	case state == journal.Failed:
		return capitalised(sendKey.Hint("tries again")) + "; or send a new message"
	case m.Session.Settings().Planning():
		return "Say what to plan"
	default:
		return "Send a message"
	}
}

func capitalised(hint string) string {
	return strings.ToUpper(hint[:1]) + hint[1:]
}

// keyHints names the keys in force, the most needed last.
func (m *Model) keyHints(width int) []string {
	help := consoleHint("console.help", "help")
	switch {
	case m.viewport.browsing():
		return m.viewport.hints()
	case len(m.conversation.reader.Plan) > 0 && width < wideWindow:
		return []string{searchKey.Hint("find"), checklistKey.Hint("plan"), selectKey.Hint("select"), help}
	case m.conversation.begun:
		return []string{copyKey.Hint("copy"), searchKey.Hint("find"), selectKey.Hint("select"), help}
	default:
		return []string{help}
	}
}

// promptHints says how to answer the approval, given which part has the keys.
func (m *Model) promptHints() string {
	a := &m.approver
	switch {
	case m.viewport.search != nil:
		return label.Hints(m.theme, endSearchKey.Hint("and then answer"))
	case m.viewport.browsing():
		return label.Hints(m.theme, endSelectKey.Hint("and then answer"))
	case a.writing():
		return a.prompt.BoxHints()
	case m.composer.completion != nil:
		return label.Hints(m.theme, closeListKey.Hint("and then ")+approval.FocusKey.Hint("to answer"))
	case a.held != nil:
		return a.prompt.Echo(a.held.option)
	case a.armed(time.Since(m.lastKey)):
		return a.prompt.Hints()
	default:
		return label.Hints(m.theme, approval.FocusKey.Hint("to answer"), interruptKey.Hint("pause"))
	}
}
