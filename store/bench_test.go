package store

import (
	"fmt"
	"strings"
	"testing"

	"agent/reins/store/journal"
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
