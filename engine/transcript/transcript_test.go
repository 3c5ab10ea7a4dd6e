package transcript_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
)

// events numbers the bodies, a second apart. They are all about the call "1".
func events(bodies ...journal.Body) (all []journal.Event) {
	for i, body := range bodies {
		all = append(all, journal.Event{Seq: i + 1, Time: time.Unix(int64(i), 0), Task: "t", Call: "1", Body: body})
	}
	return all
}

func calls(id string) journal.Reply {
	return journal.Reply{Calls: []journal.Call{{ID: id, Name: "shell", Arguments: `{"command": "make"}`}}}
}

func made(path string) journal.Changed {
	return journal.Changed{Changes: []journal.Change{{Path: path, After: journal.File{Kind: journal.Regular, Hash: path}, Added: 2}}}
}

func ofKind(kind transcript.Kind, entries []*transcript.Entry) []*transcript.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *transcript.Entry) bool { return e.Kind != kind })
}

func TestACallIsOneEntryFromItsApprovalToItsResult(t *testing.T) {
	action := journal.Action{Tool: "shell", Subject: "make all"}
	all := events(calls("1"), journal.Asked{Action: action, Diff: "whole"}, journal.Decided{Action: action, Approved: true},
		journal.Intent{Action: action, Diff: "start"}, journal.Result{Outcome: journal.OK, Plan: []journal.PlanItem{{Text: "Test"}}})
	var reader transcript.Reader
	added, _ := reader.Read(all[0])
	call := added[1].Call
	if call.Status != transcript.Pending || call.Subject() != "make" {
		t.Errorf("at first it is %+v", call)
	}
	for i, want := range []transcript.CallStatus{transcript.Waiting, transcript.Decided, transcript.Running, transcript.Done} {
		more, changed := reader.Read(all[i+1])
		if more != nil || changed != added[1] || call.Status != want || (reader.Question != nil) != (want == transcript.Waiting) {
			t.Errorf("when it should be %s, it is %+v, and the question is %+v", want, call, reader.Question)
		}
	}
	if call.Subject() != "make all" || call.Diff != "whole" || call.Ended.Sub(call.Started) != time.Second || len(reader.Plan) != 1 {
		t.Errorf("in the end it is %+v, and the plan is %v", call, reader.Plan)
	}
}

func TestWhatReinsDidIsPutInWords(t *testing.T) {
	form := journal.SideRequest{Form: &journal.Form{Wants: journal.ReplyOnly}}
	for _, c := range []struct {
		bodies []journal.Body
		kind   transcript.Kind
		text   string
	}{
		{[]journal.Body{journal.Hint{Guard: "repeat_call", Note: "the same call"}}, transcript.Guard, "repeat call: the same call"},
		{[]journal.Body{journal.Hint{Guard: "memory", Note: "2 facts"}}, transcript.Context, "memory: 2 facts"},
		{[]journal.Body{journal.Hint{Text: "For the model."}}, transcript.Context, ""},
		{[]journal.Body{journal.Compacted{Before: 5800, After: 3100}}, transcript.Compaction, "compacted from 5800 tokens to 3100"},
		{[]journal.Body{journal.Escalated{Model: "big", Why: "it is stuck"}}, transcript.Escalation, "moving to big: it is stuck"},
		{[]journal.Body{journal.Remembered{Text: "Use tabs", Everywhere: true}}, transcript.Memory, "remembered everywhere: Use tabs"},
		{[]journal.Body{journal.Moved{To: journal.Paused, Detail: "it was interrupted"}}, transcript.TaskStop, "paused: it was interrupted"},
		{[]journal.Body{journal.Moved{To: journal.Completed}}, transcript.TaskStop, ""},
		{[]journal.Body{form}, transcript.SideRequest, ""},
		{[]journal.Body{journal.Prefix{Tools: []journal.Tool{{Explained: true}}}, form}, transcript.SideRequest, "the request: wants only a reply"},
	} {
		entries := transcript.Of(events(c.bodies...))
		if last := entries[len(entries)-1]; last.Kind != c.kind || last.Text != c.text {
			t.Errorf("%+v is a %s that says %q", c.bodies, last.Kind, last.Text)
		}
	}
}

func TestUnknownEventsAndTheirCallsAddNothing(t *testing.T) {
	if entries := transcript.Of(events(nil, journal.Intent{}, journal.Result{}, journal.Undone{Pending: true})); entries != nil {
		t.Errorf("got %+v", entries[0])
	}
}

func TestCancellingDropsTheQueuedMessages(t *testing.T) {
	entries := transcript.Of(events(journal.Queued{Text: "a"}, journal.Queued{Text: "b"}, journal.Message{Text: "a"},
		journal.Moved{To: journal.Cancelled}, journal.Moved{To: journal.Cancelled}))
	if stops := ofKind(transcript.TaskStop, entries); !slices.Equal(stops[0].Move.Unsent, []string{"b"}) || stops[1].Move.Unsent != nil {
		t.Errorf("got %+v and %+v", stops[0].Move, stops[1].Move)
	}
}

func TestAJobsChangesAddUpApartFromItsCall(t *testing.T) {
	uncounted, cache := made("c"), made("cache")
	uncounted.Uncounted, cache.Changes[0].ByProduct = true, true
	entries := transcript.Of(events(calls("1"), journal.Intent{Action: journal.Action{Subject: "make watch"}}, made("a"), journal.Result{},
		made("b"), uncounted, journal.Started{}, made("d"), journal.Started{}, cache))
	if got := entries[1].Call.Changes.Tally; got != (journal.Tally{Files: 1, Added: 2}) {
		t.Errorf("the call changed %+v", got)
	}
	jobs := ofKind(transcript.FilesChanged, entries)
	if len(jobs) != 2 {
		t.Fatalf("%d entries for the job", len(jobs))
	}
	first, second := jobs[0].Changes, jobs[1].Changes
	if first.Command != "make watch" || first.Tally.Files != 2 || !first.Uncounted || second.Tally != (journal.Tally{Files: 1, Added: 2}) {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestTheLatestFilesFollowAnUndoAndItsTakingBack(t *testing.T) {
	var reader transcript.Reader
	change := made("b").Changes[0]
	for i, step := range []struct {
		event journal.Event
		want  int
	}{
		{journal.Event{Task: "1", Body: made("old")}, 1},
		{journal.Event{Task: "2", Body: made("a")}, 1},
		{journal.Event{Task: "2", Body: made("b")}, 2},
		{journal.Event{Body: journal.Undone{Changes: []journal.Change{change.Reversed()}}}, 1},
		{journal.Event{Body: journal.Undone{Redo: true, Changes: []journal.Change{change}}}, 2},
		{journal.Event{Body: journal.Forked{}}, 0},
	} {
		if reader.Read(step.event); len(reader.ChangedFiles()) != step.want {
			t.Errorf("after step %d the files are %v", i, reader.ChangedFiles())
		}
	}
}

// randomEvents come in any order, even one that no task would write.
func randomEvents(random *rand.Rand, n int) (all []journal.Event) {
	for seq := 1; seq <= n; seq++ {
		id, text := fmt.Sprint(random.IntN(3)), fmt.Sprint("text ", random.IntN(3))
		action, cache := journal.Action{Tool: "shell", Subject: text}, made(text+".pyc")
		cache.Changes[0].ByProduct = true
		bodies := []journal.Body{
			nil, journal.Started{}, journal.Forked{}, journal.Message{Text: text}, journal.Queued{Text: text}, journal.Withdrawn{},
			calls(id), calls(id), journal.Reply{Text: text}, journal.Asked{Action: action}, journal.Decided{Action: action},
			journal.Intent{Action: action}, journal.Intent{Action: action, Change: &journal.Change{}},
			journal.Result{Outcome: journal.OK, Plan: []journal.PlanItem{{Text: text}}}, made(text), made(text), cache,
			journal.Changed{Changes: []journal.Change{made(text).Changes[0].Reversed()}}, journal.Undone{Changes: made(text).Changes},
			journal.Moved{To: journal.Planning}, journal.Moved{To: journal.Cancelled, Detail: text}, journal.Hint{Guard: "stall", Note: text},
		}
		all = append(all, journal.Event{Seq: seq, Time: time.Unix(int64(seq), 0).UTC(), Task: fmt.Sprint(seq / 30), Call: id, Body: bodies[random.IntN(len(bodies))]})
	}
	return all
}

func encoded(t *testing.T, entry *transcript.Entry) string {
	data, err := json.Marshal(entry)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The follower copies an entry only when Read reports it, as a screen or the far end of a socket would.
func TestFollowingInAnyBatchesEqualsReadingAtOnce(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		all := randomEvents(random, 100)

		var live transcript.Reader
		var copies []string
		for rest := all; len(rest) > 0; {
			size := min(len(rest), 1+random.IntN(8))
			var reported []*transcript.Entry
			for _, event := range rest[:size] {
				added, changed := live.Read(event)
				copies = append(copies, make([]string, len(added))...)
				if reported = append(reported, added...); changed != nil {
					reported = append(reported, changed)
				}
			}
			for _, entry := range reported {
				copies[entry.Index] = encoded(t, entry)
			}
			live.ChangedFiles() // which fills a cache
			rest = rest[size:]
		}

		var whole []string
		for _, entry := range transcript.Of(all) {
			whole = append(whole, encoded(t, entry))
		}
		var reopened transcript.Reader
		for _, event := range all {
			reopened.Read(event)
		}
		if !slices.Equal(copies, whole) || !reflect.DeepEqual(live.ChangedFiles(), reopened.ChangedFiles()) {
			t.Fatalf("seed %d:\nfollowed %v\nat once  %v", seed, copies, whole)
		}
	}
}

// BenchmarkRound gives about the same time for a round after few rounds and after many.
func BenchmarkRound(b *testing.B) {
	for _, before := range []int{10, 100_000} {
		b.Run(fmt.Sprint("after ", before), func(b *testing.B) {
			var reader transcript.Reader
			n := 0
			round := func() {
				n++
				id := fmt.Sprint(n % (before + 1))
				for _, body := range []journal.Body{journal.Started{}, calls(id), journal.Intent{}, made(id), journal.Result{}} {
					reader.Read(journal.Event{Task: id, Call: id, Body: body})
				}
			}
			for range before {
				round()
			}
			for b.Loop() {
				round()
			}
		})
	}
}
