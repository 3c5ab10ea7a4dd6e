package engine_test

import (
	"fmt"
	"testing"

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
