package engine_test

import (
	"fmt"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func guarded(c *engine.Config) { c.Guards = engine.DefaultGuards() }

func TestARiskyLookIsNoChange(t *testing.T) {
	for name, look := range map[string]fakemodel.Step{"secret": read(".env"), "page": use("fetch", map[string]string{"url": newSite(t).URL})} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, guarded)
			r.put(".env", "A=1\n")
			r.server.Script(look, fakemodel.Say("I have fixed the bug."))
			r.run("Fix the bug.", journal.Completed)
			r.contains(fmt.Sprint(all[journal.Hint](r)), "no file has changed")
		})
	}
}

func TestTestsInTheBackgroundCountOnceTheirEndIsRead(t *testing.T) {
	for status, hints := range map[int]int{0: 1, 1: 2} {
		t.Run(fmt.Sprint("exit ", status), func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, guarded)
			r.put("test.sh", fmt.Sprint("echo $$ > pid; echo begun; until test -e go; do sleep 0.01; done; exit ", status))
			claim := fakemodel.Say("All tests pass.")
			r.server.Script(fakemodel.Use("shell", `{"command": "sh test.sh", "background": true}`), read("output:1"), claim,
				shell("touch go; while kill -0 $(cat pid); do sleep 0.01; done"), read("output:1"), read("output:1"), claim)
			r.run("Run the tests.", journal.Completed)
			given := all[journal.Hint](r)
			equal(r, len(given), hints)
			r.contains(given[0].Note, "ran none")
			if status != 0 {
				r.contains(given[1].Note, "last run failed")
			}
		})
	}
}
