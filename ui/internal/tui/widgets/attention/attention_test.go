package attention_test

import (
	"testing"
	"time"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/tui/widgets/attention"
)

func TestEachPieceOfNewsIsToldOnce(t *testing.T) {
	watch := attention.NewWatch()
	session := journal.Session{}
	now := time.Now()
	result := func(outcome journal.Outcome, output string) journal.Body {
		return journal.Result{Outcome: outcome, Output: output, Note: "again"}
	}
	call := journal.Reply{Calls: []journal.Call{{Name: "search", Arguments: "{}"}}}
	for i, step := range []struct {
		body  journal.Body
		round int
		call  string
		want  string
	}{
		{body: journal.Started{Goal: "Work"}},
		{body: journal.Granted{Limit: journal.Budget{Rounds: 10}}},
		{body: journal.Moved{To: journal.Waiting}, want: "needs you"},
		{body: journal.Queued{Text: "And then"}},
		{body: result(journal.Denied, "no"), want: "needs you"}, // the next call asks before any other state is seen
		{body: journal.Moved{To: journal.Planning}},
		{body: journal.Hint{Guard: "stall"}, want: "stalled"},
		{body: journal.Hint{Guard: "stall"}},
		{body: call, call: "a"},
		{body: result(journal.OK, "new"), call: "a"},
		{body: call, call: "b"},
		{body: result(journal.Refused, "not run"), call: "b", want: "stalled"},
		{body: journal.Notice{}, round: 8, want: "80% of its round budget used"},
		{body: journal.Notice{}, round: 9},
		{body: journal.Moved{To: journal.Paused, Reason: journal.OverBudget}, round: 40, want: "paused (budget)"},
		{body: journal.Moved{To: journal.Planning}, round: 40},
		{body: journal.Granted{Limit: journal.Budget{Rounds: 50}}, round: 40},
		{body: journal.Notice{}, round: 48, want: "80% of its round budget used"},
		{body: journal.Moved{To: journal.Paused, Reason: journal.Interrupted}, round: 48},
		{body: journal.Moved{To: journal.Completed}, round: 48, want: "completed"},
	} {
		if reply, is := step.body.(journal.Reply); is {
			reply.Calls = []journal.Call{{ID: step.call, Name: reply.Calls[0].Name}}
			step.body = reply
		}
		earlier := session.Task
		now = now.Add(time.Second)
		session.Apply(journal.Event{Time: now, Task: "t", Round: step.round, Call: step.call, Body: step.body})
		if got := watch.News(session.Task) + watch.News(earlier) + watch.News(session.Task); got != step.want {
			t.Errorf("step %d, %T: told %q, want %q", i, step.body, got, step.want)
		}
	}
}

func TestWhatHappenedBeforeIsNoNews(t *testing.T) {
	old := journal.Summary{Task: "t", State: journal.Waiting, Updated: time.Now().Add(-time.Minute)}
	if news := attention.NewWatch().News(old); news != "" {
		t.Errorf("told %q", news)
	}
}

func TestASubtaskCallsTheUserOnlyThroughItsParent(t *testing.T) {
	watch, now := attention.NewWatch(), time.Now().Add(time.Second)
	first := journal.Summary{Session: "parent", Task: "t", State: journal.Waiting, Updated: now}
	second := first
	second.Updated, second.Spent.Time = now.Add(time.Second), time.Second
	child := journal.Summary{Session: "child", Parent: "parent", Task: "c", State: journal.Completed, Updated: now}
	for i, step := range []struct {
		task journal.Summary
		want string
	}{{first, "needs you"}, {second, "needs you"}, {second.Unowned(), ""}, {second, ""}, {child, ""}} {
		if got := watch.News(step.task); got != step.want {
			t.Errorf("step %d: told %q, want %q", i, got, step.want)
		}
	}
}
