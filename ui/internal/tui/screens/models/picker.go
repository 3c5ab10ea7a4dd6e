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
	"agent/reins/ui/internal/tui/widgets/input"
)

var (
	upKey     = keys.New("models.up", "the one above", "up")
	downKey   = keys.New("models.down", "the one below", "down")
	chooseKey = keys.New("models.choose", "switch to it", "enter")
	closeKey  = keys.New("models.close", "back", "esc")
)

// picker lists one server's models, and the other profiles.
type picker struct {
	Chooser
	ctx     context.Context
	profile string
	filter  *input.Model

	asking  bool
	found   listing
	trouble error
	cursor  int
	top     int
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
	return &screen.Show{Screen: p, Load: screen.After(p.ask, func(found listing, err error) tea.Cmd {
		p.found, p.trouble, p.asking = found, err, false
		p.cursor = max(0, slices.IndexFunc(p.rows(), func(r row) bool { return r.current }))
		return nil
	})}
}

func (p *picker) ask() (listing, error) {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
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

// rows is what matches the filter, and then what is typed, if no row has that name.
func (p *picker) rows() (rows []row) {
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
	switch rows := p.rows(); {
	case closeKey.Matches(key):
		return nil, true
	case upKey.Matches(key):
		p.cursor = max(0, p.cursor-1)
	case downKey.Matches(key):
		p.cursor = max(0, min(len(rows)-1, p.cursor+1))
	case !chooseKey.Matches(key):
		p.cursor = 0
		return p.filter.Update(key), false
	case p.cursor < len(rows) && (!p.asking || !p.filter.Empty()): // the rows are about to move
		chosen := rows[p.cursor]
		return p.Post(func() (*screen.Show, error) { return p.choose(chosen) }), true
	}
	return nil, false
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
	lines := []string{p.Theme.Accent.Bold(true).Render("Model") + "  " + muted(cells.Line(place)), "", p.filter.View(true)[0], ""}
	rows := p.rows()
	switch {
	case p.asking:
		lines = append(lines, muted("  Asking the server…"))
	case p.trouble != nil:
		lines = append(lines, cells.Wrap(p.Theme.Danger.Render("✗ "+cells.Line(p.trouble.Error())), width)...)
	case len(rows) == 0:
		lines = append(lines, muted("  Nothing matches"))
	}
	room, position := max(1, height-len(lines)-2), ""
	if len(rows) > room {
		position = muted(fmt.Sprintf("%d of %d", p.cursor+1, len(rows)))
	}
	hints := label.Hints(p.Theme, keys.Both(upKey, downKey, "choose"), chooseKey.Hint("switch this session"), closeKey.Hint("back"))
	return frame(append(lines, p.list(rows, width, room)...), label.Spread(hints, position, width), height)
}

func (p *picker) list(rows []row, width, room int) (lines []string) {
	column := 0
	for _, r := range rows {
		column = max(column, min(cells.Width(cells.Line(r.name)), width*2/3))
	}
	p.top = max(0, min(p.top, p.cursor, len(rows)-room), p.cursor-room+1)
	for i := p.top; i < min(len(rows), p.top+room); i++ {
		name := cells.Pad(cells.Line(rows[i].name), column)
		line := "  " + name
		if i == p.cursor {
			line = p.Theme.Accent.Render("▸ " + name)
		}
		if rows[i].note != "" {
			line += "   " + p.Theme.Muted.Render(cells.Line(rows[i].note))
		}
		if rows[i].current {
			line += "   " + p.Theme.Success.Render("✓ in use")
		}
		lines = append(lines, line)
	}
	return lines
}
