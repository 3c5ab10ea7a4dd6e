//go:build record

package demo

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store/journal"
)

// TestRecord has a model on Ollama do the demo's task, and writes recording.json however well it did.
// Its commands run unasked, so the sandbox is required.
func TestRecord(t *testing.T) {
	d, err := inScratch()
	must(t, err)
	defer d.Close()
	config, made := d.Engine, recording{Model: os.Getenv("REINS_TEST_TITLE")}
	config.Model.BaseURL, config.Model.Name, config.Model.Debug = os.Getenv("REINS_TEST_URL"), os.Getenv("REINS_TEST_MODEL"), t.TempDir()
	if config.Model.BaseURL == "" || config.Model.Name == "" || made.Model == "" {
		t.Fatal("set REINS_TEST_URL to an Ollama, REINS_TEST_MODEL to one of its models, and REINS_TEST_TITLE to the name to show")
	}
	config.Approve, config.Unattended, config.Sandbox.Mode = engine.ApproveAll, true, "require"

	session := runTask(t, config, d.Workspace)
	cues, whole := cuesOf(session)
	for _, said := range turnsIn(t, config.Model.Debug) {
		if strings.Contains(said.Reply, `"wants"`) {
			made.Form = said
		} else if strings.HasPrefix(said.Reply, "{") { // a block is read from the journal, since reins may end its stream
			made.Turns = append(made.Turns, said)
		}
	}
	if len(made.Turns) == 0 || !whole || len(cues) != len(made.Turns)+1 {
		t.Fatalf("nothing is recorded: the task is %s after %d requests, and every reply must be whole", session.Task.State, len(made.Turns))
	}
	i := 0
	for _, event := range session.Conversation {
		if reply, isReply := event.Body.(journal.Reply); isReply && !reply.Staged {
			made.Turns[i].After, made.Turns[i].Block = cues[i], reply.Block.Written
			i++
		}
	}
	text, err := json.MarshalIndent(made, "", "  ")
	must(t, err)
	if bytes.Contains(text, []byte(filepath.Base(d.scratch))) {
		t.Fatal("nothing is recorded: the task names the scratch folder, which will be another when it is played")
	}
	must(t, os.WriteFile("recording.json", append(text, '\n'), 0o644))
	t.Logf("recorded %d replies; the task is %s", len(made.Turns), session.Task.State)
}

func runTask(t *testing.T, config engine.Config, workspace string) (folded journal.Session) {
	e, err := host.New(config)
	must(t, err)
	defer e.Close()
	session, err := e.NewSession(workspace)
	must(t, err)
	must(t, session.Send(Prompt))
	for cursor, running := session.Watch(), true; running; {
		update, err := cursor.Next(t.Context())
		must(t, err)
		for _, event := range update.Events {
			switch folded.Apply(event); event.Body.(type) {
			case journal.Reply, journal.Result, journal.Hint:
				t.Logf("%+v", event.Body)
			}
		}
		running = update.Running
	}
	return folded
}

// turnsIn reads the replies from the raw traffic, since the journal may tidy them.
func turnsIn(t *testing.T, debug string) (turns []turn) {
	records, err := filepath.Glob(filepath.Join(debug, "*")) // in the order of their times
	must(t, err)
	for _, record := range records {
		traffic, err := os.ReadFile(record)
		must(t, err)
		var reply strings.Builder
		for line := range bytes.Lines(traffic) {
			var chunk api.ChatResponse
			if json.Unmarshal(line, &chunk) != nil {
				continue
			}
			if reply.WriteString(chunk.Message.Content); chunk.Done {
				usage := journal.Usage{Prompt: chunk.PromptEvalCount, Completion: chunk.EvalCount, Writing: chunk.EvalDuration}
				turns = append(turns, turn{Reply: reply.String(), Usage: usage})
			}
		}
	}
	return turns
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
