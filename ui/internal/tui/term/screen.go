package term

import (
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	xterm "github.com/charmbracelet/x/term"
)

const (
	steadyCursor  = "\x1b[6 q"
	defaultCursor = "\x1b[0 q"
	modePrefix    = "\x1b[?" // then the mode's number, and h for on or l for off
)

// screen draws the frames, since Bubble Tea draws only on a ticker: a fast one costs an idle console its rest, and
// a slow one holds up the first frame and each key. Bubble Tea still writes each change of mode here, one at a time.
type screen struct {
	xterm.File

	mu      sync.Mutex
	modes   map[string]bool // whether each is on, by its sequence less the last letter
	latest  frame
	drawn   []string // none if the window must be drawn afresh
	drawnAt time.Time
	due     time.Time // of the next drawing, if one is awaited
	timer   *time.Timer
}

func newScreen(file *os.File) *screen {
	s := &screen{File: file, modes: map[string]bool{}}
	s.timer = time.AfterFunc(time.Hour, s.draw)
	s.timer.Stop()
	return s
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch text := string(p); {
	case strings.HasPrefix(text, ansi.CursorHomePosition): // Bubble Tea's own frame, which is empty
		return len(p), nil
	case text == ansi.EraseEntireScreen:
		s.drawn = nil
	case strings.HasPrefix(text, modePrefix):
		s.modes[text[:len(text)-1]] = strings.HasSuffix(text, "h")
	}
	return len(p), s.send(string(p))
}

// show has f drawn once gap has passed since the last frame, unless a later one replaces it.
func (s *screen) show(f frame, gap time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f == s.latest && s.drawn != nil {
		return
	}
	s.latest = f
	if due := s.drawnAt.Add(gap); s.due.IsZero() || due.Before(s.due) {
		s.due = due
		s.timer.Reset(time.Until(due))
	}
}

// forget is for when the window may no longer hold what was drawn.
func (s *screen) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drawn = nil
}

func (s *screen) draw() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.due = time.Time{}
	if s.modes[strings.TrimSuffix(ansi.SetModeAltScreenSaveCursor, "h")] {
		_ = s.send(s.latest.over(s.drawn)) // the keyboard notices a terminal that has closed
		s.drawn, s.drawnAt = s.latest.lines(), time.Now()
	}
}

// send writes to the terminal, and keeps the cursor steady for as long as the alternate screen is up.
func (s *screen) send(text string) error {
	switch text {
	case ansi.SetModeAltScreenSaveCursor:
		text += steadyCursor
	case ansi.ResetModeAltScreenSaveCursor:
		text += defaultCursor + ansi.ShowCursor
	}
	_, err := io.WriteString(s.File, text)
	return err
}

// lend turns every mode off while borrower runs, and lets no frame through.
func (s *screen) lend(borrower func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.switchModes("l")
	borrower()
	s.switchModes("h")
}

func (s *screen) switchModes(letter string) {
	for mode, on := range s.modes {
		if on {
			_ = s.send(mode + letter) // the keyboard notices a terminal that has closed
		}
	}
}
