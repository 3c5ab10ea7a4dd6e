package ui_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

type object = map[string]any

// events reads `run --json`, and requires what every event and the last one promise.
func (o outcome) events() (all []object, result object) {
	o.t.Helper()
	for line := range strings.Lines(o.stdout) {
		result = nil
		if err := json.Unmarshal([]byte(line), &result); err != nil {
			o.t.Fatalf("%v in %q", err, line)
		}
		for _, field := range []string{"type", "session", "task", "round", "state", "time"} {
			if result[field] == nil || result[field] == "" {
				o.t.Errorf("no %s in %s", field, line)
			}
		}
		all = append(all, result)
	}
	if result["type"] != "result" || result["answer"] == nil {
		o.t.Fatalf("it ended with %v", result)
	}
	return all, result
}

func has(t *testing.T, got, want object) {
	t.Helper()
	for field, value := range want {
		if got[field] != value {
			t.Errorf("%s is not %q in %v", field, value, got)
		}
	}
}

func TestJSONTellsTheWholeTask(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("run", "an earlier task").expect(0)
	u.model.Script(shell("echo hi"), fakemodel.Say("<é\u009b>"))
	all, result := u.run("run", "-c", "--json", "say hi").expect(0).events()

	var told []object
	for _, event := range all {
		has(t, event, object{"task": result["task"]})
		if event["type"] != "state" && event["type"] != "model" {
			told = append(told, event)
		}
	}
	want := []object{
		{"type": "message", "text": "say hi"},
		{"type": "reply", "round": 1.0, "state": "planning"},
		{"type": "call", "tool": "shell", "arguments": `{"command":"echo hi"}`},
		{"type": "start", "tool": "shell", "subject": "echo hi", "effect": "read", "state": "executing"},
		{"type": "outcome", "tool": "shell", "subject": "echo hi", "outcome": "ok"},
		{"type": "reply", "round": 2.0},
		{"type": "aside", "purpose": "form"},
		{"type": "result", "round": 2.0, "state": "completed", "answer": "<é\u009b>"},
	}
	if len(told) != len(want) {
		t.Fatalf("got %v", told)
	}
	for i := range want {
		has(t, told[i], want[i])
	}
	has(t, told[4], object{"call": told[2]["call"]})
	has(t, result["spent"].(object), object{"rounds": 2.0, "calls": 1.0})
}

func TestJSONEndsWithAResultWhenTheTaskDoesNot(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	step := shell("echo hi")
	step.Text = "This is no answer."
	u.model.Script(step, fakemodel.Step{Status: http.StatusBadRequest, Error: "no thanks"})

	_, result := u.run("run", "--json", "--max-rounds", "1", "hi").expect(3).events()
	has(t, result, object{"state": "paused", "reason": "budget", "answer": ""})
	contains(t, result["report"].(string), "echo hi")

	_, result = u.run("run", "--json", "-c").expect(1).events()
	has(t, result, object{"state": "failed", "reason": "server", "answer": ""})
	contains(t, result["detail"].(string), "no thanks")
}
