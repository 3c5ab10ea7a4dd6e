package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
	"agent/reins/store/stats"
)

// round is the events of one call.
func round(first, n int) []journal.Event {
	call, command := fmt.Sprint("c", n), fmt.Sprint("echo ", n)
	events := numbered(first,
		journal.Moved{To: journal.Planning},
		journal.Reply{Calls: []journal.Call{{ID: call, Name: "shell", Arguments: `{"command": "` + command + `"}`}}},
		journal.Intent{Action: journal.Action{Tool: "shell", Subject: command, Effect: "risky"}, Authority: journal.Authority{By: "mode", Rule: "all"}},
		journal.Result{Outcome: journal.OK, Output: command + strings.Repeat(" output", 300*(n%2))},
	)
	for i := range events {
		events[i].Call = call
	}
	return events
}

func BenchmarkAppend(b *testing.B) {
	for _, rounds := range []int{200, 2000, 20000} {
		b.Run(fmt.Sprint("after ", rounds), func(b *testing.B) {
			s, _ := Open(b.TempDir())
			appendRounds := func(from, count int) {
				var events []journal.Event
				for n := from; n < from+count; n++ {
					events = append(events, round(4*n+1, n)...)
				}
				if err := s.Append(row("s", "t", journal.Planning, 0), events); err != nil {
					b.Fatal(err)
				}
			}
			for n := 0; n < rounds; n += 20 {
				appendRounds(n, 20)
			}
			for n := rounds; b.Loop(); n++ {
				appendRounds(n, 1)
			}
		})
	}
}

// exchange is the events of a task of two messages: a question and its answer.
func exchange(first, n int) []journal.Event {
	question := fmt.Sprint("Why does test ", n, " of the cart fail when the discount is applied?")
	events := numbered(first,
		journal.StartedBy(question),
		journal.Granted{Limit: journal.Budget{Rounds: 50, Tokens: 500000, Calls: 200, Time: time.Hour}},
		journal.Moved{To: journal.Parsing},
		journal.Message{Text: question},
		journal.Moved{To: journal.Planning},
		journal.Reply{Text: fmt.Sprint(n, strings.Repeat(" The **total** ignores the discount.\n", 10)), Usage: journal.Usage{Prompt: n, Completion: 90, FirstToken: 1e9, Writing: 2e9}},
		journal.Moved{To: journal.Reflecting},
		journal.Moved{To: journal.Completed, Evidence: &journal.Evidence{}},
	)
	for i := range events {
		events[i].Task, events[i].Call = fmt.Sprintf("%032x", n), ""
	}
	return events
}

func BenchmarkReadAndFold10000Messages(b *testing.B) {
	s, _ := Open(b.TempDir())
	var events []journal.Event
	for n := range 5000 {
		events = append(events, exchange(len(events)+1, n)...)
	}
	if err := s.Append(row("s", "t", journal.Completed, 0), events); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		read, _, err := s.Events("s", 0)
		var state journal.Session
		for _, event := range read {
			state.Apply(event)
		}
		if len(state.Conversation) != 10000 {
			b.Fatal(len(state.Conversation), err)
		}
	}
}

func storeOf10000Sessions(b *testing.B) *Store {
	s, _ := Open(b.TempDir())
	err := s.db.Update(func(tx *bolt.Tx) (err error) {
		for n := 0; n < 10000 && err == nil; n++ {
			id, events := fmt.Sprintf("%012x", n), append(numbered(1, journal.Opened{Workspace: fmt.Sprint("/home/ann/project", n%20)}), exchange(2, n)...)
			events[0].Task, events[len(events)-1].Time = "", noon.Add(time.Duration(n)*time.Minute)
			if err = putEvents(tx, id, events); err == nil {
				_, err = putSummaries(tx, id, events)
				err = errors.Join(err, stats.Count(tx, id, events))
			}
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return s
}

func Benchmark10000Sessions(b *testing.B) {
	s := storeOf10000Sessions(b)
	b.Run("first page", func(b *testing.B) {
		for b.Loop() {
			if rows, err := s.Recent("/home/ann/project3", 100); len(rows) != 100 {
				b.Fatal(len(rows), err)
			}
		}
	})
	var ids []string
	for n := range 10000 {
		ids = append(ids, fmt.Sprintf("%012x", n))
	}
	for query, want := range map[string]int{"absent": 0, "ignores": 10000} {
		b.Run("search "+query, func(b *testing.B) {
			for b.Loop() {
				if hits := searched(b, s, ids, query); len(hits) != want {
					b.Fatal(len(hits))
				}
			}
		})
	}
	b.Run("stats", func(b *testing.B) {
		for b.Loop() {
			if rows, err := s.Stats().Rows(time.Time{}, time.Time{}); len(rows) < 10000 {
				b.Fatal(len(rows), err)
			}
		}
	})
	b.Run("list", func(b *testing.B) {
		for b.Loop() {
			if rows, err := s.Sessions(); len(rows) != 10000 {
				b.Fatal(len(rows), err)
			}
		}
	})
}
