package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
)

func (w *wizard) modelsPage() page {
	p := page{title: "Choose a model", text: "On " + Shown(w.config.BaseURL), filter: true, ways: w.ways()}
	for _, m := range w.found.models {
		p.choices = append(p.choices, choice{label: m.Name, note: Describe(m), do: w.use(m.Name)})
	}
	return p
}

// Describe gives a model's size, as far as its server says.
func Describe(m engine.ModelInfo) string {
	if m.Size == 0 {
		return m.Parameters
	}
	return strings.TrimPrefix(m.Parameters+" · "+size(m.Size), " · ")
}

func (w *wizard) unlistedPage() page {
	ask := page{title: "What is the model called?", back: w.home, enter: func(name string) tea.Cmd { return w.use(name)() }}
	return page{
		title:   Shown(w.config.BaseURL) + " lists no models",
		trouble: w.found.err,
		choices: []choice{{label: "Type a model's name", do: func() tea.Cmd { return w.show(ask) }}},
		ways:    w.ways(),
	}
}

func (w *wizard) offersPage() page {
	p := page{title: "Ollama has no model yet", ways: w.ways()}
	if name := w.config.Name; name != "" {
		p.title = "Ollama does not have " + name
		p.choices = append(p.choices, w.downloadChoice(name, "the one you asked for"))
	}
	if len(w.found.models) > 0 {
		models := w.modelsPage()
		models.back = w.home
		p.choices = append(p.choices, choice{label: "Choose a model that it has", do: func() tea.Cmd { return w.show(models) }})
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
	var latest atomic.Pointer[engine.PullProgress]
	latest.Store(&engine.PullProgress{})
	server := w.found.server
	p := page{
		title: "Downloading " + name,
		text:  "If it is stopped, it carries on from the same place next time.",
		bar:   func() engine.PullProgress { return *latest.Load() },
		back:  w.home,
	}
	return w.work(p, func(ctx context.Context) step {
		err := server.Pull(ctx, name, func(progress engine.PullProgress) { latest.Store(&progress) })
		if err == nil {
			return w.use(name)
		}
		return func() tea.Cmd {
			cmd := w.homeAfter("The download failed", err)
			w.cursor = max(0, slices.IndexFunc(w.page.choices, func(c choice) bool { return c.label == "Download "+name }))
			return cmd
		}
	})
}
