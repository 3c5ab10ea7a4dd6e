package dashboard

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/worktree"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// record stores a task of some rounds and then the last events. It is running elsewhere if they leave it active.
func record(t testing.TB, stored *store.Store, id string, rounds int, last ...journal.Body) {
	state := journal.Session{Task: journal.Summary{Session: id}}
	var events []journal.Event
	add := func(round int, bodies ...journal.Body) {
		for _, body := range bodies {
			events = append(events, journal.Event{Seq: len(events) + 1, Time: time.Now(), Task: id, Round: round, Call: fmt.Sprint(round), Body: body})
			state.Apply(events[len(events)-1])
		}
	}
	add(0, journal.Opened{Workspace: "/shop"}, journal.StartedBy("修理购物车 \x1b]0;x\a"+id), journal.Granted{Limit: journal.Budget{Rounds: 50, Tokens: 9000}})
	for round := 1; round <= rounds; round++ {
		add(round,
			journal.Reply{Calls: []journal.Call{{ID: fmt.Sprint(round), Name: "plan"}}, Usage: journal.Usage{Prompt: 300 * round, Completion: round}},
			journal.Result{Outcome: journal.OK, Note: "a\nb", Plan: []journal.PlanItem{{Text: "Read", Done: true}, {Text: "Fix\x1b[2J"}}},
			journal.Hint{Guard: "stall", Note: "no progress"})
	}
	add(rounds, last...)
	if err := stored.Append(state.Task, events); err != nil {
		t.Fatal(err)
	}
	if state.Task.State.Active() {
		claim := must(stored.Claim(id))
		t.Cleanup(func() { claim.Close() })
	}
}

// open returns a dashboard that has read its list and the first task's log.
func open(t testing.TB, stored *store.Store) *Model {
	m := New(t.Context(), must(themes.Catalog{}.Load("dark")), Host{
		History: host.History(stored), Worktrees: worktree.Dir("/worktrees"),
		InChat: func(string) engine.Session { return nil },
		Notify: func([]journal.Summary, bool) tea.Cmd { return nil },
	})
	next := m.Open()().(screen.ApplyMsg)()().(tea.BatchMsg)
	next[0]().(screen.ApplyMsg)() // the other command is the next poll
	return m
}

func TestAtAnySizeTheScreenFitsAndOnlyAWholeCallCanBeApproved(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	stored := must(store.Open(t.TempDir()))
	for i := range 8 {
		record(t, stored, fmt.Sprint("done", i), i, journal.Moved{To: journal.Completed})
	}
	const commandLines = 9
	command := strings.Repeat("echo part\n", commandLines)
	record(t, stored, "asking", 30, journal.Moved{To: journal.Waiting}, journal.Asked{Action: journal.Action{Tool: "shell", Subject: command, Command: true}})
	m, wholes := open(t, stored), map[bool]int{}
	for range 300 {
		width, height := 22+random.IntN(200), 8+random.IntN(40)
		m.zoomed, m.mode, m.status.Text = random.IntN(4) == 0, mode(random.IntN(4)), strings.Repeat("trouble ", random.IntN(2)*30)
		lines := m.View(width, height)
		parts := 0
		for _, line := range lines {
			if strings.Contains(line, "\n") || strings.Contains(line, "\x1b]") || strings.Contains(line, "\x1b[2J") {
				t.Fatalf("unclean line %q", line)
			}
			parts += strings.Count(cells.Clean(cells.Cut(line, width)), "┃ echo part")
		}
		if wholes[m.answerer.question.whole]++; len(lines) != height || m.answerer.question.whole && parts != commandLines {
			t.Fatalf("at %d×%d, whole: %t\n%s", width, height, m.answerer.question.whole, strings.Join(lines, "\n"))
		}
	}
	if wholes[true] == 0 || wholes[false] == 0 {
		t.Errorf("only one case came up: %v", wholes)
	}
}

func TestTheSelectionGoesToANewQuestionUnlessTheUserHasChosen(t *testing.T) {
	rows := newTable(must(themes.Catalog{}.Load("dark")), "/worktrees")
	for i, step := range []struct {
		a, b        journal.State
		toQuestions bool
		want        string
	}{
		{journal.Planning, journal.Completed, true, "a"},
		{journal.Planning, journal.Waiting, true, "b"},
		{journal.Waiting, journal.Waiting, true, "b"},
		{journal.Waiting, journal.Planning, true, "a"},
		{journal.Planning, journal.Waiting, false, "a"},
	} {
		rows.load(listing{tasks: []journal.Summary{{Session: "a", State: step.a}, {Session: "b", State: step.b}}}, step.toQuestions)
		if got := rows.rows.Selected().Session; got != step.want {
			t.Errorf("step %d: %s is selected, want %s", i, got, step.want)
		}
	}
}

func manyTasks(b *testing.B) *store.Store {
	stored := must(store.Open(b.TempDir()))
	for i := range maxFinished {
		state := journal.Completed
		if i%10 == 0 {
			state = journal.Planning
		}
		record(b, stored, fmt.Sprint("task", i), 40, journal.Moved{To: state})
	}
	return stored
}

func BenchmarkOpenWith200Tasks(b *testing.B) {
	stored := manyTasks(b)
	for b.Loop() {
		m := open(b, stored)
		if m.View(198, 50); len(m.table.all) != maxFinished || len(m.details.log.timeline) == 0 {
			b.Fatal("it has not loaded")
		}
		m.Close()
	}
}

func BenchmarkDrawWith200Tasks(b *testing.B) {
	m := open(b, manyTasks(b))
	for b.Loop() {
		m.View(198, 50)
	}
}
