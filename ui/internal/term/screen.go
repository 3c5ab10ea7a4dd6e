package term

import (
	"io"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	xterm "github.com/charmbracelet/x/term"
)

const (
	steadyCursor  = "\x1b[6 q"
	defaultCursor = "\x1b[0 q"
	modePrefix    = "\x1b[?" // then the mode's number, and h for on or l for off
)

// screen is the terminal as Bubble Tea writes to it, which is one whole frame or one change of mode at a time.
// After each frame it moves the cursor from the last line, where Bubble Tea parks it, to the caret.
type screen struct {
	xterm.File

	mu    sync.Mutex
	caret string          // from the latest note: a frame that leaves the last line alone brings none
	modes map[string]bool // whether each is on, by its sequence less the last letter
}

func newScreen(file *os.File) *screen {
	return &screen{File: file, modes: map[string]bool{}}
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := string(p)
	if strings.HasPrefix(text, ansi.CursorHomePosition) {
		text = s.frame(text)
	} else if strings.HasPrefix(text, modePrefix) {
		s.modes[text[:len(text)-1]] = strings.HasSuffix(text, "h")
	}
	if err := s.send(text); err != nil {
		return 0, err
	}
	return len(p), nil
}

// frame takes the note out of a frame, and has the terminal show the frame all at once, with the cursor at the caret.
func (s *screen) frame(text string) string {
	if before, rest, found := strings.Cut(text, noteStart); found {
		s.caret, rest, _ = strings.Cut(rest, noteEnd)
		text = before + rest
	}
	if s.caret != "" {
		text += "\x1b[" + s.caret + "H" + ansi.ShowCursor
	}
	return ansi.SetModeSynchronizedOutput + ansi.HideCursor + text + ansi.ResetModeSynchronizedOutput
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
