package waterfall_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/waterfall"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) {
	time.Local = time.UTC
	m.Run()
}

// past is a journal with a clock that the test moves.
type past struct {
	now     time.Time
	round   int
	events  []journal.Event
	session journal.Session
}

func begin(goal string) *past {
	p := &past{now: time.Date(2026, 3, 9, 17, 30, 0, 0, time.UTC), session: journal.Session{Task: journal.Summary{Session: "5be1c07a44d2"}}}
	return p.then(0, journal.StartedBy(goal), journal.Moved{To: journal.Parsing}, journal.Message{Text: goal}, journal.Prefix{Model: "qwen3:8b", Mode: "native"})
}

func (p *past) then(seconds float64, bodies ...journal.Body) *past {
	p.now = p.now.Add(time.Duration(seconds * float64(time.Second)))
	for _, body := range bodies {
		event := journal.Event{Seq: len(p.events) + 1, Time: p.now, Task: "3f9a61d2c8e04b7f9a1e5d3c2b8f7e60", Round: p.round, Call: "call", Body: body}
		p.events = append(p.events, event)
		p.session.Apply(event)
	}
	return p
}

func (p *past) plan() *past {
	p.round++
	return p.then(0, journal.Moved{To: journal.Planning})
}

func (p *past) reply(reading, writing float64, reply journal.Reply) *past {
	reply.Usage = journal.Usage{Prompt: 900 + 150*(p.round%40), Completion: int(writing * 12), FirstToken: time.Duration(reading * float64(time.Second))}
	reply.Usage.Writing = time.Duration(writing * float64(time.Second))
	return p.then(reading+writing, reply)
}

func calling(tool, reason, repairs string) journal.Reply {
	return journal.Reply{Calls: []journal.Call{{ID: "call", Name: tool, Reason: reason, Repairs: repairs}}}
}

func (p *past) run(seconds float64, subject string, outcome journal.Outcome, note string) {
	p.then(0, journal.Moved{To: journal.Executing}, journal.Intent{Action: journal.Action{Subject: subject}})
	p.then(seconds, journal.Moved{To: journal.Observing}, journal.Result{Outcome: outcome, Note: note})
}

func (p *past) check(seconds float64, passed bool) *past {
	p.then(0, journal.Moved{To: journal.Reflecting})
	return p.then(seconds, journal.Checked{Checks: []journal.Check{{Kind: "command", Subject: "go test ./...", Passed: passed}}})
}

func (p *past) draw(width int, all bool) string {
	return waterfall.Draw(new(themes.Theme), width, p.session.Task.Unowned(), engine.Trace(p.events, p.session.Task.Unowned()), all)
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(path); got != strings.ReplaceAll(string(want), "\r\n", "\n") {
		t.Errorf("%s differs; got:\n%s", path, got)
	}
}

func overnight(text string) *past {
	p := begin(text)
	p.plan().reply(9, 3, calling("read_file", "The total is computed here.", `"file" read as path`)).run(0.002, "cart/total.go", journal.OK, "84 lines")
	p.plan().reply(2, 11, calling("edit_file", "", "")).then(0, journal.Moved{To: journal.Waiting}, journal.Asked{})
	p.then(3000, journal.Decided{Approved: true}).run(0.004, "cart/total.go", journal.OK, "+2 −1")
	p.plan().reply(1, 2, journal.Reply{Text: "Done."}).check(6, false).then(0, journal.Hint{Guard: "completion"})
	p.then(0, journal.Moved{To: journal.Paused, Reason: journal.OverBudget, Detail: "it has used its 3 rounds"})
	p.then(14*3600, journal.Moved{To: journal.Parsing})
	p.plan().then(5, journal.SideRequest{Purpose: "summary", Usage: journal.Usage{Prompt: 2100, Completion: 60, FirstToken: 2 * time.Second, Writing: 3 * time.Second}})
	p.then(0, journal.Compacted{Before: 5800, After: 3100}).reply(8, 3, calling("shell", "", "")).run(7, "go test ./cart/...", journal.Errored, "exit 1")
	p.then(0, journal.Hint{Guard: "stall", Note: "no progress in 5 rounds"})
	p.plan().reply(1, 4, journal.Reply{Text: "Fixed.", Reason: text}).check(5, true)
	return p.then(0, journal.Moved{To: journal.Completed})
}

func TestATaskThatWaitedAndWasPausedOvernight(t *testing.T) {
	golden(t, "overnight", overnight("Fix the failing cart test").draw(80, false))
}

func TestFiveHundredRoundsFitAPage(t *testing.T) {
	p := begin("Read every report")
	for i := 1; i < 500; i++ {
		if p.plan(); i%40 == 0 {
			p.then(0, journal.Compacted{Before: 5800, After: 3100})
		}
		p.reply(1, 2, calling("read_file", "", ""))
		if i == 222 {
			p.run(120, "222.pdf", journal.Errored, "timed out")
			p.then(0, journal.Moved{To: journal.Paused, Reason: journal.Interrupted, Detail: "the task was interrupted"}).then(600, journal.Moved{To: journal.Parsing})
		} else {
			p.run(0.3, fmt.Sprint(i, ".pdf"), journal.OK, "9 pages")
		}
	}
	p.plan() // and there its process died
	golden(t, "long", p.draw(80, false))
	if whole := p.draw(80, true); strings.Count(whole, "read_file") != 499 || strings.Count(whole, "→ planning") != 500 {
		t.Errorf("--all leaves steps out:\n%s", whole)
	}
}

func TestTheStepsTakeNoMoreTimeThanPassed(t *testing.T) {
	p := overnight("Fix it")
	var total time.Duration
	for _, step := range engine.Trace(p.events, p.session.Task) {
		total += step.Took()
	}
	if passed := p.now.Sub(p.events[0].Time); (total - passed).Abs() > time.Millisecond {
		t.Errorf("the steps took %s of %s", total, passed)
	}
}

func TestAnyTextStaysTextAndFitsTheWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"\x1b[2J", "\n", "\t", "说明", "word ", "\u202e", strings.Repeat("x", 90)})).Draw(t, "text"), "")
		width := rapid.IntRange(40, 200).Draw(t, "width")
		p := overnight(text).then(0, journal.Notice{Text: text})
		p.plan().reply(0, 0, calling(text, text, text)).run(0, text, journal.Errored, text)
		for line := range strings.SplitSeq(p.draw(width, rapid.Bool().Draw(t, "all")), "\n") {
			if cells.Width(line) > width || cells.Clean(line) != line {
				t.Fatalf("at %d: %q", width, line)
			}
		}
	})
}

func TestARoundHidesNothingAndNoTextPassesForAHeading(t *testing.T) {
	var round engine.Round
	if err := json.Unmarshal([]byte(`{"round": 2, "model": "m", "mode": "native",
		"tools": [{"name": "shell", "description": "Run it.", "schema": {"type":"object"}}],
		"messages": [{"role": "user", "text": "Look.\n\nreply\n\u001b[2J", "images": ["image/png"]},
			{"role": "assistant", "reasoning": "Hm.", "text": "I will.", "calls": [{"id": "c1", "name": "shell", "arguments": "{}"}]},
			{"role": "tool", "answers": "c1", "text": "ok"}],
		"reply": {"role": "assistant", "text": "Done."}}`), &round); err != nil {
		t.Fatal(err)
	}
	golden(t, "round", waterfall.Round(new(themes.Theme), 40, round))
}
