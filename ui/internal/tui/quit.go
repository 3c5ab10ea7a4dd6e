package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
)

var (
	keepKey  = keys.New("quit.keep", "leave, and keep the tasks running", "k", "enter")
	pauseKey = keys.New("quit.pause", "leave, and pause them", "p")
	stayKey  = keys.New("quit.stay", "stay", "esc")
)

// running lists the sessions whose tasks this console runs, less one that it has just been told to stop.
func (m *model) running() (sessions []engine.Session) {
	for _, c := range m.chats.all {
		if c.Session.Now().Running && c != m.stopped {
			sessions = append(sessions, c.Session)
		}
	}
	return sessions
}

// quit asks first what is to become of running tasks.
func (m *model) quit() tea.Cmd {
	if len(m.running()) == 0 || m.options.Scratch || m.stack.shows(screen.Quit) || m.tooSmall() {
		return tea.Quit
	}
	return m.stack.push(screen.Show{Screen: quitScreen{m}}, screen.Quit)
}

type quitScreen struct{ *model }

// Key quits, or closes the screen.
func (q quitScreen) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	if q.keepsTasks = keepKey.Matches(key); q.keepsTasks || pauseKey.Matches(key) {
		return tea.Quit, false
	}
	return nil, stayKey.Matches(key)
}

func (q quitScreen) View(width, height int) []string {
	theme := q.options.Theme
	var tasks []string
	for _, session := range q.running() {
		task := session.Now().Task
		tasks = append(tasks, cells.Cut("  "+label.State(theme, task.State)+"  "+cells.Line(task.Goal), width))
		for _, job := range session.Jobs() {
			tasks = append(tasks, cells.Cut(theme.Warning.Render("    either way, this is stopped: ")+cells.Line(job.Command), width))
		}
	}
	question := slices.Concat(
		[]string{""}, cells.Wrap(theme.Muted.Render("Tasks that run on wait for your approvals. `reins dashboard` shows them from any terminal."), width),
		[]string{""}, cells.Wrap(label.Hints(theme, keepKey.Hint("keep them running"), pauseKey.Hint("pause them"), stayKey.Hint("stay")), width),
	)
	lines := slices.Concat([]string{widgets.Title(theme, "Quit with "+label.Plural(len(q.running()), "task")+" running?"), ""}, tasks[:min(len(tasks), max(0, height-len(question)-2))], question)
	return widgets.Fit(lines[max(0, len(lines)-height):], height)
}
