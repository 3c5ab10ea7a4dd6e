package chat

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/export"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/models"
	"agent/reins/ui/internal/tui/screens/review"
)

// Command is a slash command.
type Command struct {
	Name     string // with its slash
	Argument string // in brackets if it may be left out; "" if there is none
	Help     string
	run      func(m *Model, argument string) tea.Cmd
}

// Commands lists the slash commands, in the order in which they are offered.
// A command's function runs inside Update, so any I/O goes through inBackground or screen.After.
func Commands() []Command {
	return []Command{
		{"/help", "", "keys and commands", askRoot(screen.Help)},
		{"/new", "", "start a session beside this one", askRoot(screen.NewSession)},
		{"/plan", "[TEXT]", "have the model propose a plan first; again to stop", togglePlanning},
		{"/model", "[NAME]", "switch model or profile", chooseModel},
		{"/sessions", "", "search and reopen past sessions", askRoot(screen.Sessions)},
		{"/tasks", "", "every task on this machine, live", askRoot(screen.Tasks)},
		{"/stats", "", "tasks, tokens and speed by day, model and tool", askRoot(screen.Stats)},
		{"/diff", "[all]", "show what the task changed, or the session", showDiff},
		{"/undo", "[ID]", "take back the latest task or rewind", undo},
		{"/rewind", "", "go back to before one of your messages", rewind},
		{"/context", "", "show what fills the model's window", showContext},
		{"/instructions", "", "show the instructions that the model has", showInstructions},
		{"/init", "", "have the model draft an AGENTS.md", draftInstructions},
		{"/compact", "", "make room in the window now", compact},
		{"/check", "[CMD]", "a task is complete only when CMD succeeds", requireCommand},
		{"/check-output", "CMD", "only when CMD succeeds and prints something", requireOutput},
		{"/expect", "FILE", "only when FILE exists and is not empty", requireFile},
		{"/schema", "FILE", "only when the answer fits the JSON Schema in FILE", requireSchema},
		{"/uncheck", "", "clear the checks", uncheck},
		{"/permissions", "[CHANGE]", "list the rules, or allow, save, deny or remove one", changeRules},
		{"/add-dir", "[DIR]", "count another folder as the workspace", addFolder},
		{"/jobs", "[N]", "show the background commands, or stop one", showJobs},
		{"/reveal", "NAME", "let the model see a secret that is hidden from it", reveal},
		{"/find", "[TEXT]", "search the conversation", find},
		{"/copy", "[code|N]", "copy the latest answer, or a block of its code", copyLatest},
		{"/export", "[FILE]", "save the session as Markdown, or as .json", exportSession},
		{"/reasoning", "", "show or hide the model's reasoning", toggleReasoning},
		{"/memory", "", "see and change what is remembered", askRoot(screen.Memory)},
		{"/plugins", "[NAME]", "show the plugins, or restart one", showPlugins},
		{"/theme", "", "choose a theme", askRoot(screen.Themes)},
		{"/quit", "", "leave, and keep or pause the running tasks", askRoot(screen.Quit)},
	}
}

// otherNames is what hands that are used to other programs type.
var otherNames = map[string]string{"/clear": "/new", "/resume": "/sessions", "/mcp": "/plugins", "/think": "/reasoning", "/exit": "/quit"}

// Usage is the name and its argument.
func (c Command) Usage() string {
	return strings.TrimSpace(c.Name + " " + c.Argument)
}

// askRoot leaves a request for the root to take. As a tea.Cmd, it would arrive after the keys that were typed behind it.
func askRoot(request screen.Request) func(*Model, string) tea.Cmd {
	return func(m *Model, _ string) tea.Cmd {
		m.request = &request
		return nil
	}
}

// addNote shows something that is not in the journal.
func addNote(m *Model, b *block) {
	m.conversation.add(b)
	m.viewport.follow()
}

// inBackground does I/O outside Update, and then shows its block, if it has one, or its error.
func inBackground(m *Model, do func() (*block, error)) tea.Cmd {
	return screen.After(do, func(note *block, err error) tea.Cmd {
		if err != nil {
			m.banner.err = err.Error()
		} else if note != nil {
			addNote(m, note)
		}
		return nil
	})
}

func chooseModel(m *Model, name string) tea.Cmd {
	chooser := models.Chooser{Theme: m.theme, Session: m.Session}
	chooser.Post = func(do func() (*screen.Show, error)) tea.Cmd { return m.outbox.post("", do) }
	if name == "" {
		return func() tea.Msg { return *chooser.List(m.ctx, m.Session.Settings().Profile()) }
	}
	return m.outbox.post("/model "+name, func() (*screen.Show, error) { return chooser.Named(m.ctx, name) })
}

func showDiff(m *Model, scope string) tea.Cmd {
	m.banner.info = review.Reading
	return m.Review.Diff(scope)
}

func undo(m *Model, task string) tea.Cmd {
	if m.latest.Task.State.Active() {
		m.banner.err = "A task is running; interrupt it before you undo it."
		return nil
	}
	m.banner.info = review.Reading
	return m.Review.Undo(task)
}

func rewind(m *Model, _ string) tea.Cmd {
	if m.latest.Task.State.Active() {
		m.banner.err = "A task is running; interrupt it before you rewind."
		return nil
	}
	m.banner.info = review.Reading
	return m.Review.Rewind()
}

func showContext(m *Model, _ string) tea.Cmd {
	addNote(m, contextBlock(m.Session.WindowUse()))
	return nil
}

// contextBlock says what fills the model's window.
func contextBlock(use engine.WindowUse) *block {
	total := 0
	for _, part := range use.Parts {
		total += part.Tokens
	}
	headline := fmt.Sprintf("About %s tokens; the window's size is not known yet", label.Count(total))
	if use.Window > 0 {
		headline = fmt.Sprintf("About %s of the window's %s tokens (%d%%)", label.Count(total), label.Count(use.Window), 100*total/use.Window)
	}
	return &block{draw: func(p painter) []string {
		const nameWidth = 26
		lines := p.prose(headline, p.theme.Accent)
		for _, part := range use.Parts {
			if part.Tokens > 0 {
				lines = append(lines, p.theme.Muted.Render(cells.Pad(part.Name, nameWidth))+fmt.Sprintf("%6s  ", label.Count(part.Tokens))+label.Bar(p.theme, part.Tokens, total))
			}
		}
		return marked(indent, append(lines, p.prose("/compact makes room now", p.theme.Muted)...))
	}}
}

func compact(m *Model, _ string) tea.Cmd {
	if m.latest.Running {
		addNote(m, quietBlock("·", "The conversation will be compacted before the next round."))
	}
	return inBackground(m, func() (*block, error) { return nil, m.Session.Compact(m.ctx) })
}

func reveal(m *Model, name string) tea.Cmd {
	return inBackground(m, func() (*block, error) {
		return quietBlock("✓", "The model sees "+name+" from now on, and it is saved with the session."), m.Session.Settings().Reveal(name)
	})
}

func exportSession(m *Model, name string) tea.Cmd {
	return inBackground(m, func() (*block, error) {
		path, err := export.ToFile(m.Session, name)
		return quietBlock("✓", "Saved as "+label.Folder(path)), err
	})
}

func find(m *Model, query string) tea.Cmd {
	startSearch(m.viewport, query)
	return m.recallStart()
}

func copyLatest(m *Model, which string) tea.Cmd {
	return copyAnswer(m.banner, m.conversation.blocks, which)
}

func toggleReasoning(m *Model, _ string) tea.Cmd {
	m.ShowReasoning(m.viewport.hideReasoning)
	if m.banner.info = "Reasoning is shown"; m.viewport.hideReasoning {
		m.banner.info = "Reasoning is hidden"
	}
	m.banner.info += "; think, under [model] in the config, sets how much there is"
	return nil
}

func togglePlanning(m *Model, request string) tea.Cmd {
	settings := m.Session.Settings()
	if settings.SetPlanning(request != "" || !settings.Planning()); request != "" {
		return m.Send(request)
	}
	if m.banner.info = "Plan mode is off"; settings.Planning() {
		m.banner.info = "Plan mode: the model reads and proposes, and changes nothing until you accept"
	}
	return nil
}

func showJobs(m *Model, number string) tea.Cmd {
	return inBackground(m, func() (*block, error) {
		if number != "" {
			job, err := strconv.Atoi(strings.TrimPrefix(number, "%"))
			if err != nil {
				return nil, errors.New("/jobs takes the number of the command to stop; alone, it lists them")
			}
			return quietBlock("✓", fmt.Sprintf("Stopped %%%d.", job)), m.Session.StopJob(job)
		}
		var lines []string
		for _, job := range m.Session.Jobs() {
			lines = append(lines, fmt.Sprintf("%%%d  %s  %s", job.Number, label.Clock(time.Since(job.Started)), cells.Cut(cells.Line(job.Command), 200)))
		}
		if lines == nil {
			return quietBlock("·", "Nothing runs in the background."), nil
		}
		return quietBlock("·", strings.Join(lines, "\n")+"\n/jobs N stops one."), nil
	})
}
