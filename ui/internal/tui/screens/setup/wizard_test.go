package setup

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/themes"
)

func TestATerminalWithNoSizeShowsThePage(t *testing.T) {
	w := &wizard{theme: new(themes.Theme), width: 80, height: 24, page: page{title: "Choose a model"}}
	w.Update(tea.WindowSizeMsg{})
	if view := w.View(); !strings.Contains(view, "Choose a model") {
		t.Errorf("the screen is %q", view)
	}
}
