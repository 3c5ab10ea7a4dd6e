package model_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestARoundGoesOutAndComesBack(t *testing.T) {
	const arguments = `{"z":9007199254740993,"a":{"y":1.50,"b":"naïve 你好"}}`
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		call := fakemodel.Call{ID: "same", Name: "write", Arguments: arguments}
		fake.Script(fakemodel.Step{Reasoning: "Think it over.", Text: "I will write it twice.", Calls: []fakemodel.Call{call, call}})
		m := load(t, model.Config{BaseURL: fake.URL})
		var last model.Draft
		reply, err := m.Ask(t.Context(), model.Question{Prefix: prefix(m), Conversation: hello}, func(d model.Draft) {
			if !strings.HasPrefix(d.Text, last.Text) || !strings.HasPrefix(d.Reasoning, last.Reasoning) {
				t.Errorf("the draft went from %+v to %+v", last, d)
			}
			last = d
		})
		want := model.Draft{Text: "I will write it twice.", Reasoning: "Think it over.", Calling: "write"}
		if err != nil || last != want || reply.Text != want.Text || reply.Reasoning != want.Reasoning || reply.CutOff {
			t.Fatalf("got %+v after %+v, %v", reply, last, err)
		}
		if got := describeCalls(reply.Calls); got != "write"+arguments+" write"+arguments {
			t.Fatalf("the calls are %s", got)
		}
		first, second := reply.Calls[0], reply.Calls[1]
		if !regexp.MustCompile(`^[A-Za-z0-9]{9}$`).MatchString(first.ID) || first.ID == second.ID {
			t.Errorf("the IDs are %q and %q", first.ID, second.ID)
		}

		ask(t, m, hello[0], journal.Event{Body: reply}, result(second, "two"), result(first, "one"))
		request := fake.Requests()[1]
		if back := request.Messages[2]; back.Reasoning != want.Reasoning || back.Calls[0].Arguments != arguments || request.News() != "one\ntwo" {
			t.Errorf("sent back %+v", request.Messages)
		}
		wantWords(t, request.Body, `{"path":{"type":"string"},"content":{"type":"string"},"append":`)
	})
}

func TestACutOffReplySaysSo(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		fake.Script(fakemodel.Step{Text: "One, two", CutOff: true})
		if reply := ask(t, load(t, model.Config{BaseURL: fake.URL})); !reply.CutOff {
			t.Errorf("got %+v", reply)
		}
	})
}

func TestAnInterruptedReplyKeepsItsText(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		fake.Script(fakemodel.Step{Reasoning: "Hm.", Text: "So far", Hold: make(chan struct{})})
		m := load(t, model.Config{BaseURL: fake.URL, Retries: 3})
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		reply, err := m.Ask(ctx, model.Question{Prefix: prefix(m), Conversation: hello}, func(d model.Draft) {
			if d.Text == "So far" {
				cancel(errors.New("paused"))
			}
		})
		if !errors.Is(err, context.Canceled) || reply.Text != "So far" || reply.Reasoning != "Hm." || !reply.Interrupted || reply.Usage.Completion == 0 {
			t.Errorf("got %+v, %v", reply, err)
		}
		if got := ask(t, m).Text; got != "All finished." {
			t.Errorf("the next reply is %q", got)
		}
	})
}

func TestUsageIsEstimatedWhereTheServerGivesNone(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, wire fakemodel.Wire) {
		fake.Script(fakemodel.Step{Raw: textEvent(wire, "12345678你好") + lastEvent(wire)})
		m := load(t, model.Config{BaseURL: fake.URL})
		reply, err := m.Ask(t.Context(), model.Question{Prefix: m.Prefix("1234", nil), Conversation: []journal.Event{said("你好吗")}}, ignore)
		if err != nil || reply.Usage.Prompt != 4 || reply.Usage.Completion != 4 {
			t.Errorf("got %+v, %v", reply.Usage, err)
		}
		if strings.Contains(lastBody(fake), `"tools"`) {
			t.Errorf("a request without tools is %s", lastBody(fake))
		}
	})
}

func TestAModeShapesTheRequestAndTheReply(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, wire fakemodel.Wire) {
		m := load(t, model.Config{BaseURL: fake.URL, ToolCalls: model.Shouting})
		var last model.Draft
		reply, err := m.Ask(t.Context(), model.Question{Prefix: prefix(m), Conversation: hello}, func(d model.Draft) { last = d })
		if err != nil || last.Text != "ALL FINISHED." || reply.Text != last.Text || prefix(m).Mode != model.Shouting {
			t.Errorf("got %+v after %+v, %v", reply, last, err)
		}
		field := map[fakemodel.Wire]string{fakemodel.Ollama: `"format":`, fakemodel.OpenAI: `"schema":`}[wire]
		wantWords(t, lastBody(fake), field+`{"type":"string"}`, "BE BRIEF.")
	})
}

// drawEvents draws what one step of a session may add to its conversation.
func drawEvents(t *rapid.T, step int) []journal.Event {
	if rapid.Bool().Draw(t, "the user speaks") {
		return []journal.Event{said(fmt.Sprint("message ", step))}
	}
	reply := journal.Reply{Text: rapid.SampledFrom([]string{"", " \n", "Text."}).Draw(t, "text"), Reasoning: rapid.SampledFrom([]string{"", "Hm."}).Draw(t, "reasoning")}
	var results []journal.Event
	for i := range rapid.IntRange(0, 2).Draw(t, "calls") {
		arguments := rapid.SampledFrom([]string{`{"b":1,"a":[2]}`, ` {} `, ``, `null`, `[1]`, `"a"`, `{"a":`, `{}{}`}).Draw(t, "arguments")
		call := journal.Call{ID: fmt.Sprintf("call%03dx%d", step, i), Name: "write", Arguments: arguments}
		reply.Calls = append(reply.Calls, call)
		results = append(results, result(call, rapid.SampledFrom([]string{"", "Done."}).Draw(t, "output")))
	}
	return append([]journal.Event{{Body: reply}, {Body: journal.Notice{Text: "not for the model"}}}, results...)
}

func TestEveryHistoryIsAcceptedAndOnlyGrows(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		m := load(t, model.Config{BaseURL: fake.URL})
		send := func(t *rapid.T, conversation []journal.Event) []byte {
			if _, err := m.Ask(t.Context(), model.Question{Prefix: prefix(m), Conversation: conversation}, ignore); err != nil {
				t.Fatal(err)
			}
			var body struct{ Messages json.RawMessage }
			if err := json.Unmarshal([]byte(lastBody(fake)), &body); err != nil {
				t.Fatal(err)
			}
			return bytes.TrimSuffix(body.Messages, []byte("]"))
		}
		rapid.Check(t, func(t *rapid.T) {
			conversation := []journal.Event{said("Begin.")}
			grow := func() {
				for range rapid.IntRange(0, 5).Draw(t, "steps") {
					conversation = append(conversation, drawEvents(t, len(conversation))...)
				}
			}
			grow()
			before := send(t, conversation)
			conversation = append(conversation, journal.Event{Body: journal.Reply{Text: "An answer."}})
			grow()
			if after := send(t, conversation); !bytes.HasPrefix(after, before) || bytes.Contains(after, []byte("not for the model")) {
				t.Fatalf("%s\nbecame\n%s", before, after)
			}
		})
	})
}

func BenchmarkALongReply(b *testing.B) {
	fake := fakemodel.Start(b, fakemodel.OpenAI)
	body := strings.Repeat(textEvent(fakemodel.OpenAI, "word "), 20000) + lastEvent(fakemodel.OpenAI)
	fake.Each(func(fakemodel.Request) fakemodel.Step { return fakemodel.Step{Raw: body} })
	m := load(b, model.Config{BaseURL: fake.URL})
	for b.Loop() {
		ask(b, m)
	}
}
