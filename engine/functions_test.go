package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestAGuidedModelIsLedToAFunctionAndReplacesIt(t *testing.T) {
	r := newGuidedRig(t)
	for i := range 70 {
		r.put(fmt.Sprintf("a%d.txt", i), "text\n")
	}
	r.put("money.sh", "add_tax() {\n  echo 1\n}\n")
	r.server.Form(fakemodel.Say(wantsAChange))
	r.server.Script(asJSON(read("money.sh")), fakemodel.Say(`{"name": "edit_function", "arguments": {"path": "money.sh", "name": "add_tax", "code": "add_tax() {\n  echo 2\n}"}}`))
	r.run("Make add_tax print 2.", journal.Completed)
	r.contains(r.server.Requests()[0].Text(), "money.sh: add_tax")
	r.contains(r.offered(1), "edit_function")
	equal(r, r.file("money.sh"), "add_tax() {\n  echo 2\n}\n")
}

func TestANativeModelGetsEditFunctionOnlyByName(t *testing.T) {
	for list, want := range map[string]bool{"": false, "*": false, "edit_*": false, "edit_function": true} {
		t.Run(list, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) {
				if list != "" {
					c.Tools = []string{list}
				}
			})
			r.server.Script(fakemodel.Say("Hello."))
			r.run("Hello", journal.Completed)
			equal(r, strings.Contains(string(r.server.Requests()[0].Body), "edit_function"), want)
		})
	}
}
