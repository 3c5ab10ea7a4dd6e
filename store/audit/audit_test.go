package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"agent/reins/store"
	"agent/reins/store/journal"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *store.Store {
	s, err := store.Open(t.TempDir())
	must(t, err)
	return s
}

var task = journal.Summary{Session: "s", Task: "t", State: journal.Paused, Updated: noon}

// numbered returns the events of a call.
func numbered(first int, call string, bodies ...journal.Body) (events []journal.Event) {
	for i, body := range bodies {
		events = append(events, journal.Event{Seq: first + i, Time: noon, Task: "t", Call: call, Body: body})
	}
	return events
}

// audited gives each entry in a few words, oldest first.
func audited(t *testing.T, s *store.Store) (entries []string) {
	t.Helper()
	for e, err := range s.Audit().Entries() {
		must(t, err)
		entries = append(entries, strings.Join(strings.Fields(fmt.Sprintln(e.Tool, e.Subject, e.Effect, e.Decision, e.By, e.Rule, e.Outcome, "|")), " "))
	}
	slices.Reverse(entries)
	return entries
}

func TestACallsEventsBecomeItsEntries(t *testing.T) {
	to := func(host string) journal.Action { return journal.Action{Tool: "fetch", Subject: host, Effect: "risky"} }
	user, rule := journal.Authority{By: "user", Rule: "yes"}, journal.Authority{By: "rule", Rule: "a.test"}
	ended := func(outcome journal.Outcome) journal.Result { return journal.Result{Outcome: outcome} }
	for want, bodies := range map[string][]journal.Body{
		"[fetch asked invalid |]":                     {ended(journal.Invalid)},
		"[fetch asked denied guard refused |]":        {ended(journal.Refused)},
		"[fetch a risky denied rule a.test denied |]": {journal.Decided{Action: to("a"), Authority: rule}, ended(journal.Denied)},
		"[fetch a risky allowed rule a.test |]":       {journal.Intent{Action: to("a"), Authority: rule}},
		"[fetch a risky allowed rule a.test continued | fetch b risky allowed user yes error |]": {
			journal.Intent{Action: to("a"), Authority: rule}, journal.Decided{Action: to("b"), Authority: user, Approved: true},
			journal.Intent{Action: to("b"), Authority: user}, ended(journal.Errored),
		},
		"[fetch a risky allowed rule a.test ok | fetch b risky denied user yes denied |]": {
			journal.Intent{Action: to("a"), Authority: rule}, journal.Decided{Action: to("b"), Authority: user}, ended(journal.OK),
		},
	} {
		s := open(t)
		reply := journal.Reply{Calls: []journal.Call{{ID: "c", Name: "fetch", Arguments: `{"url": "asked", "body": "private"}`}}}
		for _, event := range numbered(1, "c", append([]journal.Body{reply}, bodies...)...) {
			must(t, s.Append(task, []journal.Event{event}))
		}
		must(t, s.Remove("s"))
		if got := fmt.Sprint(audited(t, s)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTheAuditLeavesOutTheCallThatARefusalSuggests(t *testing.T) {
	s := open(t)
	refusal := `old_string is not in a. This shorter edit would fit: {"path": "a", "old_string": "private", "new_string": "text"}.`
	must(t, s.Append(task, numbered(1, "c",
		journal.Reply{Calls: []journal.Call{{ID: "c", Name: "edit_file"}}}, journal.Result{Outcome: journal.Errored, Output: refusal})))
	var notes []string
	for entry, err := range s.Audit().Entries() {
		must(t, err)
		notes = append(notes, entry.Note)
	}
	if len(notes) != 1 || notes[0] != "old_string is not in a. This shorter edit would fit: …" {
		t.Errorf("got %q", notes)
	}
}

func TestALongAuditComesBackWhole(t *testing.T) {
	const rounds = 2000 // three batches of lines
	s := open(t)
	var events []journal.Event
	for n := range rounds {
		call, action := fmt.Sprint("c", n), journal.Action{Tool: "shell", Subject: fmt.Sprint("echo ", n), Effect: "risky"}
		events = append(events, numbered(len(events)+1, call,
			journal.Reply{Calls: []journal.Call{{ID: call, Name: "shell"}}},
			journal.Intent{Action: action, Authority: journal.Authority{By: "mode", Rule: "all"}},
			journal.Result{Outcome: journal.OK},
		)...)
	}
	must(t, s.Append(task, events))
	got := audited(t, s)
	for n, entry := range got {
		if want := fmt.Sprintf("shell echo %d risky allowed mode all ok |", n); entry != want {
			t.Fatalf("got %s; want %s", entry, want)
		}
	}
	if len(got) != rounds {
		t.Errorf("got %d entries", len(got))
	}
}
