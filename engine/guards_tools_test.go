package engine_test

import (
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
			r.server.Form(fakemodel.Say(wantsAChange))
			r.run("Fix the bug.", journal.Paused)
		})
	}
}
