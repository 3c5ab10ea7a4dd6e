package setup

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/themes"
)

const (
	quietTime = 500 * time.Millisecond // with no typing, before a key counts as a yes
	tickTime  = 100 * time.Millisecond
)

// step moves the wizard on. It runs in Update, so it does no I/O.
type step func() tea.Cmd

// page is what is on the screen: a title and some text, and then whichever of the rest is set.
type page struct {
	title, text string
	trouble     error

	choices []choice // they scroll
	ways    []choice // the other ways on, which stay in view
	filter  bool     // typing narrows the choices

	enter func(text string) tea.Cmd // takes a line of text
	yes   step                      // takes y
	bar   func() engine.PullProgress
	busy  bool
	back  step // takes Esc
}

type choice struct {
	label, note string
	consent     bool // choosing it starts or downloads something
	do          step
}

type ending int

const (
	left ending = iota
	finished
	installing
	demoing
)

type wizard struct {
	ctx     context.Context
	theme   *themes.Theme
	options Options
	opening step

	config engine.ModelConfig
	found  finding
	ending ending

	page          page
	leave         context.CancelFunc // ends the page's work
	turn          int                // counts pages, so that news for an earlier one is dropped
	cursor, top   int
	typed         string
	quiet         bool // the page has been seen, and the keyboard has rested
	noise, ticks  int
	width, height int
}

type (
	// news is a step to take, if its page is still showing.
	news struct {
		turn int
		step step
	}
	rested struct{ noise int }
)

func (w *wizard) Init() tea.Cmd { return w.opening() }

func (w *wizard) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		w.width, w.height = cmp.Or(msg.Width, w.width), cmp.Or(msg.Height, w.height) // a serial line reports no size
	case tea.KeyMsg:
		return w, w.press(msg)
	case rested:
		w.quiet = w.quiet || msg.noise == w.noise
	case news:
		if msg.turn == w.turn {
			return w, msg.step()
		}
	}
	return w, nil
}

func (w *wizard) show(p page) tea.Cmd {
	if w.leave != nil {
		w.leave()
	}
	w.page, w.turn, w.cursor, w.top, w.typed = p, w.turn+1, 0, 0, ""
	return w.hush()
}

// work shows p while job runs in the background, and then takes the step that job returns. Leaving p cancels job.
func (w *wizard) work(p page, job func(context.Context) step) tea.Cmd {
	p.busy = true
	cmd := w.show(p)
	ctx, cancel := context.WithCancel(w.ctx)
	w.leave = cancel
	turn := w.turn
	return tea.Batch(cmd, w.tick(), func() tea.Msg { return news{turn, job(ctx)} })
}

func (w *wizard) tick() tea.Cmd {
	w.ticks++
	next := news{w.turn, w.tick}
	return tea.Tick(tickTime, func(time.Time) tea.Msg { return next })
}

// hush starts the wait for a quiet keyboard again.
func (w *wizard) hush() tea.Cmd {
	w.quiet, w.noise = false, w.noise+1
	rest := rested{w.noise}
	return tea.Tick(quietTime, func(time.Time) tea.Msg { return rest })
}

// end shows an empty page, so that keys still on their way change nothing.
func (w *wizard) end(how ending) tea.Cmd {
	w.show(page{})
	w.ending = how
	return tea.Quit
}

// listed returns the choices that match what is typed, and then the other ways on.
func (w *wizard) listed() []choice {
	words := strings.Fields(strings.ToLower(w.typed))
	matches := slices.DeleteFunc(slices.Clone(w.page.choices), func(c choice) bool {
		label := strings.ToLower(c.label)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(label, word) })
	})
	return append(matches, w.page.ways...)
}
