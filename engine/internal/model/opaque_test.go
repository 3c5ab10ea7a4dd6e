package model_test

import (
	"encoding/json"
	"strings"
	"testing"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

// afterStore returns a reply with its results, as a resumed session has them.
func afterStore(t *testing.T, reply journal.Reply) []journal.Event {
	t.Helper()
	var stored journal.Reply
	if encoded, err := json.Marshal(reply); err != nil || json.Unmarshal(encoded, &stored) != nil {
		t.Fatalf("%+v cannot be stored: %v", reply, err)
	}
	conversation := []journal.Event{hello[0], {Body: stored}}
	for _, call := range stored.Calls {
		conversation = append(conversation, result(call, "Done."))
	}
	return conversation
}

func callDelta(id, more string) string {
	return `{"tool_calls":[{"index":0,"id":"` + id + `","function":{"name":"write","arguments":"{}"}` + more + `}]}`
}

func TestWhatCameWithAReplyGoesBack(t *testing.T) {
	const signed = `"extra_content":{"google":{"thought_signature":"c2ln"}}`
	for name, test := range map[string]struct{ deltas, want []string }{
		"a call's signature": {[]string{callDelta("function-call-1", ","+signed)}, []string{signed, `"id":"function-call-1"`, `"tool_call_id":"function-call-1"`}},
		"a function's field": {
			[]string{`{"tool_calls":[{"function":{"name":"write","arguments":"{}","sealed":"s"}}]}`}, []string{`"function":{"arguments":"{}","name":"write","sealed":"s"}`},
		},
		"a late signature":  {[]string{callDelta("x", ""), callDelta("x", ","+signed)}, []string{`"tool_calls":[{` + signed}},
		"a message's field": {[]string{`{"sealed":"ab","kind":"k"}`, `{"sealed":"cd","kind":"k"}`, callDelta("x", "")}, []string{`"sealed":"abcd"`, `"kind":"k"`}},
		"an object in pieces": {
			[]string{`{"more":{"a":12345678901234567890}}`, `{"more":{"b":true}}`, callDelta("x", "")}, []string{`"more":{"a":12345678901234567890,"b":true}`},
		},
		"blocks in pieces": {
			[]string{`{"thinking_blocks":[{"type":"thinking","thinking":"H"}]}`, `{"thinking_blocks":[{"type":"thinking","thinking":"m","signature":"s"}]}`, callDelta("x", "")},
			[]string{`"thinking_blocks":[{"signature":"s","thinking":"Hm","type":"thinking"}]`},
		},
		"thinking as a part": {
			[]string{`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]},{"type":"text","text":"So."}]}`, callDelta("x", "")},
			[]string{`"content":[{"thinking":[{"text":"Hm.","type":"text"}],"type":"thinking"},{"text":"So.","type":"text"}]`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			fake := fakemodel.Start(t, fakemodel.OpenAI)
			var events []string
			for _, delta := range test.deltas {
				events = append(events, deltaEvent(delta))
			}
			var body string
			config := model.Config{BaseURL: recordingChat(t, fake, &body)}
			fake.Script(fakemodel.Step{Raw: sse(events...)})
			reply := ask(t, load(t, model.Config{BaseURL: fake.URL}))
			ask(t, load(t, config), afterStore(t, reply)...)
			wantWords(t, body, test.want...)
		})
	}
}

func TestAnotherServerIsSparedTheFieldsThatItRefuses(t *testing.T) {
	for _, refusal := range []string{"messages.2.tool_calls.0.extra_content: Extra inputs are not permitted", "No"} {
		fake := fakemodel.Start(t, fakemodel.OpenAI)
		refuseWhile(fake, fakemodel.Step{Status: 422, Error: refusal}, "extra_content")
		call := journal.Call{ID: "abcdefghi", ServerID: "not-nine-long", Name: "write", Arguments: "{}", Opaque: `{"extra_content":{"a":1}}`}
		ask(t, load(t, model.Config{BaseURL: fake.URL}), afterStore(t, journal.Reply{Calls: []journal.Call{call}, Opaque: `{"sealed":"s"}`})...)
		wantWords(t, lastBody(fake), `"sealed":"s"`, "stream_options", `"id":"abcdefghi"`)
	}
}

func TestACallThatReinsMadeGetsAStandInSignature(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	fake.Each(func(r fakemodel.Request) fakemodel.Step {
		if !strings.Contains(string(r.Body), "thought_signature") {
			return fakemodel.Step{Status: 400, Raw: `[{"error":{"message":"Function call is missing a thought_signature in functionCall parts."}}]`}
		}
		return fakemodel.Say("Hi")
	})
	staged := journal.Reply{Staged: true, Calls: []journal.Call{{ID: "abcdefghi", Name: "write", Arguments: "{}"}}}
	if got := ask(t, load(t, model.Config{BaseURL: fake.URL}), afterStore(t, staged)...).Text; got != "Hi" {
		t.Errorf("got %q", got)
	}
}

func TestSeveralChoicesAreOneReply(t *testing.T) {
	for _, field := range []string{"delta", "message"} {
		fake := fakemodel.Start(t, fakemodel.OpenAI)
		choice := func(body string) string { return `{"` + field + `":` + body + `}` }
		fake.Script(fakemodel.Step{Raw: sse(`{"choices":[` + choice(`{"content":"Hi"}`) + "," + choice(callDelta("x", "")) + "," + choice(callDelta("y", "")) + `]}`)})
		reply := ask(t, load(t, model.Config{BaseURL: fake.URL}))
		if got := reply.Text + describeCalls(reply.Calls); got != "Hiwrite{} write{}" {
			t.Errorf("%s: got %s", field, got)
		}
	}
}
