package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
)

const whatOllamaIs = "Ollama runs models on this machine, so your files and messages stay here."

// Shown is an address without the parts that may hold a secret.
func Shown(address string) string {
	return regexp.MustCompile(`[^/]*@|\?.*`).ReplaceAllString(address, "")
}

// follow acts on a survey.
func (w *wizard) follow(f finding) tea.Cmd {
	w.found, w.config = f, f.config
	if f.settled {
		return w.end(finished)
	}
	return w.home()
}

// home shows the page that suits the latest survey.
func (w *wizard) home() tea.Cmd { return w.show(w.homePage()) }

// homeAfter is home, saying what has just gone wrong.
func (w *wizard) homeAfter(title string, trouble error) tea.Cmd {
	p := w.homePage()
	p.title, p.text, p.trouble = title, "", trouble
	return w.show(p)
}

func (w *wizard) homePage() page {
	switch f := w.found; {
	case errors.Is(f.err, engine.ErrUnreachable) && f.machine.ollama != "":
		return w.stoppedPage()
	case errors.Is(f.err, engine.ErrUnreachable) && f.machine.address != "":
		return w.missingPage()
	case f.server != nil && !f.server.IsOllama() && len(f.models) == 0 && !errors.Is(f.err, engine.ErrUnauthorized):
		return w.unlistedPage()
	case f.err != nil:
		return page{title: "The model server cannot be used", trouble: f.err, ways: w.ways()}
	case len(f.models) == 0 || w.config.Name != "":
		return w.offersPage()
	default:
		return w.modelsPage()
	}
}

func (w *wizard) ways() []choice {
	ways := []choice{
		{label: "Use another server", note: "Ollama, or any that speaks OpenAI's API", do: func() tea.Cmd { return w.askAddress("", nil) }},
		{label: "Try again", do: w.again},
	}
	if w.options.Demo != nil {
		ways = append(ways, choice{label: "See a demo", note: "a recorded task; it needs no model", do: func() tea.Cmd { return w.end(demoing) }})
	}
	return append(ways,
		choice{label: "Go on without a model", note: "to read past sessions", do: w.use("")},
		choice{label: "Quit", do: func() tea.Cmd { return w.end(left) }},
	)
}

func (w *wizard) afterDemo(err error) tea.Cmd {
	if err != nil {
		return w.homeAfter("The demo could not be shown", err)
	}
	return w.home()
}

func (w *wizard) use(name string) step {
	return func() tea.Cmd {
		w.config.Name = name
		return w.end(finished)
	}
}

func (w *wizard) again() tea.Cmd {
	config := w.config
	return w.look(func(ctx context.Context) finding { return survey(ctx, config, w.options.LastModel) })
}

func (w *wizard) look(find func(context.Context) finding) tea.Cmd {
	where := cmp.Or(Shown(w.config.BaseURL), "Ollama")
	giveUp := func() tea.Cmd {
		return w.follow(finding{config: w.config, err: fmt.Errorf("%s has not answered yet.", where)})
	}
	return w.work(page{title: "Looking for " + where, back: giveUp}, func(ctx context.Context) step {
		found := find(ctx)
		return func() tea.Cmd { return w.follow(found) }
	})
}

func (w *wizard) stoppedPage() page {
	return page{
		title:   "Ollama is installed, but not running",
		text:    fmt.Sprintf("Nothing answers at %s. Once started, it keeps running after reins ends.", w.found.machine.address),
		choices: []choice{{label: "Start Ollama", note: "ollama serve", consent: true, do: w.start}},
		ways:    w.ways(),
	}
}

func (w *wizard) start() tea.Cmd {
	m, config := w.found.machine, w.config
	return w.work(page{title: "Starting Ollama", back: w.again}, func(ctx context.Context) step {
		if err := serve(ctx, m, config, w.options.LogDir); err != nil {
			return func() tea.Cmd { return w.homeAfter("Ollama did not start", err) }
		}
		return w.again
	})
}

func (w *wizard) missingPage() page {
	p := page{title: "reins needs a model, and Ollama is not installed", text: whatOllamaIs, ways: w.ways()}
	switch i := w.found.machine.installer; {
	case i.command != "":
		p.choices = []choice{{label: "Install Ollama", note: i.command, do: w.askInstall}}
	case i.lacks != "":
		p.text += fmt.Sprintf("\n\nInstalling it from here needs %s. Or get it from %s, then try again.", i.lacks, downloadPage)
	default:
		p.text += fmt.Sprintf("\n\nGet it from %s, then try again.", downloadPage)
	}
	return p
}

func (w *wizard) askInstall() tea.Cmd {
	return w.show(page{
		title: "Install Ollama?",
		text:  "This command will run in this terminal. It may ask for your password.\n\n    " + w.found.machine.installer.command,
		yes:   func() tea.Cmd { return w.end(installing) },
		back:  w.home,
	})
}

func (w *wizard) afterInstall(err error) tea.Cmd {
	if err != nil {
		return w.homeAfter("Ollama was not installed", fmt.Errorf("The installer failed (%w). %s has other ways to install it.", err, downloadPage))
	}
	return w.again()
}

func (w *wizard) askAddress(typed string, trouble error) tea.Cmd {
	cmd := w.show(page{
		title:   "Where is the server?",
		text:    "For example, gpu-box:11434 or https://llm.example.com/v1",
		trouble: trouble,
		enter:   w.tryAddress,
		back:    w.home,
	})
	w.typed = typed
	return cmd
}

func (w *wizard) tryAddress(address string) tea.Cmd {
	// The provider and the name were meant for the other server, so the name is only a preference here.
	config, wanted := w.config, w.options.LastModel
	if name := config.Name; name != "" {
		wanted = func(string) string { return name }
	}
	config.BaseURL, config.Provider, config.Name = address, "", ""
	back := func() tea.Cmd { return w.askAddress(address, nil) }
	return w.work(page{title: "Looking for " + Shown(address), back: back}, func(ctx context.Context) step {
		found := survey(ctx, config, wanted)
		if found.server == nil || errors.Is(found.err, engine.ErrUnauthorized) {
			return func() tea.Cmd { return w.askAddress(address, found.err) }
		}
		return func() tea.Cmd { return w.follow(found) }
	})
}
