// Package themepicker is the screen on which a theme is tried and chosen.
package themepicker

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/themes"
	"agent/reins/ui/internal/screen"
)

type picker struct{ theme *themes.Theme }

// New returns the screen, which changes theme in place.
func New(theme *themes.Theme) screen.Screen { return &picker{theme} }

func (p *picker) Key(key tea.KeyMsg) (tea.Cmd, bool) { return nil, key.Type == tea.KeyEsc }

func (p *picker) View(_, height int) []string {
	return slices.Concat(themes.Names(), make([]string, height))[:height]
}
