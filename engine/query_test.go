package engine_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestQueryIsNotOfferedWithoutTables(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("package.json", `{"name": "shop"}`)
	r.server.Script(fakemodel.Say("Hello."))
	r.run("Hello", journal.Completed)
	equal(r, slices.Contains(r.server.Requests()[0].Tools, "query"), false)
}

func TestQueryIsOfferedLastAndStays(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("sales.csv", "region;amount\nNorth;1,5\nSouth;40,25\n")
	r.server.Script(use("query", map[string]string{"sql": "SELECT sum(amount) FROM sales"}), fakemodel.Say("Done."), fakemodel.Say("Hello."))
	r.run("What is the total?", journal.Completed)
	offered := r.server.Requests()[0].Tools
	equal(r, offered[len(offered)-1], "query")
	r.contains(r.server.Requests()[1].News(), "41.75")

	r.must(os.Remove(filepath.Join(r.workspace, "sales.csv")))
	r.run("Hello", journal.Completed)
	equal(r, len(all[journal.Prefix](r)), 1)
}
