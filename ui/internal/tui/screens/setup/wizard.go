package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
)

// ending is why the form has quit.
type ending int

const (
	left ending = iota
	finished
	installing
	demoing
)

// wizard decides which page the form shows next, from the latest survey and the user's choices.
type wizard struct {
	form     *form
	options  Options
	config   engine.ModelConfig
	found    finding
	unproved *typedKey // for the server in config; nil if there is none
	ending   ending
}

func (w *wizard) end(how ending) tea.Cmd {
	w.ending = how
	return w.form.quit()
}

const whatOllamaIs = "Ollama runs models on this machine, so your files and messages stay here."

// Shown is an address without the parts that may hold a secret.
func Shown(address string) string {
	return regexp.MustCompile(`[^/]*@|\?.*`).ReplaceAllString(address, "")
}

// follow acts on a survey.
func (w *wizard) follow(f finding) tea.Cmd {
	w.found, w.config = f, f.config
	if f.settled {
		return w.use(f.config.Name)()
	}
	return w.home()
}

// home shows the page that suits the latest survey.
func (w *wizard) home() tea.Cmd { return w.form.show(w.homePage()) }

// homeAfter is home, saying what has just gone wrong.
func (w *wizard) homeAfter(title string, err error) tea.Cmd {
	p := w.homePage()
	p.title, p.text, p.err = title, "", err
	return w.form.show(p)
}

// homePage puts the servers that already run first, unless there are models to choose from.
func (w *wizard) homePage() page {
	p := w.serverPage()
	if p.filter {
		p.pinned = append(w.localChoices(), p.pinned...)
	} else {
		p.choices = append(w.localChoices(), p.choices...)
	}
	return p
}

func (w *wizard) serverPage() page {
	switch f := w.found; {
	case errors.Is(f.err, engine.ErrUnreachable) && f.machine.ollama != "":
		return w.stoppedPage()
	case errors.Is(f.err, engine.ErrUnreachable) && f.machine.address != "":
		return w.missingPage()
	case f.server != nil && !f.server.IsOllama() && len(f.models) == 0 && !errors.Is(f.err, engine.ErrUnauthorized):
		return w.unlistedPage()
	case errors.Is(f.err, engine.ErrUnauthorized):
		ask := func() tea.Cmd { return w.askKey(keyQuestion{config: w.config, back: w.home}, nil) }
		return page{title: "The model server needs a key", err: f.err, choices: []choice{{label: "Type a key", do: ask}}, pinned: w.alternatives()}
	case f.err != nil:
		return page{title: "The model server cannot be used", err: f.err, pinned: w.alternatives()}
	case len(f.models) == 0 || w.config.Name != "":
		return w.offersPage()
	default:
		return w.modelsPage()
	}
}

// alternatives are the choices that end most pages.
func (w *wizard) alternatives() []choice {
	choices := []choice{
		{label: "Use another server", note: "Ollama, or any that speaks OpenAI's API", do: func() tea.Cmd { return w.askAddress("", nil) }},
		{label: "Try again", do: w.surveyAgain},
	}
	if hosted := w.options.Hosted; len(hosted) > 0 {
		choices = slices.Insert(choices, 1, choice{label: "Use a hosted service", note: "such as " + hosted[0].Name + "; it needs a key", do: w.askService})
	}
	if w.options.Demo != nil {
		choices = append(choices, choice{label: "See a demo", note: "a recorded task; it needs no model", do: func() tea.Cmd { return w.end(demoing) }})
	}
	return append(choices,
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
		if w.unproved != nil && w.found.server != nil && name != "" {
			return w.proveKey(name)
		}
		w.config.Name = name
		return w.end(finished)
	}
}

func (w *wizard) surveyAgain() tea.Cmd {
	config := w.config
	return w.awaitSurvey(func(ctx context.Context) finding { return surveyAll(ctx, config, w.options) })
}

func (w *wizard) awaitSurvey(find func(context.Context) finding) tea.Cmd {
	where := cmp.Or(Shown(w.config.BaseURL), "Ollama")
	giveUp := func() tea.Cmd {
		return w.follow(finding{config: w.config, err: fmt.Errorf("%s has not answered yet.", where)})
	}
	return w.form.work(page{title: "Looking for " + where, back: giveUp}, func(ctx context.Context) step {
		found := find(ctx)
		return func() tea.Cmd { return w.follow(found) }
	})
}

func (w *wizard) stoppedPage() page {
	return page{
		title:   "Ollama is installed, but not running",
		text:    fmt.Sprintf("Nothing answers at %s. Once started, it keeps running after reins ends.", w.found.machine.address),
		choices: []choice{{label: "Start Ollama", note: "ollama serve", consent: true, do: w.start}},
		pinned:  w.alternatives(),
	}
}

func (w *wizard) start() tea.Cmd {
	m, config := w.found.machine, w.config
	return w.form.work(page{title: "Starting Ollama", back: w.surveyAgain}, func(ctx context.Context) step {
		if err := serve(ctx, m, config, w.options.LogDir); err != nil {
			return func() tea.Cmd { return w.homeAfter("Ollama did not start", err) }
		}
		return w.surveyAgain
	})
}

func (w *wizard) missingPage() page {
	p := page{title: "reins needs a model, and Ollama is not installed", text: whatOllamaIs, pinned: w.alternatives()}
	switch i := w.found.machine.installer; {
	case i.command != "":
		p.choices = []choice{{label: "Install Ollama", note: i.command, do: w.askInstall}}
	case i.lacks != nil:
		p.text += fmt.Sprintf("\n\nIts installer needs %s, which this machine lacks. Install that and try again, or see %s.", strings.Join(i.lacks, " and "), downloadPage)
	default:
		p.text += fmt.Sprintf("\n\nGet it from %s, then try again.", downloadPage)
	}
	return p
}

func (w *wizard) askInstall() tea.Cmd {
	return w.form.show(page{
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
	return w.surveyAgain()
}

func (w *wizard) askAddress(typed string, err error) tea.Cmd {
	cmd := w.form.show(page{
		title: "Where is the server?",
		text:  "For example, gpu-box:11434 or https://llm.example.com/v1",
		err:   err,
		enter: w.tryAddress,
		back:  w.home,
	})
	w.form.typed.SetValue(typed)
	return cmd
}

func (w *wizard) tryAddress(address string) tea.Cmd {
	// The provider and the name were meant for the other server, so the name is only a preference here.
	config, wanted := w.config, w.options.LastModel
	if name := config.Name; name != "" {
		wanted = func(string) string { return name }
	}
	config = config.MovedTo(address)
	config.Provider, config.Name = "", ""
	back := func() tea.Cmd { return w.askAddress(address, nil) }
	return w.form.work(page{title: "Looking for " + Shown(address), back: back}, func(ctx context.Context) step {
		found := survey(ctx, config, wanted)
		return func() tea.Cmd {
			switch {
			case errors.Is(found.err, engine.ErrUnauthorized):
				return w.askKey(keyQuestion{config: config, back: back}, found.err)
			case found.server == nil:
				return w.askAddress(address, found.err)
			}
			w.unproved = nil
			return w.follow(found)
		}
	})
}

func (w *wizard) modelsPage() page {
	p := page{title: "Choose a model", text: "On " + Shown(w.config.BaseURL), filter: true, pinned: w.alternatives()}
	for _, m := range w.found.models {
		p.choices = append(p.choices, choice{label: m.Name, note: Describe(m), do: w.use(m.Name)})
	}
	return p
}

func (w *wizard) unlistedPage() page {
	ask := page{title: "What is the model called?", back: w.home, enter: func(name string) tea.Cmd { return w.use(name)() }}
	return page{
		title:   Shown(w.config.BaseURL) + " lists no models",
		err:     w.found.err,
		choices: []choice{{label: "Type a model's name", do: func() tea.Cmd { return w.form.show(ask) }}},
		pinned:  w.alternatives(),
	}
}

func (w *wizard) offersPage() page {
	p := page{title: "Ollama has no model yet", pinned: w.alternatives()}
	if name := w.config.Name; name != "" {
		p.title = "Ollama does not have " + name
		p.choices = append(p.choices, w.downloadChoice(name, "the one you asked for"))
	}
	if len(w.found.models) > 0 {
		models := w.modelsPage()
		models.back = w.home
		p.choices = append(p.choices, choice{label: "Choose a model that it has", do: func() tea.Cmd { return w.form.show(models) }})
	}

	memory, remark := w.found.machine.memory, "the best that fits"
	p.text = fmt.Sprintf("Suggested below: models that use tools well and fit in %.0f GB of memory.", float64(memory)/(1<<30))
	if memory == 0 {
		p.text, remark = "Suggested below: models that use tools well. The server's memory is not known.", "for 16 GB of memory"
	}
	for _, o := range offersFor(memory) {
		has := slices.ContainsFunc(w.found.models, func(m engine.ModelInfo) bool { return m.Name == o.name })
		if !has && o.name != w.config.Name {
			p.choices = append(p.choices, w.downloadChoice(o.name, remark))
		}
		remark = "smaller and less able"
	}
	return p
}

func (w *wizard) downloadChoice(name, note string) choice {
	if i := slices.IndexFunc(library, func(o offer) bool { return o.name == name }); i >= 0 {
		note = fmt.Sprintf("%7s · %s", size(library[i].download), note)
	}
	return choice{label: "Download " + name, note: note, consent: true, do: func() tea.Cmd { return w.download(name) }}
}

func (w *wizard) download(name string) tea.Cmd {
	pull, server := new(Pull), w.found.server
	p := page{title: "Downloading " + name, text: "If it is stopped, it carries on from the same place next time.", pull: pull, back: w.home}
	return w.form.work(p, func(ctx context.Context) step {
		err := pull.Run(ctx, server, name)
		if err == nil {
			return w.use(name)
		}
		return func() tea.Cmd {
			cmd := w.homeAfter("The download failed", err)
			w.form.cursor = max(0, slices.IndexFunc(w.form.page.choices, func(c choice) bool { return c.label == "Download "+name }))
			return cmd
		}
	})
}
