package guard_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
)

func TestRepeat(t *testing.T) {
	a, b, c, d, e := read("a", "1"), read("b", "2"), read("c", "3"), read("d", "4"), read("e", "5")
	test := run("go test", "FAIL").failing()
	loop := func(n int, steps ...step) []step { return slices.Repeat(steps, n) }
	spelt := func(arguments string) step { return step{"search", arguments, a.intent, journal.OK, "x"} }
	printing := func(format string) []step {
		return times(6, func(i int) []step { return []step{run("make", fmt.Sprintf(format, i))} })
	}
	for name, tc := range map[string]struct {
		steps []step
		story string
	}{
		"one call":           {loop(9, a), "..rrR"},
		"a side effect":      {loop(9, run("echo x >> n", "")), "..rrR"},
		"a denied call":      {loop(9, test.stopped(journal.Denied)), "..rrR"},
		"a refused write":    {loop(9, write("a", "1", "2").stopped(journal.Refused)), "..rrR"},
		"a cycle of two":     {loop(9, a, b), "....rrrrR"},
		"a cycle of four":    {loop(9, a, b, c, d), "........rrrrrrrrR"},
		"a cycle of five":    {loop(4, a, b, c, d, e), "...................."},
		"a risky cycle":      {loop(9, run("npm install", "ok"), test), "....rrrrR"},
		"JSON spelt anew":    {[]step{spelt(`{"a":1,"b":"x"}`), spelt(`{ "b": "x", "a": 1 }`), spelt(`{"b":"\u0078","a":1}`)}, "..r"},
		"seconds":            {printing("ok pkg 0.0%d3s"), "..rrR"},
		"milliseconds":       {printing("took 1%d ms"), "..rrR"},
		"a clock":            {printing("[2026-01-02T10:11:0%dZ] waiting"), "..rrR"},
		"a counter":          {printing("copied %d of 8 files in 3s"), "......"},
		"a countdown":        {printing("deploying, %d0s remaining"), "......"},
		"an ETA":             {printing("ETA: 00:0%d"), "......"},
		"a clock beside one": {printing("10:11:0%d 3 jobs left"), "..rrR"},
		"a percentage":       {printing("%d0%%"), "......"},
		"a line and column":  {printing("a.go:1%d:20: undefined"), "......"},
		"a read is no cure":  {[]step{a, a, a, b, a, b, a}, "..r.r.R"},
		"a command is":       {[]step{test, test, test, run("sed -i s/a/b/ f", ""), test, test}, "..r..."},
		"a change is":        {[]step{test, test, write("a", "1", "2"), test, test}, "....."},
		"a flipped file":     {append([]step{write("a", "1", "2")}, loop(9, write("a", "2", "1"), write("a", "1", "2"))...), "....rrrrR"},
		"the same content":   {append([]step{write("a", "", "1")}, loop(9, write("a", "1", "1"))...), "..rrR"},
		"a poll and a sleep": {times(4, func(i int) []step { return []step{run("sleep 5", ""), look("cat n", fmt.Sprint(i))} }), "........"},
		"an index consulted": {[]step{a, b, a, c, a, d, a}, "......."},
		"edits by command":   {times(4, func(i int) []step { return []step{run(fmt.Sprint("sed -i ", i), ""), test} }), "........"},
		"an endless append": {times(9, func(i int) []step {
			s := write("a", fmt.Sprint(i), fmt.Sprint(i+1))
			s.arguments = `{"path":"a","content":"x","append":true}`
			return []step{s}
		}), "..rrR"},
	} {
		want(t, name, start(t, guard.Config{Repeat: 3, RepeatPause: 5}).play(tc.steps...), tc.story)
	}
}

func TestAShorterPageOfTheSameFileIsARepeat(t *testing.T) {
	r, s := start(t, usual()), read("a", "")
	for i := range 3 {
		call := journal.Call{ID: fmt.Sprint(i), Name: s.name, Arguments: s.arguments}
		r.record("", journal.Reply{Calls: []journal.Call{call}})
		want(t, "refused", r.guards.BeforeCall(r.session, call).Hint != "", i == 2)
		r.record(call.ID, *s.intent)
		r.record(call.ID, journal.Result{Outcome: journal.OK, Output: strings.Repeat("x\n", 9-i), Shown: &journal.Shown{Path: "a", Hash: "1", First: 1, Last: 9 - i}})
		r.guards.AfterRound(r.session)
	}
}

func TestRepeatStartsAfresh(t *testing.T) {
	a := read("a", "1")
	for name, between := range map[string]func(*rig){
		"a message": func(r *rig) { r.record("", journal.Message{Text: "Again."}) },
		"a resume":  (*rig).resume,
	} {
		r := start(t, usual())
		r.play(a, a, a)
		between(r)
		want(t, name, r.play(a, a, a), "..r")
	}
}

func TestRepeatCountsOnlyTheModelsCalls(t *testing.T) {
	a, r := read("a", "1"), start(t, usual())
	r.reply(journal.Reply{Staged: true}, a)
	r.calls(a.stopped(journal.Skipped))
	want(t, "twice in one reply", mark(r.calls(a, a)), ".")
	want(t, "and again", mark(r.calls(a)), "r")
	want(t, "thrice in one reply", mark(start(t, usual()).calls(a, a, a)), "r")
}

func TestGuardsTurnOff(t *testing.T) {
	r := start(t, guard.Config{RepeatPause: 5, StallPause: 10})
	want(t, "story", r.play(slices.Repeat([]step{read("a", "gone").failing()}, 12)...), strings.Repeat(".", 12))
	want(t, "stale tools", len(r.guards.RepeatedTools(r.session)), 0)
}

func TestStale(t *testing.T) {
	a, bad := read("a", "1"), read("", "").stopped(journal.Invalid)
	for name, tc := range map[string]struct {
		steps []step
		tools string
	}{
		"a first call":    {[]step{a}, ""},
		"a second":        {[]step{a, a}, "read_file"},
		"a refused one":   {[]step{a, a, a}, "read_file"},
		"after a read":    {[]step{a, look("ls", "a"), a}, "read_file"},
		"a command":       {[]step{run("make", ""), run("make", "")}, "shell"},
		"a round later":   {[]step{a, a, look("ls", "a")}, ""},
		"a new result":    {[]step{a, read("a", "2")}, ""},
		"after a change":  {[]step{a, write("b", "", "1"), a}, ""},
		"after a command": {[]step{a, run("make", ""), a}, ""},
		"an invalid call": {[]step{bad, bad}, ""},
	} {
		r := start(t, usual())
		r.play(tc.steps...)
		want(t, name, strings.Join(r.guards.RepeatedTools(r.session), " "), tc.tools)
	}
}

// The time for a round should be the same at any -benchtime.
func BenchmarkRound(b *testing.B) {
	r := start(b, usual())
	for i := 0; b.Loop(); i++ {
		r.calls(read(fmt.Sprint(i), fmt.Sprint("line ", i)))
	}
}
