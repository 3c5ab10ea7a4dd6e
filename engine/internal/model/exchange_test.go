package model_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestAReplyThatTheServerCouldNotReadIsGarbled(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		m := load(t, model.Config{BaseURL: fake.URL, Retries: 3})
		for _, said := range []string{
			"error parsing tool call: raw='" + strings.Repeat("out of memory ", 99) + "', err=invalid character",
			"XML syntax error on line 2", "failed to parse JSON: bad", "failed to parse XML", "incomplete GLM tool call",
			"invalid tool call arguments", "Failed to parse input at pos 7", "token repeat limit reached",
		} {
			for _, step := range []fakemodel.Step{{Status: 500, Error: said}, {Text: "Now ", Error: said}} {
				fake.Script(step)
				if reply := ask(t, m); !strings.HasPrefix(reply.Garbled, said[:15]) || len(reply.Garbled) > 210 {
					t.Errorf("%.40q gives %q, garbled by %q", said, reply.Text, reply.Garbled)
				}
			}
		}
	})
}

func callStream(arguments, reason string) string {
	call := deltaEvent(`{"tool_calls":[{"function":{"name":"write","arguments":` + jsonString(arguments) + `}}]}`)
	return sse(call, `{"choices":[{"delta":{},"finish_reason":"`+reason+`"}]}`)
}

func TestAFalseFinishIsRetriedAndThenPassedOn(t *testing.T) {
	const cut = `{"path":"a","content":"func() {}`
	for name, test := range map[string]struct{ body, calls, garbled string }{
		"in a string":    {callStream(cut, "tool_calls"), "write" + cut, ""},
		"after a key":    {callStream(`{"path":"a","content":`, "stop"), `write{"path":"a","content":`, ""},
		"only [DONE]":    {callStream(cut, ""), "write" + cut, ""},
		"with an error":  {callStream(`{"path":"a"}`, "error"), "", "the server ended the reply with an error"},
		"without a call": {sse(`{"choices":[{"delta":{"content":"Now:"},"finish_reason":"tool_calls"}]}`), "", "the server announced a call and sent none"},
	} {
		t.Run(name, func(t *testing.T) {
			fake, step := fakemodel.Start(t, fakemodel.OpenAI), fakemodel.Step{Raw: test.body}
			m := load(t, model.Config{BaseURL: fake.URL, Retries: 1})
			fake.Script(step)
			if reply := ask(t, m); reply.Text != "All finished." || reply.Calls != nil {
				t.Errorf("once gives %q and %v", reply.Text, reply.Calls)
			}
			fake.Script(step, step)
			if reply := ask(t, m); describeCalls(reply.Calls) != test.calls || reply.Garbled != test.garbled {
				t.Errorf("every time gives %v, garbled by %q", reply.Calls, reply.Garbled)
			}
		})
	}
}

func TestAModelsOwnSlipIsNotRetried(t *testing.T) {
	inText := `<tool_call>{"name":"write","arguments":{"path":"a"}}</tool_call>`
	for _, body := range []string{
		callStream(`{"path":"a"`, "tool_calls"),
		callStream(`{"path":"a",}`, "tool_calls"),
		callStream(`{'path':'say "a'}`, "stop"),
		callStream(`{"path":"a "b"}`, "stop"),
		callStream(`{"path":"a`, "length"),
		sse(`{"choices":[{"delta":{"content":` + jsonString(inText) + `},"finish_reason":"tool_calls"}]}`),
	} {
		fake := fakemodel.Start(t, fakemodel.OpenAI)
		fake.Script(fakemodel.Step{Raw: body})
		if reply := ask(t, load(t, model.Config{BaseURL: fake.URL, Retries: 1})); len(reply.Calls) != 1 {
			t.Errorf("got %q from %s", reply.Text, body)
		}
	}
}

func askWatched(t *testing.T, url string) journal.Reply {
	t.Helper()
	m := load(t, model.Config{BaseURL: url})
	watcher := func() func(text, reasoning string) bool {
		seen := ""
		return func(text, reasoning string) bool {
			if !strings.HasPrefix(text, seen) {
				t.Errorf("a watcher saw %q after %q", text, seen)
			}
			seen = text
			return strings.Count(text+reasoning, "again") >= 3
		}
	}
	reply, err := m.Ask(t.Context(), model.Question{Prefix: prefix(m), Conversation: hello, Babbling: watcher}, ignore)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestBabbleEndsTheStream(t *testing.T) {
	for name, test := range map[string]struct {
		wire  fakemodel.Wire
		event string
	}{
		"text on Ollama":  {fakemodel.Ollama, textEvent(fakemodel.Ollama, "again ")},
		"calls on Ollama": {fakemodel.Ollama, `{"message":{"tool_calls":[{"function":{"name":"write","arguments":{"path":"again"}}}]}}` + "\n"},
		"text":            {fakemodel.OpenAI, textEvent(fakemodel.OpenAI, "again ")},
		"reasoning":       {fakemodel.OpenAI, "data: " + deltaEvent(`{"reasoning":"again "}`) + "\n\n"},
		"arguments":       {fakemodel.OpenAI, "data: " + deltaEvent(`{"content":"a","tool_calls":[{"function":{"name":"write","arguments":"{again "}}]}`) + "\n\n"},
	} {
		t.Run(name, func(t *testing.T) {
			closed := make(chan struct{})
			url := serveChat(t, fakemodel.Start(t, test.wire), func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				flush(w, strings.Repeat(test.event, 5))
				<-r.Context().Done()
				close(closed)
			})
			if reply := askWatched(t, url); !reply.Babbled || reply.Calls != nil || reply.Usage.Completion == 0 {
				t.Errorf("got %+v", reply)
			}
			<-closed
		})
	}
}

func TestACallThatCameWholeIsNotBabble(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.Ollama)
	fake.Script(fakemodel.Use("write", `{"content":"again again again"}`))
	if reply := askWatched(t, fake.URL); reply.Babbled || len(reply.Calls) != 1 {
		t.Errorf("got %+v", reply)
	}
}
