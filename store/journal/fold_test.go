package journal_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"agent/reins/store/journal"
)

// fold applies one event a second.
func fold(bodies ...journal.Body) journal.Session {
	var session journal.Session
	for i, body := range bodies {
		session.Apply(journal.Event{Seq: i + 1, Time: time.Unix(int64(i), 0), Call: "c", Body: body})
	}
	return session
}

func reply(prompt, completion int) journal.Reply {
	return journal.Reply{Usage: journal.Usage{Prompt: prompt, Completion: completion}}
}

func TestTokensSentBeforeAreNotCountedAgain(t *testing.T) {
	first := []journal.Body{journal.Started{}, reply(1000, 50), reply(1100, 20)}
	for name, c := range map[string]struct {
		then []journal.Body
		want int
	}{
		"in a task":             {nil, 1000 + 50 + 50 + 20},
		"in the next task":      {[]journal.Body{journal.Started{}, reply(1130, 5)}, 10 + 5},
		"but for a new prefix":  {[]journal.Body{journal.Started{}, journal.Prefix{}, reply(1130, 5)}, 1130 + 5},
		"when a prompt shrinks": {[]journal.Body{journal.Started{}, reply(900, 5)}, 5},
	} {
		if got := fold(append(first[:3:3], c.then...)...).Task.Spent.Tokens; got != c.want {
			t.Errorf("%s: %d tokens; want %d", name, got, c.want)
		}
	}
}

func TestOnlyWorkingTimeIsSpent(t *testing.T) {
	bodies := []journal.Body{journal.Started{}}
	for _, state := range []journal.State{journal.Planning, journal.Waiting, journal.Executing, journal.Paused, journal.Parsing} {
		bodies = append(bodies, journal.Moved{To: state})
	}
	if got := fold(bodies...).Task.Spent.Time; got != 2*time.Second {
		t.Errorf("spent %s", got)
	}
}

func TestTheRowNamesTheLastToolAndError(t *testing.T) {
	task := fold(
		journal.Started{Goal: "first"}, journal.Started{Goal: "second"},
		journal.Reply{Calls: []journal.Call{{ID: "c", Name: "shell"}}},
		nil, // of a later version
		journal.Intent{Action: journal.Action{Tool: "shell", Subject: "go\n\ttest"}},
		journal.Result{Outcome: journal.Errored, Note: "exit 1"},
	).Task
	if task.Title != "first" || task.Goal != "second" || task.LastTool != "shell go test" || task.Errors != 1 || task.LastError != "exit 1" {
		t.Errorf("got %+v", task)
	}
}

func TestAGoalIsOneShortLine(t *testing.T) {
	if got := journal.StartedBy("\n Fix\r\nthe  cart\n").Goal; got != "Fix the cart" {
		t.Errorf("got %q", got)
	}
	if got := journal.StartedBy(strings.Repeat("购", 5000)).Goal; utf8.RuneCountInString(got) != 200 || !strings.HasSuffix(got, "购…") {
		t.Errorf("got %q", got)
	}
}
