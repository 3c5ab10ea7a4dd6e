package doctor

import (
	"fmt"
	"os"
	"time"

	xterm "github.com/charmbracelet/x/term"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

const (
	noticeable = 500 * time.Millisecond // a shorter step shows no progress
	logEvery   = 10 * time.Second       // where a line cannot be redrawn
)

// activity is the slow step that is under way.
type activity struct {
	what, phase   string
	began, logged time.Time
	drawn         bool // its line is on the terminal
}

// doing names the step. Its time runs from the last finding.
func (r *Report) doing(format string, values ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.busy.what == "" {
		r.busy.began = time.Now()
	}
	r.busy.what, r.busy.phase = fmt.Sprintf(format, values...), ""
}

// follow says what the model is at.
func (r *Report) follow(draft engine.Draft) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch r.busy.phase = ""; {
	case draft.Retry != "":
		r.busy.phase = ": trying again, as " + draft.Retry
	case draft.Loading:
		r.busy.phase = ": loading the model"
	case draft.Reading > 0:
		r.busy.phase = ": reading " + label.Plural(draft.Reading, "token")
	case draft.Text != "" || draft.Calling != "":
		r.busy.phase = ": writing"
	case draft.Reasoning != "":
		r.busy.phase = ": thinking"
	}
}

func (r *Report) tick() {
	for {
		select {
		case <-r.ctx.Done():
			return
		case <-time.After(noticeable / 2):
			r.mu.Lock()
			r.busy.show()
			r.mu.Unlock()
		}
	}
}

func (a *activity) show() {
	if a.what == "" || time.Since(a.began) < noticeable {
		return
	}
	line := cells.Line(fmt.Sprintf("%s %s%s", label.Clock(time.Since(a.began)), a.what, a.phase))
	if width := columns(os.Stderr); width > 0 {
		fmt.Fprint(os.Stderr, "\r", cells.Cut("  "+line, width-1), "\x1b[K")
		a.drawn = true
	} else if time.Since(a.logged) >= logEvery {
		fmt.Fprintln(os.Stderr, " ", line)
		a.logged = time.Now()
	}
}

func (a *activity) erase() {
	if a.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// columns is 0 for what is no terminal.
func columns(file *os.File) int {
	width, _, _ := xterm.GetSize(file.Fd())
	return width
}
