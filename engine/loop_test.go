package engine_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestATaskWorksOnRealFiles(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.server.Script(write("a.txt", "one\n"), shell("tr a-z A-Z < a.txt"), fakemodel.Say("It says ONE."))
		r.run("Write a file.", journal.Completed)

		equal(r, r.file("a.txt"), "one\n")
		r.contains(r.lastRequest().News(), "ONE")
		equal(r, last[journal.Reply](r).Text, "It says ONE.")
		var states []journal.State
		for _, moved := range all[journal.Moved](r) {
			states = append(states, moved.To)
		}
		equal(r, fmt.Sprint(states), "[parsing planning executing observing planning executing observing planning reflecting completed]")
		equal(r, r.latest.Task.Spent.Rounds, 3)
		equal(r, r.latest.Task.Spent.Calls, 2)
	})
}

func TestEachRequestExtendsTheLast(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.put("AGENTS.md", "Use tabs.")
		r.server.Script(write("a.txt", "one"), fakemodel.Say("Done."), read("a.txt"))
		r.run("First.", journal.Completed)
		r.put("AGENTS.md", "Use spaces.")
		r.elsewhere().run("Second.", journal.Completed)

		requests := r.server.Requests()
		equal(r, len(requests), 4)
		for i, request := range requests[1:] {
			if before := requests[i].Messages; !reflect.DeepEqual(request.Messages[:len(before)], before) {
				r.Errorf("request %d rewrote the one before", i+2)
			}
		}
	})
}

func TestTheSystemMessageGivesThePlace(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("CLAUDE.md", "Prices are in {{cents}}.")
	r.run("Hello.", journal.Completed)
	r.contains(r.lastRequest().Messages[0].Content, r.latest.Task.Workspace, strings.Replace(runtime.GOOS, "darwin", "macOS", 1), "Prices are in {{cents}}.")
}

func TestLongInstructionsAreCutWithANotice(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, func(c *engine.Config) { c.Model.Context = 8192 })
	r.put("AGENTS.md", strings.Repeat("A rule.\n", 3000))
	r.run("Hello.", journal.Completed)
	r.contains(last[journal.Notice](r).Text, "AGENTS.md", "6000 tokens", "1638")
	r.contains(r.lastRequest().Messages[0].Content, "The rest is in AGENTS.md")
}

func TestAReplyStreamsAsADraft(t *testing.T) {
	onBothWires(t, func(r *rig) {
		more := make(chan struct{})
		r.server.Script(fakemodel.Step{Reasoning: "Hm.", Text: "Half a thought", Hold: more})
		r.send("Think.")
		r.until(func() bool { return r.latest.Draft.Text == "Half a thought" })
		equal(r, r.latest.Draft.Reasoning, "Hm.")
		close(more)
		r.ends(journal.Completed)
		equal(r, r.latest.Draft, engine.Draft{})
	})
}

func TestARefusalFailsTheTaskWhichCanBeTriedAgain(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.server.Script(fakemodel.Step{Status: http.StatusUnauthorized, Error: "bad key"})
		r.run("Count the plums.", journal.Failed)
		r.contains(last[journal.Moved](r).Detail, strings.TrimSuffix(r.server.URL, "/v1"), "key")

		r.run("", journal.Completed)
		equal(r, r.latest.Task.Goal, "Count the plums.")
		equal(r, strings.Count(r.lastRequest().Text(), "Count the plums."), 1)
	})
}

func TestAPassingFaultPausesTheTask(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.server.Script(shell("echo x >> count"), fakemodel.Step{Status: http.StatusServiceUnavailable, Error: "busy"})
	r.run("Work.", journal.Paused)
	equal(r, r.latest.Task.Reason, journal.ServerFault)
	r.run("", journal.Completed)
	equal(r, r.file("count"), "x\n")
}

func TestTasksRunSideBySide(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	other := r.beside()
	r.server.Script(shell("echo > a; until test -e b; do sleep 0.01; done"), shell("touch b"))
	r.send("Wait for the other.")
	r.awaitFile("a")
	other.run("Let it go.", journal.Completed)
	r.ends(journal.Completed)
}

func TestALongFileOfInstructionsLeavesAShortOneWhole(t *testing.T) {
	own := t.TempDir()
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.UserFolder = own })
	r.must(os.WriteFile(filepath.Join(own, "AGENTS.md"), []byte(strings.Repeat("A habit.\n", 30000)), 0o644))
	r.put("AGENTS.md", "Use tabs.")
	r.run("Work.", journal.Completed)
	r.contains(r.lastRequest().Messages[0].Content, "The user's own instructions", "[The rest is in "+own, "from AGENTS.md:\n\nUse tabs.")
}
