package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/tui/screen"
)

// stack is the screens that are open over the chat. The last one shows.
type stack []openScreen

type openScreen struct {
	screen.Screen
	request screen.Request // that opened it
}

// noRequest stands for a screen that a chat or another screen has built itself.
const noRequest screen.Request = 0

// top returns nil if the chat shows.
func (s *stack) top() screen.Screen {
	if len(*s) == 0 {
		return nil
	}
	return (*s)[len(*s)-1].Screen
}

// shows reports whether the top screen is the one that request opens.
func (s *stack) shows(request screen.Request) bool {
	return len(*s) > 0 && (*s)[len(*s)-1].request == request
}

// startsWith reports whether the bottom screen is the one that request opens.
func (s *stack) startsWith(request screen.Request) bool {
	return len(*s) > 0 && (*s)[0].request == request
}

// index returns -1 for a screen that is not open.
func (s *stack) index(wanted screen.Screen) int {
	return slices.IndexFunc(*s, func(open openScreen) bool { return open.Screen == wanted })
}

func (s *stack) push(show screen.Show, request screen.Request) tea.Cmd {
	*s = append(*s, openScreen{show.Screen, request})
	return show.Load
}

// keep closes all but the first n screens.
func (s *stack) keep(n int) {
	for len(*s) > n {
		if closer, ok := s.top().(screen.Closer); ok {
			closer.Close()
		}
		*s = slices.Delete(*s, len(*s)-1, len(*s))
	}
	if enterer, ok := s.top().(screen.Enterer); ok {
		enterer.Enter()
	}
}
