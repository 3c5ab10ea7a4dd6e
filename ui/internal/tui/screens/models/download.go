package models

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/setup"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/approval"
)

const redrawEvery = 200 * time.Millisecond

var (
	yesKey = keys.New("download.yes", "download the model", "y")
	noKey  = keys.New("download.no", "leave it", "n")
)

// download asks whether Ollama should fetch a model, shows it doing so, and switches to it.
type download struct {
	Chooser
	ctx           context.Context
	server        *engine.Server
	profile, name string
	suggestion    string

	keyboard approval.KeyboardRest
	stop     context.CancelFunc // nil unless it is running
	pull     *setup.Pull
	err      error
	done     bool
}

func offerDownload(ctx context.Context, c Chooser, server *engine.Server, profile, name, suggestion string) *screen.Show {
	d := &download{Chooser: c, ctx: ctx, server: server, profile: profile, name: name, suggestion: suggestion}
	return &screen.Show{Screen: d, Load: d.keyboard.Restart()}
}

func (d *download) running() bool { return d.stop != nil }

// Key leaves a running download only by stopping it.
func (d *download) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	switch {
	case closeKey.Matches(key), d.done && chooseKey.Matches(key), !d.running() && noKey.Matches(key):
		if d.running() {
			d.stop()
		}
		return nil, true
	case d.running() || d.done:
		return nil, false
	case d.keyboard.Rested() && yesKey.Matches(key):
		return d.start(), false
	default:
		return d.keyboard.Restart(), false
	}
}

func (d *download) start() tea.Cmd {
	ctx, stop := context.WithCancel(d.ctx)
	pull := new(setup.Pull)
	d.stop, d.pull, d.err = stop, pull, nil
	return tea.Batch(d.redraw(), func() tea.Msg {
		defer stop()
		err := pull.Run(ctx, d.server, d.name)
		if err == nil {
			err = d.set(d.profile, d.name)
		}
		return screen.ApplyMsg(func() tea.Cmd {
			d.stop, d.err, d.done = nil, err, err == nil
			return nil
		})
	})
}

func (d *download) redraw() tea.Cmd {
	if !d.running() {
		return nil
	}
	return screen.Later(redrawEvery, d.redraw)
}

// View hints at a yes only while one would be taken.
func (d *download) View(width, height int) []string {
	name, muted := cells.Line(d.name), d.Theme.Muted.Render
	title, text := "Download "+name+"?", "Ollama at "+d.server.RedactedURL()+" does not have it. "+d.suggestion+"A model is often several GB."
	hints := []string{noKey.Hint("no")}
	var below []string
	switch {
	case d.done:
		title, text, hints = "✓ Downloaded "+name, "This session uses it from its next round.", []string{chooseKey.Hint("back")}
	case d.running():
		title, text = "Downloading "+name, "If it is stopped, it carries on from the same place next time."
		below, hints = d.pull.View(d.Theme, width), []string{closeKey.Hint("stop")}
	case d.keyboard.Rested():
		hints = append([]string{yesKey.Hint("download it, and switch")}, hints...)
	}
	if d.err != nil {
		below = cells.Wrap("\n"+widgets.Error(d.Theme, d.err.Error()), width)
	}
	lines := append([]string{widgets.Title(d.Theme, title), ""}, cells.Wrap(muted(cells.Line(text)), width)...)
	return append(widgets.Fit(append(lines, below...), height-1), label.Hints(d.Theme, hints...))
}
