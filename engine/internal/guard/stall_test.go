package guard_test

import (
	"fmt"
	"strings"
	"testing"

	"agent/reins/store/journal"
)

func fruitless(i int) []step { return []step{look(fmt.Sprint("grep -c needle", i), "0")} }

func TestStallHintsOnceAndThenPauses(t *testing.T) {
	want(t, "story", start(t, usual()).play(times(20, fruitless)...), ".....s....S")
}

func TestProgressEndsAStall(t *testing.T) {
	for name, progress := range map[string]step{"a result": read("a", "1"), "a change": write("a", "", "1"), "a command": run("make", "0").changing("app", "", "1")} {
		r := start(t, usual())
		r.play(times(8, fruitless)...)
		r.play(progress)
		want(t, name, r.play(times(6, fruitless)...), "....s.")
	}
}

func TestAStallHintWaitsForACorrection(t *testing.T) {
	r := start(t, usual())
	r.play(times(5, fruitless)...)
	want(t, "the fifth round", mark(r.reply(journal.Reply{Garbled: "bad"})), "c")
	want(t, "the sixth", r.play(fruitless(9)...), "s")
}

func TestHonestWorkPassesEveryGuard(t *testing.T) {
	for name, steps := range map[string]func(int) []step{
		"edit and test": func(i int) []step {
			return []step{write("a", fmt.Sprint(i), fmt.Sprint(i+1)), run("go test", "FAIL").failing()}
		},
		"polling":          func(i int) []step { return []step{look("cat status", fmt.Sprint(i, " of 30"))} },
		"batch reads":      func(i int) []step { return []step{read(fmt.Sprint(i), fmt.Sprint("text ", i))} },
		"files of timings": func(i int) []step { return []step{read(fmt.Sprint(i), fmt.Sprint("elapsed ", i, " ms"))} },
		"timings by cat":   func(i int) []step { return []step{look(fmt.Sprint("cat ", i), fmt.Sprint("elapsed ", i, " ms"))} },
		"batch writes":     func(i int) []step { return []step{write(fmt.Sprint(i), "", "same")} },
		"batch commands": func(i int) []step {
			return []step{run(fmt.Sprint("gzip ", i), "no output").changing(fmt.Sprint(i), "text", "")}
		},
		"some files missing": func(i int) []step {
			return []step{read(fmt.Sprint("x", i), "not found").failing(), read(fmt.Sprint(i), fmt.Sprint(i))}
		},
	} {
		all := times(30, steps)
		want(t, name, start(t, usual()).play(all...), strings.Repeat(".", len(all)))
	}
}

func TestWhatCompactionTookMayBeReadOnceMore(t *testing.T) {
	r := start(t, usual())
	reads := times(12, func(i int) []step { return []step{read(fmt.Sprint(i), fmt.Sprint("text ", i))} })
	r.play(reads...)
	for _, story := range []string{"............", "....s....S"} {
		r.record("", journal.Compacted{Dropped: []int{r.seq}})
		want(t, "reading them again", r.play(reads...), story)
	}
}
