package setup

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/themes"
)

func TestATerminalWithNoSizeShowsThePage(t *testing.T) {
	f := newForm(t.Context(), new(themes.Theme))
	f.show(page{title: "Choose a model"})
	f.Update(tea.WindowSizeMsg{})
	if view := f.View(); !strings.Contains(view, "Choose a model") {
		t.Errorf("the screen is %q", view)
	}
}
