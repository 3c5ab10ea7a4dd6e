package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"agent/reins/store/journal"
)

// audited gives each entry in a few words, oldest first.
func audited(t *testing.T, s *Store) (entries []string) {
	t.Helper()
	for e, err := range s.Audit() {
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
		s := open(t, t.TempDir())
		reply := journal.Reply{Calls: []journal.Call{{ID: "c", Name: "fetch", Arguments: `{"url": "asked", "body": "private"}`}}}
		for _, event := range numbered(1, append([]journal.Body{reply}, bodies...)...) {
			must(t, s.Append(row("s", "t", journal.Paused, 0), []journal.Event{event}))
		}
		must(t, s.Remove("s"))
		if got := fmt.Sprint(audited(t, s)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTheAuditLeavesOutTheCallThatARefusalSuggests(t *testing.T) {
	s := open(t, t.TempDir())
	refusal := `old_string is not in a. This shorter edit would fit: {"path": "a", "old_string": "private", "new_string": "text"}.`
	must(t, s.Append(row("s", "t", journal.Paused, 0), numbered(1,
		journal.Reply{Calls: []journal.Call{{ID: "c", Name: "edit_file"}}}, journal.Result{Outcome: journal.Errored, Output: refusal})))
	var notes []string
	for entry, err := range s.Audit() {
		must(t, err)
		notes = append(notes, entry.Note)
	}
	if len(notes) != 1 || notes[0] != "old_string is not in a. This shorter edit would fit: …" {
		t.Errorf("got %q", notes)
	}
}

func TestALongAuditComesBackWhole(t *testing.T) {
	const rounds = auditBatch
	s := open(t, t.TempDir())
	var events []journal.Event
	for n := range rounds {
		events = append(events, round(len(events)+1, n)...)
	}
	must(t, s.Append(row("s", "t", journal.Paused, 0), events))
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
