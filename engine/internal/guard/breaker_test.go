package guard_test

import (
	"fmt"
	"os"
	"testing"

	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

func missing(i int) []step { return []step{read(fmt.Sprint(i), fmt.Sprint("no ", i)).failing()} }

func TestBreaker(t *testing.T) {
	same := missing(0)[0]
	for name, tc := range map[string]struct {
		steps []step
		story string
	}{
		"errors":          {times(9, missing), "....B"},
		"of every kind":   {append(times(3, missing), run("a", "").stopped(journal.Denied), run("b", "").stopped(journal.Invalid)), "....B"},
		"a success":       {append(append(times(4, missing), read("a", "1")), times(4, missing)...), "........."},
		"refused repeats": {append([]step{same, same, same, same}, times(4, missing)[1:]...), "..rr..B"},
		"edits in the run": {times(7, func(i int) []step {
			return []step{run(fmt.Sprintf("sed -i %dd a.py && pytest", i), fmt.Sprint(i)).changing("a.py", fmt.Sprint(i), fmt.Sprint(i+1)).failing()}
		}), "......."},
	} {
		want(t, name, start(t, guard.Config{Repeat: 3, Breaker: 5}).play(tc.steps...), tc.story)
	}
}

func TestNoMatchIsNoFailure(t *testing.T) {
	r := start(t, guard.Config{Breaker: 5})
	r.put("a.txt", "a")
	grep := func(file string) func(int) []step {
		return func(i int) []step {
			s := look(fmt.Sprint("grep word", i, " ", file), "")
			action, err := tools.NewRegistry(builtin.Tools()).Prepare(t.Context(), tools.Env{Workspace: r.workspace, Environ: os.Environ()}, s.name, s.arguments)
			if err != nil {
				t.Fatal(err)
			}
			if ran := action.Run(t.Context()); !ran.Silent {
				s.output = ran.Output
			}
			return []step{s.failing()}
		}
	}
	want(t, "no match", r.play(times(6, grep("a.txt"))...), "......")
	want(t, "no file", r.play(times(6, grep("b.txt"))...), "....B")
}

func TestBreakerLetsTheModelHearFirst(t *testing.T) {
	r := start(t, usual())
	want(t, "eight in one reply", mark(r.calls(times(8, missing)...)), ".")
	want(t, "one more", r.play(missing(9)...), "B")
}
