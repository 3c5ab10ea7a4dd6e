package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/eval"
	"agent/reins/ui/internal/label"
)

// evalTable prints a row for each task as it ends, above a progress bar if someone is watching.
type evalTable struct {
	out       io.Writer
	tasks     int
	nameWidth int
	rows      int
	bar       string // as it stands on the screen
}

func newEvalTable(tasks []eval.Task, asJSON bool) *evalTable {
	t := &evalTable{out: os.Stdout, tasks: len(tasks), nameWidth: len("TASK")}
	if asJSON {
		t.out = os.Stderr
	}
	for _, task := range tasks {
		t.nameWidth = max(t.nameWidth, cells.Width(cells.Line(task.Name)))
	}
	return t
}

func (t *evalTable) progress(done int, task string, round int) {
	const barCells = 20
	width, _, err := term.GetSize(os.Stderr.Fd())
	if err != nil { // not a terminal
		return
	}
	full := barCells * done / t.tasks
	bar := fmt.Sprintf("%s%s %d/%d  %s, round %d", strings.Repeat("▰", full), strings.Repeat("▱", barCells-full), done, t.tasks, cells.Line(task), round+1)
	if bar = cells.Cut(bar, width-1); bar != t.bar {
		t.clearProgress()
		t.bar = bar
		fmt.Fprint(os.Stderr, bar)
	}
}

func (t *evalTable) clearProgress() {
	if t.bar != "" {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	t.bar = ""
}

func (t *evalTable) row(r eval.Result, earlier bool) {
	const columns = "%s %s  %6s  %6s  %7s  %s"
	t.clearProgress()
	if t.rows++; t.rows == 1 {
		fmt.Fprintf(t.out, columns+"\n", " ", cells.Pad("TASK", t.nameWidth), "ROUNDS", "TOKENS", "TIME", "NOTE")
	}
	mark, note := "✗", r.Fault
	switch {
	case r.Skipped != "":
		mark, note = "-", "skipped: "+r.Skipped
	case r.Passed:
		mark = "✓"
	case r.FalseClaim:
		note = "false claim: " + note
	}
	if earlier {
		note = "(earlier) " + note
	}
	line := fmt.Sprintf(columns, mark, cells.Pad(cells.Line(r.Task), t.nameWidth), strconv.Itoa(r.Rounds), label.Count(r.Tokens), clock(r.Seconds), cells.Cut(cells.Line(note), 100))
	fmt.Fprintln(t.out, strings.TrimSpace(line))
}

func printEvalScores(report eval.Report) error {
	rows := [][]string{{cells.Line(report.Model), "PASSED", "95% INTERVAL", "FALSE CLAIMS", "ROUNDS", "TOKENS", "TIME"}}
	add := func(name string, s eval.Score) {
		rows = append(rows, []string{
			name, fmt.Sprintf("%d of %d", s.Passed, s.Tasks), fmt.Sprintf("%.0f–%.0f%%", 100*s.Low, 100*s.High),
			strconv.Itoa(s.FalseClaims), strconv.Itoa(s.Rounds), label.Count(s.Tokens), clock(s.Seconds),
		})
	}
	add("all", report.All)
	if report.Short.Tasks > 0 && report.Short.Tasks < report.All.Tasks {
		add("up to 5 steps", report.Short)
	}
	if report.HeldOut.Tasks > 0 {
		add("held out", report.HeldOut)
	}
	_, err := fmt.Printf("\n%s\nTo read the transcripts, run `reins sessions` with REINS_HOME=%s\n", aligned(rows), cells.Line(report.Home))
	return err
}

func listEvalTasks(tasks []eval.Task) error {
	rows := [][]string{{"TASK", "STEPS", "PROMPT"}}
	for _, task := range tasks {
		rows = append(rows, []string{cells.Line(task.Name), strconv.Itoa(task.Steps), cells.Cut(cells.Line(task.Prompt), 50)})
	}
	_, err := io.WriteString(os.Stdout, aligned(rows))
	return err
}

func clock(seconds float64) string {
	return label.Clock(time.Duration(seconds * float64(time.Second)))
}
