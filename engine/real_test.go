//go:build realmodel

package engine_test

import (
	"os"
	"testing"

	"agent/reins/engine"
	"agent/reins/store/journal"
)

// The model gets only the tools that cannot change anything, since it runs on the developer's machine.
func TestARealModelCallsAToolAndAnswers(t *testing.T) {
	model := engine.ModelConfig{
		BaseURL: os.Getenv("REINS_TEST_URL"), Name: os.Getenv("REINS_TEST_MODEL"), APIKey: os.Getenv("REINS_TEST_KEY"),
		Temperature: new(0.0), MaxOutputTokens: 512,
	}
	if model.BaseURL == "" || model.Name == "" {
		t.Fatal("set REINS_TEST_URL and REINS_TEST_MODEL to a running server and one of its models")
	}
	r := &rig{T: t, workspace: t.TempDir(), config: testConfig(t, model)}
	r.config.Approve, r.config.Tools, r.config.Budget.Rounds = engine.ApproveRead, []string{"read_file", "list_files"}, 6
	r.start()
	r.watch(r.engine.NewSession(r.workspace))
	r.put("door.txt", "The door code is 7391.\n")

	r.run("Read the file door.txt with the read_file tool, and tell me the door code.", journal.Completed)
	for _, reply := range all[journal.Reply](r) {
		t.Logf("%+v", reply)
	}
	r.contains(r.outcomes(), "ok")
	r.contains(last[journal.Reply](r).Text, "7391")
}
