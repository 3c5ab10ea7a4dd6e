package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	xterm "github.com/charmbracelet/x/term"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/plain"
)

type status string

const (
	passed  status = "ok"
	warned  status = "warning"
	failed  status = "failed"
	skipped status = "skipped"
)

// finding is one line of --json.
type finding struct {
	Level   int                `json:"level"`
	Check   string             `json:"check"`
	Status  status             `json:"status"`
	Detail  string             `json:"detail"`
	Fix     string             `json:"fix,omitempty"`
	Figures map[string]float64 `json:"figures,omitempty"`
}

// Report prints findings on stdout, and what is being waited for on stderr.
type Report struct {
	JSON bool

	ctx     context.Context
	abandon context.CancelCauseFunc
	level   int
	counts  map[status]int

	mu   sync.Mutex // the screen, and what follows
	busy activity
}

// Failed reports whether any check has.
func (r *Report) Failed() bool { return r.counts[failed] > 0 }

// watch shows progress until stop is called. Its context also ends if stdout cannot be written.
func (r *Report) watch(ctx context.Context) (_ context.Context, stop func()) {
	r.ctx, r.abandon = context.WithCancelCause(ctx)
	r.counts = map[status]int{}
	var ticking sync.WaitGroup
	ticking.Go(r.tick)
	return r.ctx, func() {
		r.abandon(nil)
		ticking.Wait()
		r.print("")
	}
}

func (r *Report) begin(level int) {
	r.level = level
	if titles := [Levels]string{"Level 1: the setup", "\nLevel 2: tool calls", "\nLevel 3: a task"}; !r.JSON {
		r.print(titles[level-1] + "\n")
	}
}

func (r *Report) pass(check, detail string) {
	r.add(finding{Check: check, Status: passed, Detail: detail})
}

func (r *Report) skip(check, why string) {
	r.add(finding{Check: check, Status: skipped, Detail: why})
}

func (r *Report) warn(check, detail, fix string) {
	r.add(finding{Check: check, Status: warned, Detail: detail, Fix: fix})
}

func (r *Report) fail(check, detail, fix string) {
	r.add(finding{Check: check, Status: failed, Detail: detail, Fix: fix})
}

func (r *Report) add(f finding) {
	if r.ctx.Err() != nil { // an interrupted check's finding would be false
		return
	}
	f.Level = r.level
	r.counts[f.Status]++
	var text strings.Builder
	if !r.JSON {
		text.WriteString(f.text(columns(os.Stdout)))
	} else if err := plain.WriteJSON(&text, f); err != nil {
		r.abandon(err)
	}
	r.print(text.String())
}

// text wraps the finding, if width is above 0.
func (f finding) text(width int) string {
	marks := map[status]string{passed: "✓", warned: "!", failed: "✗", skipped: "-"}
	lead, body := fmt.Sprintf("%s %-8s ", marks[f.Status], f.Check), f.Detail
	if f.Status == skipped {
		body = "not checked: " + body
	}
	if f.Fix != "" {
		body += "\nFix: " + f.Fix
	}
	indent := cells.Width(lead)
	var lines []string
	for line := range strings.SplitSeq(cells.Clean(body), "\n") {
		if width > 2*indent {
			lines = append(lines, cells.Wrap(line, width-indent)...)
		} else {
			lines = append(lines, line)
		}
	}
	return lead + strings.Join(lines, "\n"+strings.Repeat(" ", indent)) + "\n"
}

// print erases the progress line, and writes to stdout.
func (r *Report) print(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.busy.erase()
	r.busy = activity{}
	if _, err := os.Stdout.WriteString(text); err != nil {
		r.abandon(err)
	}
}

// Conclude sums up a run that has ended, and says how to go further.
func (r *Report) Conclude(took time.Duration) {
	if r.JSON {
		return
	}
	sum := "Nothing failed"
	if r.Failed() {
		sum = label.Plural(r.counts[failed], "check") + " failed"
	}
	if n := r.counts[warned]; n > 0 {
		sum += ", with " + label.Plural(n, "warning")
	}
	text := fmt.Sprintf("\n%s (%s).\n", sum, label.Clock(took))
	if r.level < 2 {
		text += "Add --level 2 to find the calling mode that suits the model.\n"
	}
	if r.level < 3 {
		text += "Add --level 3 to time a short task too. On a CPU, each level takes minutes.\n"
	}
	r.print(text)
}

const (
	progressDelay = 500 * time.Millisecond // a shorter step shows no progress
	logEvery      = 10 * time.Second       // where a line cannot be redrawn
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

// follow adds what the model is doing to the progress line.
func (r *Report) follow(draft engine.Draft) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch r.busy.phase = ""; {
	case draft.Loading:
		r.busy.phase = ": loading the model"
	case draft.Retry != "":
		r.busy.phase = ": trying again, as " + draft.Retry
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
		case <-time.After(progressDelay / 2):
			r.mu.Lock()
			r.busy.show()
			r.mu.Unlock()
		}
	}
}

func (a *activity) show() {
	if a.what == "" || time.Since(a.began) < progressDelay {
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

// columns returns a terminal's width, or 0 if the file is not a terminal.
func columns(file *os.File) int {
	width, _, _ := xterm.GetSize(file.Fd())
	return width
}
