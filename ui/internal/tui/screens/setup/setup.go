// Package setup takes a machine from having nothing to having a server and a model.
//
// Start with Run. It surveys the server, and shows nothing if that finds a model to use. Otherwise the wizard
// chooses one page at a time for the form to show, and surveys again after each step. Nothing is started, installed
// or downloaded without a yes.
package setup

import (
	"context"
	"errors"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/term"
)

// ErrQuit means that the user left.
var ErrQuit = errors.New("setup was left unfinished")

// silentWait is how long the first survey may take before the screen says that it is going on.
const silentWait = 200 * time.Millisecond

// knownModelWait is how long it may take before the model that was used last time is taken to be there still.
// That is enough to hear that a server on this machine is down.
var knownModelWait = 15 * time.Millisecond

// Options are what Run needs besides the model's settings.
type Options struct {
	LastModel func(baseURL string) string // the model last used on a server, or ""; may be nil
	LogDir    string                      // for the log of an Ollama that is started from here
	Demo      func() error                // has the terminal until it returns; nil offers no demo

	Local   []engine.Service // each is looked for, and offered if it answers
	Hosted  []engine.Service
	SaveKey func(baseURL, key string) error // takes a typed key once it has worked
}

// known returns the model that was last used on this server, unless another is asked for.
func (o Options) known(model engine.ModelConfig) string {
	if o.LastModel == nil {
		return ""
	}
	if last := o.LastModel(model.BaseURL); model.Name == "" || model.Name == last {
		return last
	}
	return ""
}

// Run returns model with its BaseURL and Name filled in. Name is empty if the user chose to go on without one.
func Run(ctx context.Context, theme *themes.Theme, model engine.ModelConfig, options Options) (engine.ModelConfig, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w := &wizard{form: newForm(ctx, theme), options: options, config: model}
	ctx = w.form.ctx

	wait, known := silentWait, options.known(model)
	if known != "" {
		wait = knownModelWait
	}
	first := make(chan finding, 1)
	go func() { first <- surveyAll(ctx, model, options) }()
	select {
	case found := <-first:
		if found.settled {
			return found.config, nil
		}
		w.form.first = func() tea.Cmd { return w.follow(found) }
	case <-time.After(wait):
		if known != "" {
			w.config.Name = known // the survey may still be reading model
			return w.config, nil
		}
		w.form.first = func() tea.Cmd {
			return w.awaitSurvey(func(context.Context) finding { return <-first })
		}
	}

	// The installer and the demo run between two showings of the wizard, so that each has the terminal to itself.
	for {
		w.ending = left
		if _, err := term.Run(ctx, w.form); err != nil {
			return model, err
		}
		switch w.ending {
		case left:
			return model, ErrQuit
		case finished:
			return w.config, nil
		case installing:
			err := w.found.machine.installer.run(ctx, environ(model))
			w.form.first = func() tea.Cmd { return w.afterInstall(err) }
		case demoing:
			err := options.Demo()
			if errors.Is(err, term.ErrInterrupted) {
				return model, err
			}
			w.form.first = func() tea.Cmd { return w.afterDemo(err) }
		}
	}
}
