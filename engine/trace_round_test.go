package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

// inEveryMode gives a test the way in which a model of that mode writes a call.
func inEveryMode(t *testing.T, test func(r *rig, written func(fakemodel.Step) fakemodel.Step), tweaks ...func(*engine.Config)) {
	t.Parallel()
	for mode, written := range map[string]func(fakemodel.Step) fakemodel.Step{
		"native": func(step fakemodel.Step) fakemodel.Step { return step }, "prompt": inTags, "guided": asJSON,
	} {
		t.Run(mode, func(t *testing.T) {
			onBothWires(t, func(r *rig) { test(r, written) }, append(slices.Clip(tweaks), inMode(mode))...)
		})
	}
}

// replays holds each round, as another process rebuilds it from the store, against the request that the server got.
func (r *rig) replays(requests []fakemodel.Request) (rounds []engine.Round) {
	r.Helper()
	stored := r.elsewhere()
	equal(r, len(requests), stored.latest.Task.Spent.Rounds)
	for i, request := range requests {
		round, err := engine.TraceRound(stored.events, stored.latest.Task.Task, i+1)
		r.must(err)
		var rebuilt, received []string
		for _, tool := range round.Tools {
			rebuilt = append(rebuilt, tool.Name)
		}
		for _, m := range round.Messages {
			rebuilt = append(rebuilt, fmt.Sprintln(m.Role, m.Text, m.Reasoning, m.Answers, len(m.Images)))
			for _, call := range m.Calls {
				rebuilt = append(rebuilt, call.ID+call.Name+canonical(call.Arguments))
			}
		}
		received = append(received, request.Tools...)
		for _, m := range request.Messages {
			received = append(received, fmt.Sprintln(m.Role, m.Content, m.Reasoning, m.CallID, len(m.Images)))
			for _, call := range m.Calls {
				received = append(received, call.ID+call.Name+canonical(call.Arguments))
			}
		}
		if !slices.Equal(rebuilt, received) {
			r.Fatalf("round %d is rebuilt as\n%q\nbut was\n%q", i+1, rebuilt, received)
		}
		rounds = append(rounds, round)
	}
	return rounds
}

// canonical overlooks the spacing, which Ollama's wire does not keep.
func canonical(arguments string) string {
	var object map[string]json.RawMessage
	_ = json.Unmarshal([]byte(arguments), &object)
	encoded, _ := json.Marshal(object)
	return string(encoded)
}

func TestEveryRoundIsRebuiltAsSentAcrossCompactions(t *testing.T) {
	inEveryMode(t, func(r *rig, written func(fakemodel.Step) fakemodel.Step) {
		const reads = 16
		var steps []fakemodel.Step
		for i := range reads {
			r.put(fmt.Sprint(i, ".txt"), strings.Repeat(fmt.Sprintf("entry %d has a value worth noting\n", i), 70))
			step := written(fakemodel.Use("read_file", fmt.Sprintf(`{"reason": "It is next.", "path": "%d.txt"}`, i)))
			step.Reasoning = "One more."
			steps = append(steps, step)
		}
		var next atomic.Int64
		r.server.Each(func(request fakemodel.Request) fakemodel.Step {
			if !request.IsSummary && next.Add(1) <= reads {
				return steps[next.Load()-1]
			}
			return fakemodel.Say("Each entry has a value.")
		})
		r.run(longGoal, journal.Completed)
		if len(all[journal.Compacted](r)) == 0 {
			r.Fatal("it never compacted")
		}
		rounds := r.replays(slices.DeleteFunc(r.server.Requests(), func(request fakemodel.Request) bool { return request.IsSummary }))
		for i, step := range steps {
			said := rounds[i].Reply
			equal(r, said.Text+said.Reasoning, step.Text+step.Reasoning)
			equal(r, len(said.Calls), len(step.Calls))
			for j, call := range step.Calls {
				equal(r, canonical(said.Calls[j].Arguments), canonical(call.Arguments))
			}
		}
	}, windowOf(8192), explaining)
}

func TestARoundHeldToASchemaIsRebuiltWithItsOwnPrompt(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	garbled := fakemodel.Say("<tool_call>\n{\"name\": \"shell\", \"arguments\": {\"command\": \"a\" \"b\": [}\n</tool_call>")
	r.server.Each(func(fakemodel.Request) fakemodel.Step { return garbled })
	r.run("Work.", journal.Paused)
	rounds := r.replays(r.server.Requests())
	equal(r, rounds[0].Reply.Text, garbled.Text)
	if len(rounds[0].Tools) == 0 || len(rounds[len(rounds)-1].Tools) > 0 {
		t.Error("the last round was to be held to a schema, and the first not")
	}
}

func TestARoundIsRebuiltWithItsRemediesAndWithoutARefusedImage(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("a.png", png)
	r.server.Each(func(request fakemodel.Request) fakemodel.Step {
		switch {
		case imagesIn(request) != nil:
			return fakemodel.Step{Status: http.StatusBadRequest, Error: "image input is not supported"}
		case request.Messages[0].Role == "system":
			return fakemodel.Step{Status: http.StatusBadRequest, Error: "System role not supported"}
		}
		return fakemodel.Say("I cannot see it.")
	})
	r.run("Describe @a.png", journal.Completed)
	round := r.replays([]fakemodel.Request{r.lastRequest()})[0]
	equal(r, round.Messages[0].Role, "user")
	r.contains(round.Messages[0].Text, "You cannot see the image")
}

func TestARoundShowsACallBeforeItsRepairAndARequestWithNoReply(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("a.txt", "text")
	slip := fakemodel.Use("ReadFile", `{'file': 'a.txt'}`)
	r.server.Script(slip, fakemodel.Step{Status: http.StatusUnauthorized, Error: "no"})
	r.run("Work.", journal.Failed)
	equal(r, r.outcomes(), "ok")
	rounds := r.replays(r.server.Requests())
	if call := rounds[0].Reply.Calls[0]; !reflect.DeepEqual(fakemodel.Use(call.Name, call.Arguments), slip) || rounds[1].Reply != nil {
		t.Errorf("it said %+v, and then %+v", call, rounds[1].Reply)
	}
	_, err := engine.TraceRound(r.events, r.latest.Task.Task, 3)
	equal(r, errors.Is(err, engine.ErrNoSuchRound), true)
}
