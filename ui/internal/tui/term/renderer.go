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

// renderer draws the frames in place of Bubble Tea's own, which draws only on a ticker. At 60 frames a second that
// costs an idle console 1.2% of a core; at 30 it costs 0.7%, and each key waits up to 33 ms for its echo.
// Bubble Tea still writes each change of terminal mode here, one at a time.
type renderer struct {
	xterm.File

	mu      sync.Mutex
	modes   map[string]bool // whether each is on, by its sequence less the last letter
	latest  frame
	drawn   []string // none if the window must be drawn afresh
	drawnAt time.Time
	due     time.Time // of the next drawing, if one is awaited
	timer   *time.Timer
}

func newRenderer(file *os.File) *renderer {
	r := &renderer{File: file, modes: map[string]bool{}}
	r.timer = time.AfterFunc(time.Hour, r.draw)
	r.timer.Stop()
	return r
}

func (r *renderer) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch text := string(p); {
	case strings.HasPrefix(text, ansi.CursorHomePosition): // Bubble Tea's own frame, which is empty
		return len(p), nil
	case text == ansi.EraseEntireScreen:
		r.drawn = nil
	case strings.HasPrefix(text, modePrefix):
		r.modes[text[:len(text)-1]] = strings.HasSuffix(text, "h")
	}
	return len(p), r.send(string(p))
}

// show has f drawn once gap has passed since the last frame, unless a later one replaces it.
func (r *renderer) show(f frame, gap time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if f == r.latest && r.drawn != nil {
		return
	}
	r.latest = f
	if due := r.drawnAt.Add(gap); r.due.IsZero() || due.Before(r.due) {
		r.due = due
		r.timer.Reset(time.Until(due))
	}
}

// forget is for when the window may no longer hold what was drawn.
func (r *renderer) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.drawn = nil
}

func (r *renderer) draw() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.due = time.Time{}
	if r.modes[strings.TrimSuffix(ansi.SetModeAltScreenSaveCursor, "h")] {
		_ = r.send(r.latest.over(r.drawn)) // the keyboard notices a terminal that has closed
		r.drawn, r.drawnAt = r.latest.lines(), time.Now()
	}
}

// send writes to the terminal, and keeps the cursor steady for as long as the alternate screen is up.
func (r *renderer) send(text string) error {
	switch text {
	case ansi.SetModeAltScreenSaveCursor:
		text += steadyCursor
	case ansi.ResetModeAltScreenSaveCursor:
		text += defaultCursor + ansi.ShowCursor
	}
	_, err := io.WriteString(r.File, text)
	return err
}

// lend turns every terminal mode off, and draws nothing, while borrower runs.
func (r *renderer) lend(borrower func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.switchModes("l")
	borrower()
	r.switchModes("h")
}

func (r *renderer) switchModes(letter string) {
	for mode, on := range r.modes {
		if on {
			_ = r.send(mode + letter) // the keyboard notices a terminal that has closed
		}
	}
}

// Caret is a mark of no width. Put it in a view where the real cursor should be, which is also where an input method
// opens its box. With none, the cursor is hidden. It is an escape sequence, so cleaned text cannot hold one.
const Caret = "\x1b_caret\x1b\\"

// frame is a view in a window, whose size is 0 if the terminal does not say.
type frame struct {
	view          string
	width, height int
}

// lines drops the top of a view that is too tall.
func (f frame) lines() []string {
	lines := strings.Split(f.view, "\n")
	if f.height > 0 {
		return lines[max(0, len(lines)-f.height):]
	}
	return lines
}

// over returns the output that turns the drawn lines into the frame's, and leaves the cursor at the caret.
func (f frame) over(drawn []string) string {
	var out strings.Builder
	lines, caret := f.lines(), ""
	if len(drawn) == 0 || len(drawn) > len(lines) {
		out.WriteString(ansi.CursorPosition(1, len(lines)) + ansi.EraseScreenBelow)
		drawn = drawn[:min(len(drawn), len(lines)-1)]
	}
	for i, line := range lines {
		if before, _, found := strings.Cut(line, Caret); found && caret == "" {
			caret = ansi.CursorPosition(ansi.StringWidth(before)+1, i+1) + ansi.ShowCursor
		}
		if i >= len(drawn) || drawn[i] != line {
			out.WriteString(ansi.CursorPosition(1, i+1) + f.fit(strings.ReplaceAll(line, Caret, "")))
		}
	}
	return ansi.SetModeSynchronizedOutput + ansi.HideCursor + out.String() + caret + ansi.ResetModeSynchronizedOutput
}

// fit erases nothing after a full line, as that would take its last cell.
func (f frame) fit(line string) string {
	width := ansi.StringWidth(line)
	if f.width > 0 && width > f.width {
		line = ansi.Truncate(line, f.width, "")
		width = ansi.StringWidth(line)
	}
	if width != f.width || width == 0 {
		line += ansi.EraseLineRight
	}
	return line
}
