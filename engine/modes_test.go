package engine_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func inMode(mode string) func(*engine.Config) {
	return func(c *engine.Config) { c.Model.ToolCalls = mode }
}

// asJSON is a call as a guided model writes it.
func asJSON(step fakemodel.Step) fakemodel.Step {
	return fakemodel.Say(fmt.Sprintf(`{"name": %q, "arguments": %s}`, step.Calls[0].Name, step.Calls[0].Arguments))
}

func inTags(step fakemodel.Step) fakemodel.Step {
	return fakemodel.Say("<tool_call>\n" + asJSON(step).Text + "\n</tool_call>")
}

func answer(text string) fakemodel.Step {
	return asJSON(use("answer", map[string]string{"text": text}))
}

// sent is what a request asks of the server, on either wire.
type sent struct {
	Format         json.RawMessage
	ResponseFormat struct {
		JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
	} `json:"response_format"`
	Temperature *float64
	Options     struct{ Temperature *float64 }
}

func (r *rig) sent(n int) (schema string, temperature float64) {
	var body sent
	r.must(json.Unmarshal(r.server.Requests()[n].Body, &body))
	temperature = -1
	for _, set := range []*float64{body.Temperature, body.Options.Temperature} {
		if set != nil {
			temperature = *set
		}
	}
	return string(body.Format) + string(body.ResponseFormat.JSONSchema.Schema), temperature
}

func TestEveryModeDoesTheSameWorkAndOnlyGrowsItsPrompt(t *testing.T) {
	const content = "if a < b {\n\tsay(\"</tool_call>\")\n}\n"
	steps := []fakemodel.Step{write("a.txt", content), read("a.txt")}
	for mode, script := range map[string][]fakemodel.Step{
		"native": {steps[0], inTags(steps[1]), fakemodel.Say("<think>Hm.</think>It is **there**.")},
		"prompt": {inTags(steps[0]), inTags(steps[1]), fakemodel.Say("It is **there**.")},
		"guided": {asJSON(steps[0]), inTags(steps[1]), answer("It is **there**.")},
	} {
		t.Run(mode, func(t *testing.T) {
			onBothWires(t, func(r *rig) {
				r.server.Script(script...)
				r.run("Work.", journal.Completed)
				equal(r, r.file("a.txt"), content)
				equal(r, r.outcomes(), "ok ok")
				equal(r, last[journal.Reply](r).Text, "It is **there**.")
				equal(r, r.latest.Task.Mode, mode)
				equal(r, len(r.lastRequest().Tools) > 0, mode == "native")

				requests := r.server.Requests()
				for i, request := range requests[1:] {
					if before := requests[i].Messages; !reflect.DeepEqual(request.Messages[:len(before)], before) {
						r.Errorf("request %d rewrote the one before", i+2)
					}
				}
			}, inMode(mode))
		})
	}
}

func TestAGuidedModelIsShownTheWay(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.put("cart.py", "total = 41\n")
		r.put("other.txt", "unnamed content\n")
		r.put("big.log", strings.Repeat("large content\n", 1000))
		r.server.Script(asJSON(shell("ls")), asJSON(shell("ls")), answer("41"))
		r.run("What is the total in cart.py? See big.log.", journal.Completed)

		first := r.server.Requests()[0].Text()
		r.contains(first, "Fix fee.py.", "Files in the workspace: big.log, cart.py, other.txt", "total = 41")
		equal(r, strings.Contains(first, "unnamed content") || strings.Contains(first, "large content"), false)

		schema, temperature := r.sent(0)
		r.contains(schema, `"enum":["big.log","cart.py","other.txt"]`, `"const":"shell"`, `"const":"answer"`)
		equal(r, temperature, 0)
		schema, temperature = r.sent(2)
		equal(r, strings.Contains(schema, `"const":"shell"`), false)
		equal(r, temperature > 0, true)
	}, inMode("guided"))
}

func TestAGuidedModelMayPageOnlyOnceItNeedsTo(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, inMode("guided"))
	r.put("big.log", strings.Repeat("large content\n", 5000))
	r.server.Script(asJSON(read("big.log")))
	r.run("Look.", journal.Completed)
	before, _ := r.sent(0)
	after, _ := r.sent(1)
	equal(r, strings.Contains(before, `"offset"`), false)
	r.contains(after, `"offset"`, `"limit"`)
}

func TestNamingATestStagesTheCodeUnderIt(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, inMode("guided"))
	r.put("area.py", "def area(): pass\n")
	r.put("test_area.py", "assert area()\n")
	r.run("看看test_area.py。", journal.Completed)
	r.contains(r.lastRequest().Text(), "assert area()", "def area()")
	r.contains(string(r.lastRequest().Body), `"repeat_penalty":1`)
}

func TestAGuidedAnswerStreamsWithoutItsJSON(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, inMode("guided"))
	r.server.Script(hanging(`{ "name": "answer", "arguments": {"text": "One\n\"two\" \ud83d\ude42 thr`))
	r.send("Count.")
	const shown = "One\n\"two\" 🙂 thr"
	r.until(func() bool {
		equal(r, strings.HasPrefix(shown, r.latest.Draft.Text), true)
		return r.latest.Draft.Text == shown
	})
	r.must(r.session.Pause())
	r.ends(journal.Paused)
	equal(r, last[journal.Reply](r).Text, shown)
}

func TestACutOffGuidedCallNeverRuns(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, inMode("guided"))
	r.server.Script(fakemodel.Step{Text: `{"name": "write_file", "arguments": {"path": "a", "content": "half"`, CutOff: true})
	r.run("Work.", journal.Completed)
	equal(r, r.file("a"), "")
	r.contains(r.lastRequest().News(), "cut off")
}

func TestAutoFallsBackToPromptAndRemembers(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.server.Script(fakemodel.Step{Status: http.StatusBadRequest, Error: "m does not support tools"}, inTags(write("a", "x")))
		r.run("Work.", journal.Completed)
		equal(r, r.file("a"), "x")
		equal(r, len(all[journal.Notice](r)), 1)

		r.elsewhere().beside().run("More.", journal.Completed)
		equal(r, len(r.lastRequest().Tools), 0)
	})
}

func TestASlipIsMendedAndRecorded(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.server.Script(fakemodel.Use("Bash", `{"cmd": "echo x > ran",}`))
	r.run("Work.", journal.Completed)
	equal(r, r.file("ran"), "x\n")
	r.contains(all[journal.Reply](r)[0].Calls[0].Repairs, "Bash", "cmd")
}

func TestCorrectionsLeadToASchemaAndThenToAPause(t *testing.T) {
	garbled := fakemodel.Say(`<tool_call>{"name": "write_file", "arguments": {"path": "a", "content": "x}}</tool_call>`)
	for _, mode := range []string{"native", "prompt"} {
		t.Run(mode, func(t *testing.T) {
			onBothWires(t, func(r *rig) {
				r.server.Script(garbled, garbled, garbled, asJSON(write("a", "x")), garbled, garbled, garbled, garbled)
				r.run("Work.", journal.Paused)
				equal(r, r.file("a"), "x")
				equal(r, r.latest.Task.Reason, journal.Guarded)
				var held []bool
				for n := range r.server.Requests() {
					schema, _ := r.sent(n)
					held = append(held, schema != "")
				}
				equal(r, fmt.Sprint(held), "[false false false true false false false true]")
			}, inMode(mode))
		})
	}
}

func TestAGuidedModelCanFetchOnceItIsGivenAnAddress(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, func(c *engine.Config) { c.Model.ToolCalls = "guided" })
	for _, turn := range []struct {
		message string
		offered bool
	}{{"Hello.", false}, {"What is at https://docs.example/a?", true}, {"Thanks.", true}} {
		r.run(turn.message, journal.Completed)
		equal(r, strings.Contains(r.lastRequest().Messages[0].Content, "\nfetch: "), turn.offered)
	}
}

func TestAGuidedModelThatWouldDropMostOfAFileIsToldToAppend(t *testing.T) {
	const old, added = "import sys\n\ndef shout(s):\n    return s.upper()\n", "whisper = str.lower\n"
	r := newRig(t, fakemodel.Ollama, inMode("guided"), func(c *engine.Config) { c.Unattended = true })
	r.put("words.py", old)
	r.server.Form(fakemodel.Say(wantsAChange))
	r.server.Script(asJSON(write("words.py", added)), guidedStep("write_file", `{"path": "words.py", "content": "whisper = str.lower\n", "append": true}`))
	r.run("Add a function whisper to words.py.", journal.Completed)
	r.contains(r.server.Requests()[1].News(), "would delete 4 of the 4 lines", "append set to true")
	equal(r, r.file("words.py"), old+added)
}

func TestAGuidedModelThatMisquotesAFileMustThenQuoteItRightly(t *testing.T) {
	const wanted = "def total(prices, discount):\n    return sum(prices) - discount"
	for name, misquoted := range map[string]string{"misremembered": "def total(prices):\n    return sum(prices)\n", "the new text": wanted} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.Ollama, inMode("guided"))
			r.put("cart.py", "def total(prices, discount):\n    return sum(prices)\n\n\nprint(total([10, 20], 5))\n")
			r.server.Script(asJSON(use("edit_file", map[string]string{"path": "cart.py", "old_string": misquoted, "new_string": wanted})), asJSON(shell("ls")))
			r.server.Form(fakemodel.Say(`{"wants": "modify"}`))
			r.run("Change cart.py.", journal.Paused)
			for round, narrowed := range []bool{false, true, false} {
				schema, _ := r.sent(round)
				equal(r, strings.Contains(schema, `"old_string":{"const":"def total(prices, discount):\n    return sum(prices)"}`), narrowed)
			}
		})
	}
}
