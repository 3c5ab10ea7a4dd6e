package stats_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store"
	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
	"agent/reins/store/stats"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type testStore struct {
	*store.Store
	path string
}

func open(t *testing.T) testStore {
	dir := t.TempDir()
	s, err := store.Open(dir)
	must(t, err)
	return testStore{s, filepath.Join(dir, "reins.db")}
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

// author writes random journals, shaped as the engine's are.
type author struct {
	*rand.Rand
	events []journal.Event
	now    time.Time
	task   string
	round  int
}

func pick[T any](a *author, choices ...T) T { return choices[a.IntN(len(choices))] }

func (a *author) write(call string, body journal.Body) {
	a.now = a.now.Add(time.Duration(a.IntN(400_000)) * time.Millisecond)
	a.events = append(a.events, journal.Event{Seq: len(a.events) + 1, Time: a.now, Task: a.task, Round: a.round, Call: call, Body: body})
}

func (a *author) usage() journal.Usage {
	return journal.Usage{
		Prompt: a.IntN(9000), Cached: a.IntN(900), Completion: a.IntN(4) * 37, Cost: float64(a.IntN(9)) / 64,
		FirstToken: time.Duration(a.IntN(5000)) * time.Millisecond, Writing: time.Duration(a.IntN(4)) * time.Second,
	}
}

func (a *author) reply(reply journal.Reply, calls int) {
	for range calls {
		name := pick(a, "shell", "read_file", "读\x00\t")
		reply.Calls = append(reply.Calls, journal.Call{ID: fmt.Sprint(a.Uint64()), Name: name, Repairs: pick(a, "", "", "quotes")})
	}
	a.write("", reply)
	for _, call := range reply.Calls {
		a.write(call.ID, journal.Result{Outcome: pick(a, journal.OK, journal.OK, journal.Errored, journal.Invalid, journal.Refused, journal.Denied, journal.Skipped, journal.Unknown)})
	}
}

func (a *author) writeTask() {
	a.task, a.round = fmt.Sprint(a.Uint64()), 0
	a.write("", journal.Started{Goal: "Count"})
	a.write("", journal.Moved{To: journal.Parsing})
	a.reply(journal.Reply{Staged: true}, 1)
	for range a.IntN(5) {
		if a.IntN(3) == 0 {
			a.write("", journal.Prefix{Model: pick(a, "small", "large")})
		}
		a.round++
		a.write("", journal.Moved{To: journal.Planning})
		a.reply(journal.Reply{Usage: a.usage(), Garbled: pick(a, "", "", "cut off")}, a.IntN(4))
		switch a.IntN(5) {
		case 0:
			a.write("", journal.SideRequest{Model: "tiny", Usage: a.usage()})
			a.write("", journal.Compacted{})
		case 1:
			pause := journal.Moved{To: journal.Paused, Reason: pick(a, journal.Guarded, journal.OverBudget, journal.Interrupted)}
			for range 1 + a.IntN(2) { // the user's own call repeats a pause
				a.write("", pause)
				a.write("", journal.Moved{To: journal.Parsing})
			}
		}
	}
	a.write("", pick(a, journal.Moved{To: journal.Completed}, journal.Moved{To: journal.Failed, Reason: journal.Unproven}, journal.Moved{To: journal.Cancelled}))
}

// plainFold counts journals through journal.Session, with none of this package's code. inherited is each fork's share of its parent's.
func plainFold(t *testing.T, s testStore, inherited map[string]int) map[stats.Row]stats.Figures {
	sums := map[stats.Row]stats.Figures{}
	sessions, err := s.Sessions()
	must(t, err)
	for _, listed := range sessions {
		events, _, _ := s.Events(listed.Session, 0)
		var state journal.Session
		stoppedAt := 0
		for _, event := range events {
			before := state.Task
			state.Apply(event)
			add := func(model, tool string, f stats.Figures) {
				if event.Seq > inherited[listed.Session] && f != (stats.Figures{}) {
					key := stats.Row{Time: event.Time.Truncate(15 * time.Minute).Local(), Session: listed.Session, Workspace: state.Task.Workspace, Model: model, Tool: tool}
					f.Add(sums[key])
					sums[key] = f
				}
			}
			use := func(model string, u journal.Usage) {
				add(model, "", stats.Figures{Prompt: int64(u.Prompt), Cached: int64(u.Cached), Completion: int64(u.Completion), Nanocost: int64(u.Cost * 1e9)})
				if u.Writing > 0 && u.Completion > 0 {
					add(model, "", stats.Figures{Timed: 1, FirstToken: u.FirstToken.Microseconds(), Written: int64(u.Completion), Writing: u.Writing.Microseconds()})
				}
			}
			task := state.Task
			switch body := event.Body.(type) {
			case journal.Started:
				stoppedAt = 0
			case journal.Moved:
				add(task.Model, "", stats.Figures{Rounds: int64(task.Spent.Rounds - before.Spent.Rounds), Tasks: oneIf(before.Spent.Rounds == 0 && task.Spent.Rounds > 0)})
				if !task.State.Active() && task.Spent.Rounds > 0 {
					add(task.Model, "", map[journal.State]stats.Figures{journal.Completed: {Completed: 1}, journal.Failed: {Failed: 1}, journal.Cancelled: {Cancelled: 1}}[task.State])
					add(task.Model, "", stats.Figures{GuardStops: oneIf(task.Spent.Rounds > stoppedAt && task.Reason != "" && task.Reason != journal.Interrupted)})
					stoppedAt = task.Spent.Rounds
				}
			case journal.Compacted:
				add(task.Model, "", stats.Figures{Compactions: 1})
			case journal.SideRequest:
				use(body.Model, body.Usage)
			case journal.Reply:
				use(task.Model, body.Usage)
				add(task.Model, "", stats.Figures{Garbled: oneIf(body.Garbled != "")})
				for _, call := range body.Calls {
					add(task.Model, call.Name, stats.Figures{Repairs: oneIf(call.Repairs != "" && !body.Staged)})
				}
			case journal.Result:
				if step := state.Steps[slices.IndexFunc(state.Steps, func(s journal.Step) bool { return s.ID == event.Call })]; !step.Staged {
					add(task.Model, step.Name, stats.Figures{
						Calls: int64(task.Spent.Calls - before.Spent.Calls), CallsOK: oneIf(body.Outcome == journal.OK), CallsFailed: int64(task.Errors - before.Errors),
					})
				}
			}
		}
	}
	return sums
}

func rowsOf(t *testing.T, s testStore) map[stats.Row]stats.Figures {
	rows, err := s.Stats().Rows(time.Time{}, time.Time{})
	must(t, err)
	sums := map[stats.Row]stats.Figures{}
	for _, row := range rows {
		figures := row.Figures
		row.Figures = stats.Figures{}
		sums[row] = figures
	}
	return sums
}

// appendInPieces stores the events after the first skip, in commits of random sizes.
func (a *author) appendInPieces(t *testing.T, s testStore, session string, skip int) {
	for rest := a.events[skip:]; len(rest) > 0; {
		n := min(len(rest), 1+a.IntN(12))
		must(t, s.Append(journal.Summary{Session: session, Task: a.task, State: journal.Completed, Updated: a.now}, rest[:n]))
		rest = rest[n:]
	}
}

func (a *author) begin(t *testing.T, s testStore, session string) {
	a.events, a.task, a.round = nil, "", 0
	a.write("", journal.Opened{Workspace: pick(a, "/shop", "/blog")})
	a.writeTask()
	a.writeTask()
	a.appendInPieces(t, s, session, 0)
}

func (a *author) fork(t *testing.T, s testStore, session string) (inherited int) {
	a.task, a.round = "", 0
	a.write("", journal.Forked{})
	must(t, s.Inherit(session, a.events))
	return len(a.events)
}

// spoil overwrites a value in the bucket at a path. A nil key is the bucket's first.
func spoil(t *testing.T, s testStore, key []byte, path ...string) {
	db, err := bolt.Open(s.path, 0o600, nil)
	must(t, err)
	defer db.Close()
	must(t, db.Update(func(tx *bolt.Tx) error {
		bucket := tx.Cursor().Bucket()
		for _, name := range path {
			bucket = bucket.Bucket([]byte(name))
		}
		if key == nil {
			key, _ = bucket.Cursor().First()
		}
		return bucket.Put(key, []byte("spoilt"))
	}))
}

func spoilEvent(t *testing.T, s testStore, session string, seq int) {
	spoil(t, s, database.NumberKey(uint64(seq)), "journals", session)
}

// forceRepair does damage that loses nothing.
func forceRepair(t *testing.T, s testStore) {
	spoil(t, s, []byte("version"), "meta")
}

func TestRowsEqualAPlainFoldOfTheJournals(t *testing.T) {
	var total stats.Figures
	for seed := range uint64(6) {
		s, a := open(t), &author{Rand: rand.New(rand.NewPCG(seed, 8)), now: noon}
		journals, inherited := map[string][]journal.Event{}, map[string]int{}
		for step := range 14 {
			id, old := fmt.Sprint("s", step), ""
			action := "begin"
			if len(journals) > 0 {
				action = pick(a, "begin", "go on", "fork", "fork", "remove", "prune", "salvage", "restore")
				old = pick(a, slices.Sorted(maps.Keys(journals))...)
				a.events = slices.Clip(journals[old])
			}
			switch action {
			case "begin":
				a.begin(t, s, id)
				journals[id] = a.events
			case "fork":
				inherited[id], old = a.fork(t, s, id), id
				fallthrough
			case "go on":
				stored := len(a.events)
				a.writeTask()
				a.appendInPieces(t, s, old, stored)
				journals[old] = a.events
			case "remove":
				must(t, s.Remove(old))
				delete(journals, old)
			case "prune":
				before := a.events[len(a.events)-1].Time
				_, err := s.Prune(before)
				must(t, err)
				maps.DeleteFunc(journals, func(_ string, events []journal.Event) bool { return events[len(events)-1].Time.Before(before) })
			case "salvage":
				forceRepair(t, s)
			case "restore":
				spoilEvent(t, s, old, 4+a.IntN(len(a.events)-3))
				_, err := s.SetTailAside(old)
				must(t, err)
				if !maps.Equal(rowsOf(t, s), plainFold(t, s, inherited)) {
					t.Fatalf("seed %d, step %d: a tail that was set aside still counts", seed, step)
				}
				must(t, s.Restore(old, a.events))
			}
			got, want := rowsOf(t, s), plainFold(t, s, inherited)
			if !maps.Equal(got, want) {
				t.Fatalf("seed %d, step %d, after %s:\ngot  %v\nwant %v", seed, step, action, got, want)
			}
			for _, figures := range got {
				total.Add(figures)
			}
		}
	}
	for field, value := range reflect.ValueOf(total).Fields() {
		if value.IsZero() {
			t.Errorf("%s was never tried", field.Name)
		}
	}
}

func TestAForkCutShortOfItsMarkCountsNothing(t *testing.T) {
	s, a := open(t), &author{Rand: rand.New(rand.NewPCG(1, 8)), now: noon}
	a.begin(t, s, "parent")
	want := rowsOf(t, s)
	spoilEvent(t, s, "fork", a.fork(t, s, "fork")-1)
	forceRepair(t, s)
	if got := rowsOf(t, s); len(want) == 0 || !maps.Equal(got, want) || s.TakeNotice() == "" {
		t.Errorf("after a salvage: %d rows, not %d", len(got), len(want))
	}
	_, err := s.SetTailAside("fork")
	if must(t, err); !maps.Equal(rowsOf(t, s), want) {
		t.Error("setting its tail aside counted its history again")
	}
}

func TestADamagedRecordIsCountedAfresh(t *testing.T) {
	s, a := open(t), &author{Rand: rand.New(rand.NewPCG(1, 8)), now: noon}
	a.begin(t, s, "s")
	want := rowsOf(t, s)
	spoil(t, s, nil, string(stats.RecordsBucket))
	if !maps.Equal(rowsOf(t, s), want) || s.TakeNotice() == "" {
		t.Error("the damage went unseen, or untold")
	}
}
