package engine_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func explaining(c *engine.Config) { c.Trace.Explain = true }

// stopping is an answer with its reason, as the rig's mode asks for one.
func (r *rig) stopping(text, reason string) fakemodel.Step {
	if r.config.Model.ToolCalls == "guided" {
		return fakemodel.Say(fmt.Sprintf(`{"name": "answer", "arguments": {"text": %s, "reason": %q}}`, text, reason))
	}
	_ = json.Unmarshal([]byte(text), &text) // else it is the JSON that the user asked for
	return fakemodel.Say(text + "\n\nStopping because: " + reason)
}

func TestReasonsAreJournalledAndReachNoTool(t *testing.T) {
	inEveryMode(t, func(r *rig, written func(fakemodel.Step) fakemodel.Step) {
		r.server.Script(
			written(fakemodel.Use("write_file", `{"reason": "It is\n missing.", "path": "a.txt", "content": "reason"}`)),
			written(read("a.txt")),
			written(fakemodel.Use("search", `{"pattern": "r", "reason": 7}`)),
			r.stopping(`"It is there."`, "The file was read back."))
		r.run("Work.", journal.Completed)
		equal(r, r.outcomes(), "ok ok ok")
		equal(r, r.file("a.txt"), "reason")
		replies := all[journal.Reply](r)
		call := replies[0].Calls[0]
		equal(r, call.Reason+call.Repairs, "It is missing.")
		equal(r, canonical(call.Arguments), `{"content":"reason","path":"a.txt"}`)
		equal(r, replies[3].Text+"|"+replies[3].Reason, "It is there.|The file was read back.")

		r.run("Go on.", journal.Completed) // with no reason
		requests := r.server.Requests()
		equal(r, len(requests), 5)
		r.contains(string(requests[0].Body), "Why you make this call")
		r.contains(string(requests[4].Body), "missing.", "The file was read back.")
		for i, request := range requests[1:] {
			if before := requests[i].Messages; !reflect.DeepEqual(request.Messages[:len(before)], before) {
				r.Errorf("request %d rewrites the one before", i+1)
			}
		}
	}, explaining)
}

func TestNewReasonsDoNotHideARepeat(t *testing.T) {
	inEveryMode(t, func(r *rig, written func(fakemodel.Step) fakemodel.Step) {
		for i := range 9 {
			r.server.Script(written(fakemodel.Use("shell", fmt.Sprintf(`{"reason": "Try %d.", "command": "echo same"}`, i))))
		}
		r.run("Work.", journal.Paused)
		equal(r, r.outcomes(), "ok ok refused refused refused")
	}, explaining)
}

func TestAnAnswerUnderASchemaKeepsItsOwnReason(t *testing.T) {
	inEveryMode(t, func(r *rig, _ func(fakemodel.Step) fakemodel.Step) {
		r.session.Settings().SetChecks(journal.Required{Schema: json.RawMessage(`{"type":"object","required":["reason"]}`)})
		r.server.Script(r.stopping(`{"reason":"rain"}`, "It was asked."))
		r.run("Why is it wet?", journal.Completed)
		equal(r, last[journal.Reply](r).Text+last[journal.Reply](r).Reason, `{"reason":"rain"}It was asked.`)
		if schema, _ := r.sent(0); schema != "" {
			r.contains(schema, `"reason":{"type":"string","description":"Why no more`)
		}
	}, explaining)
}

func TestTheReasonForStoppingDoesNotStream(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, explaining)
	r.server.Script(hanging("It is there.\n\nStopping because: it was seen"))
	r.send("Work.")
	r.until(func() bool {
		if strings.Contains(r.latest.Draft.Text, "Stop") {
			t.Errorf("the draft is %q", r.latest.Draft.Text)
		}
		return r.latest.Draft.Text == "It is there."
	})
}

func TestExplainingCanBeTurnedOnAndOffInASession(t *testing.T) {
	inEveryMode(t, func(r *rig, _ func(fakemodel.Step) fakemodel.Step) {
		r.run("One.", journal.Completed)
		plain := last[journal.Prefix](r)
		for _, on := range []bool{true, true, false} {
			r.config.Trace.Explain = on
			r = r.elsewhere()
			r.run("More.", journal.Completed)
			equal(r, strings.Contains(string(r.lastRequest().Body), "Why you make this call"), on)
		}
		equal(r, len(all[journal.Prefix](r)), 3)
		if got, want := fmt.Sprint(last[journal.Prefix](r)), fmt.Sprint(plain); got != want {
			r.Errorf("the prefix came back as\n%s\nand was\n%s", got, want)
		}
	})
}
