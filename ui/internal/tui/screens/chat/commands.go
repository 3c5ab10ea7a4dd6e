package chat

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/export"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/spelling"
	"agent/reins/ui/internal/tui/screen"
)

// Command is a slash command.
type Command struct {
	Name     string // with its slash
	Argument string // in brackets if it may be left out; "" if there is none
	Help     string
	run      func(m *Model, argument string) tea.Cmd
}

// Commands lists the slash commands, in the order in which they are offered.
func Commands() []Command {
	return []Command{
		{"/help", "", "keys and commands", ask(screen.Help)},
		{"/new", "", "start a session beside this one", ask(screen.NewSession)},
		{"/model", "[NAME]", "switch model or profile", (*Model).chooseModel},
		{"/sessions", "", "search and reopen past sessions", ask(screen.Sessions)},
		{"/tasks", "", "every task on this machine, live", ask(screen.Tasks)},
		{"/stats", "", "tasks, tokens and speed by day, model and tool", ask(screen.Stats)},
		{"/diff", "[all]", "show what the task changed, or the session", showDiff},
		{"/undo", "[ID]", "take back the latest task or rewind", undo},
		{"/rewind", "", "go back to before one of your messages", bare(rewind)},
		{"/context", "", "show what fills the model's window", bare((*Model).showContext)},
		{"/compact", "", "make room in the window now", bare((*Model).compact)},
		{"/check", "[CMD]", "a task is complete only when CMD succeeds", (*Model).requireCommand},
		{"/check-output", "CMD", "only when CMD succeeds and prints something", (*Model).requireOutput},
		{"/expect", "FILE", "only when FILE exists and is not empty", (*Model).requireFile},
		{"/schema", "FILE", "only when the answer fits the JSON Schema in FILE", (*Model).requireSchema},
		{"/uncheck", "", "clear the checks", bare((*Model).uncheck)},
		{"/reveal", "NAME", "let the model see a secret that is hidden from it", (*Model).reveal},
		{"/find", "[TEXT]", "search the conversation", (*Model).startSearch},
		{"/copy", "[code|N]", "copy the latest answer, or a block of its code", (*Model).copyAnswer},
		{"/export", "[FILE]", "save the session as Markdown, or as .json", (*Model).export},
		{"/reasoning", "", "show or hide the model's reasoning", bare((*Model).toggleReasoning)},
		{"/memory", "", "see and change what is remembered", ask(screen.Memory)},
		{"/plugins", "[NAME]", "show the plugins, or restart one", (*Model).plugins},
		{"/theme", "", "choose a theme", ask(screen.Themes)},
		{"/quit", "", "leave; running tasks are paused", ask(screen.Quit)},
	}
}

// Usage is the name and its argument.
func (c Command) Usage() string {
	return strings.TrimSpace(c.Name + " " + c.Argument)
}

func bare(run func(*Model) tea.Cmd) func(*Model, string) tea.Cmd {
	return func(m *Model, _ string) tea.Cmd { return run(m) }
}

// commandIn reads a message as a command. If it only seems to be meant as one, doubt says what is wrong.
func commandIn(text string, skills []string) (command *Command, argument, doubt string) {
	name := strings.TrimSpace(text)
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, argument = name[:end], strings.TrimSpace(name[end:])
	}
	if !couldBeCommand(name) {
		return nil, "", ""
	}
	all := Commands()
	switch i := slices.IndexFunc(all, func(c Command) bool { return c.Name == name }); {
	case i < 0 && slices.Contains(skills, name): // the engine loads it
		return nil, "", ""
	case i < 0:
		return nil, "", unknownCommand(name, all, skills)
	case all[i].Argument == "" && argument != "":
		return nil, "", name + " takes nothing after it."
	default:
		return &all[i], argument, ""
	}
}

func couldBeCommand(word string) bool {
	const longest = 64
	name, slashed := strings.CutPrefix(word, "/")
	return slashed && len(name) <= longest && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	})
}

func unknownCommand(name string, all []Command, skills []string) string {
	if _, err := os.Lstat(name); err == nil && name != "/" { // a folder such as /tmp
		return ""
	}
	names := slices.Clone(skills)
	for _, c := range all {
		names = append(names, c.Name)
	}
	if near := spelling.Nearest(name, names); near != "" {
		return fmt.Sprintf("There is no %s. Did you mean %s?", name, near)
	}
	return fmt.Sprintf("There is no %s; /help lists the commands.", name)
}

func (m *Model) showContext() tea.Cmd {
	m.note(contextEntry(m.Session.WindowUse()))
	return nil
}

func (m *Model) export(name string) tea.Cmd {
	return m.attempt(func() (*entry, error) {
		path, err := export.ToFile(m.Session, name)
		return quietEntry("✓", "Saved as "+label.Folder(path)), err
	})
}

func (m *Model) reveal(name string) tea.Cmd {
	return m.attempt(func() (*entry, error) {
		return quietEntry("✓", "The model sees "+name+" from now on, and it is saved with the session."), m.Session.Settings().Reveal(name)
	})
}
