package guard_test

import (
	"strings"
	"testing"

	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
)

func garble(r *rig) guard.Verdict { return r.reply(journal.Reply{Garbled: "A brace is missing."}) }

func TestCorrectionsConstrainAndThenPause(t *testing.T) {
	bad, worse := read("", "").stopped(journal.Invalid), run("", "").stopped(journal.Invalid)
	for story, round := range map[string]func(*rig) guard.Verdict{
		"c c c! C! ": garble,
		". . .! C! ": func(r *rig) guard.Verdict { return r.calls(bad, worse) },
	} {
		r, got := start(t, usual()), ""
		for range 4 {
			if got += mark(round(r)); r.guards.Constrain(r.session) {
				got += "!"
			}
			got += " "
		}
		want(t, "story", got, story)
	}
}

func TestOneSoundCallEndsTheCorrections(t *testing.T) {
	r := start(t, usual())
	for range 3 {
		garble(r)
	}
	r.calls(read("a", "1"), run("", "").stopped(journal.Invalid))
	want(t, "the next slip", mark(garble(r)), "c")
	want(t, "constrained", r.guards.Constrain(r.session), false)
}

func TestAGarbledCallIsCorrectedWithTheGuardOff(t *testing.T) {
	r := start(t, guard.Config{})
	for range 6 {
		if verdict := garble(r); verdict.Pause || r.guards.Constrain(r.session) || !strings.Contains(verdict.Hint, "A brace is missing.\nSend it again") {
			t.Fatalf("got %+v", verdict)
		}
	}
}
