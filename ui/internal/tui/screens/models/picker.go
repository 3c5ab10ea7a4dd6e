package models

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/setup"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/input"
)

var (
	moves = keys.Moves{
		Up:   keys.New("models.up", "the one above", "up"),
		Down: keys.New("models.down", "the one below", "down"),
	}
	chooseKey = keys.New("models.choose", "switch to it", "enter")
	closeKey  = keys.New("models.close", "back", "esc")
)

// picker lists one server's models, and the other profiles.
type picker struct {
	Chooser
	ctx     context.Context
	profile string
	filter  *input.Model

	asking bool
	found  listing
	err    error
	rows   widgets.List[row]
}

type listing struct {
	models []engine.ModelInfo
	pulls  bool
}

type row struct {
	name, note string
	isProfile  bool
	profile    string
	current    bool
}

// List shows the models on a profile's server.
func (c Chooser) List(ctx context.Context, profile string) *screen.Show {
	p := &picker{Chooser: c, ctx: ctx, profile: profile, filter: input.New(c.Theme), asking: true}
	p.rows.Set(p.matching())
	return &screen.Show{Screen: p, Load: screen.After(p.ask, func(found listing, err error) tea.Cmd {
		p.found, p.err, p.asking = found, err, false
		p.rows.Set(p.matching())
		p.rows.Select(0)
		p.rows.SelectFunc(func(r row) bool { return r.current })
		return nil
	})}
}

func (p *picker) ask() (listing, error) {
	ctx, cancel := context.WithTimeout(p.ctx, serverTimeout)
	defer cancel()
	server, err := engine.Connect(ctx, p.Session.Settings().Profiles()[p.profile])
	if err != nil {
		return listing{}, err
	}
	models, err := server.Models(ctx)
	return listing{models, server.IsOllama()}, err
}

func (c Chooser) profileRows(except string) (rows []row) {
	profiles := c.Session.Settings().Profiles()
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		if name != except {
			note := "profile · " + cmp.Or(profiles[name].Name, "its models") + " on " + address(profiles[name])
			rows = append(rows, row{name: cmp.Or(name, mainProfile), note: note, isProfile: true, profile: name})
		}
	}
	return rows
}

func address(settings engine.ModelConfig) string {
	return cmp.Or(setup.Shown(settings.BaseURL), "this machine")
}

// matching is what matches the filter, and then what is typed, if no row has that name.
func (p *picker) matching() (rows []row) {
	for _, model := range p.found.models {
		current := p.profile == p.Session.Settings().Profile() && model.Name == strings.TrimSuffix(p.Session.Settings().Model(), ":latest")
		rows = append(rows, row{name: model.Name, note: setup.Describe(model), current: current})
	}
	typed := strings.TrimSpace(p.filter.Value())
	rows = slices.DeleteFunc(append(rows, p.profileRows(p.profile)...), func(r row) bool {
		return !strings.Contains(strings.ToLower(r.name), strings.ToLower(typed))
	})
	if i := slices.IndexFunc(rows, func(r row) bool { return r.name == typed }); i >= 0 {
		exact := rows[i]
		return slices.Insert(slices.Delete(rows, i, i+1), 0, exact)
	}
	switch {
	case typed == "":
	case p.found.pulls:
		rows = append(rows, row{name: typed, note: "not here yet; asks before it downloads"})
	case len(p.found.models) == 0:
		rows = append(rows, row{name: typed, note: "as typed"})
	}
	return rows
}

// Key closes the picker as soon as there is a choice. The chat says what came of it.
func (p *picker) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	switch {
	case closeKey.Matches(key):
		return nil, true
	case p.rows.Move(moves, key):
	case !chooseKey.Matches(key):
		cmd = p.filter.Update(key)
		p.rows.Set(p.matching())
		p.rows.Select(0)
	case p.rows.Len() > 0 && (!p.asking || !p.filter.Empty()): // the rows are about to move
		chosen := p.rows.Selected()
		return p.Post(func() (*screen.Show, error) { return p.choose(chosen) }), true
	}
	return cmd, false
}

func (p *picker) choose(chosen row) (*screen.Show, error) {
	if chosen.isProfile {
		return p.useProfile(p.ctx, chosen.profile)
	}
	return p.use(p.ctx, p.profile, chosen.name)
}

// View cleans each name, since they are a server's words.
func (p *picker) View(width, height int) []string {
	muted, place := p.Theme.Muted.Render, "on "+address(p.Session.Settings().Profiles()[p.profile])
	if p.profile != "" {
		place += " · profile " + p.profile
	}
	p.filter.SetWidth(width)
	if p.filter.SetPlaceholder("Type to filter"); p.found.pulls {
		p.filter.SetPlaceholder("Type to filter, or name a model to download")
	}
	lines := []string{widgets.Title(p.Theme, "Model") + "  " + muted(cells.Line(place)), "", p.filter.View(true)[0], ""}
	switch {
	case p.asking:
		lines = append(lines, muted("  Asking the server…"))
	case p.err != nil:
		lines = append(lines, cells.Wrap(widgets.Error(p.Theme, p.err.Error()), width)...)
	case p.rows.Len() == 0:
		lines = append(lines, muted("  Nothing matches"))
	}
	room, position := max(1, height-len(lines)-2), ""
	if p.rows.Len() > room {
		position = muted(fmt.Sprintf("%d of %d", p.rows.Index()+1, p.rows.Len()))
	}
	hints := label.Hints(p.Theme, moves.Hint("choose"), chooseKey.Hint("switch this session"), closeKey.Hint("back"))
	return append(widgets.Fit(append(lines, p.list(width, room)...), height-1), label.Spread(hints, position, width))
}

func (p *picker) list(width, height int) []string {
	column := 0
	for _, r := range p.rows.Items() {
		column = max(column, min(cells.Width(cells.Line(r.name)), width*2/3))
	}
	return p.rows.View(width, height, func(i int, r row) string {
		line := widgets.Choice(p.Theme, r.name, column, r.note, i == p.rows.Index())
		if r.current {
			line += "   " + p.Theme.Success.Render("✓ in use")
		}
		return line
	})
}
