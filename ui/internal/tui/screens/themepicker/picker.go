// Package themepicker settles which theme is in use, and has the screen on which another is tried and chosen.
package themepicker

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/themes"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/tui/widgets"
)

var (
	moves = keys.Moves{
		Up:   keys.New("themes.up", "the theme above", "up", "k"),
		Down: keys.New("themes.down", "the theme below", "down", "j"),
	}
	keepKey = keys.New("themes.keep", "use this theme, and remember it", "enter")
	backKey = keys.New("themes.back", "go back to the theme in use", "esc")
)

// picker draws itself in the selected theme, and leaves the console's alone until one is kept.
// So however the screen is left, the old one is back.
type picker struct {
	inUse   *themes.Theme
	entries widgets.List[entry]
	unsaved error
}

type entry struct {
	name  string
	theme *themes.Theme
	err   error
}

// New returns the screen. It reads the themes afresh, so one that is being written can be tried without a restart.
func New(inUse *themes.Theme) screen.Screen {
	p := &picker{inUse: inUse}
	var suited, unsuited []entry
	for _, name := range slices.Concat([]string{config.AutoTheme}, catalog().Names()) {
		e := entry{name: name}
		if e.theme, e.err = load(name); e.suits() {
			suited = append(suited, e)
		} else {
			unsuited = append(unsuited, e)
		}
	}
	p.entries.Set(append(suited, unsuited...))
	p.entries.SelectFunc(func(e entry) bool { return e.name == chosen.name })
	return p
}

// suits reports whether the theme loads, and was made for the terminal's background.
func (e entry) suits() bool {
	return e.err == nil && e.theme.Dark == term.DarkBackground()
}

func (p *picker) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	if selected := p.entries.Selected(); keepKey.Matches(key) && selected.err == nil {
		return p.keep(selected), true
	}
	p.entries.Cycle(moves, key)
	return nil, backKey.Matches(key)
}

// keep brings the screen back if the choice cannot be remembered, to say so.
func (p *picker) keep(e entry) tea.Cmd {
	kept := *e.theme
	if kept.Name == p.inUse.Name { // its file may have changed, and what is drawn again goes by the name
		kept.Name += "'"
	}
	chosen.name, *p.inUse = e.name, kept
	return screen.After(func() (struct{}, error) {
		return struct{}{}, config.RememberTheme(chosen.setting, e.name)
	}, func(_ struct{}, err error) tea.Cmd {
		if p.unsaved = err; err == nil {
			return nil
		}
		return screen.Show{Screen: p}.Send
	})
}
