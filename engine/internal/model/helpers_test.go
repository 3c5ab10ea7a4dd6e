package model_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

var writeTool = journal.Tool{
	Name: "write", Description: "Writes a file.",
	Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"},"append":{"type":"boolean"}}}`),
}

func onEachWire(t *testing.T, test func(*testing.T, *fakemodel.Server, fakemodel.Wire), options ...fakemodel.Option) {
	t.Helper()
	for _, wire := range fakemodel.Wires {
		t.Run(string(wire), func(t *testing.T) {
			t.Parallel()
			test(t, fakemodel.Start(t, wire, options...), wire)
		})
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// serveChat returns the address of a server that is the fake, but for its chat.
func serveChat(t *testing.T, fake *fakemodel.Server, chat http.HandlerFunc) string {
	t.Helper()
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/chat") {
			chat(w, r)
		} else {
			fake.ServeHTTP(w, r)
		}
	})
}

// recordingChat is serveChat, with a chat that takes any request and keeps the latest.
func recordingChat(t *testing.T, fake *fakemodel.Server, body *string) string {
	t.Helper()
	return serveChat(t, fake, func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		*body = string(sent)
		flush(w, textEvent(fakemodel.OpenAI, "Hi")+lastEvent(fakemodel.OpenAI)+sse())
	})
}

func dial(t testing.TB, config model.Config) *model.Server {
	t.Helper()
	server, err := model.Dial(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	server.Hurry()
	return server
}

func load(t testing.TB, config model.Config) *model.Model {
	t.Helper()
	return loadWith(t, config, nil)
}

// notebook keeps notes in memory, for one goroutine.
type notebook map[string]string

func (n notebook) Note(key string) string { return n[key] }

func (n notebook) SetNote(key, value string) error {
	n[key] = value
	return nil
}

func loadWith(t testing.TB, config model.Config, notes model.Notebook) *model.Model {
	t.Helper()
	m, err := dial(t, config).Load(t.Context(), "m", notes)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func prefix(m *model.Model) journal.Prefix {
	return m.Prefix("Be brief.", []journal.Tool{writeTool})
}

func said(text string) journal.Event { return journal.Event{Body: journal.Message{Text: text}} }

func result(call journal.Call, output string) journal.Event {
	return journal.Event{Call: call.ID, Body: journal.Result{Output: output}}
}

var hello = []journal.Event{said("Hello.")}

func ignore(model.Draft) {}

func ask(t testing.TB, m *model.Model, conversation ...journal.Event) journal.Reply {
	t.Helper()
	if conversation == nil {
		conversation = hello
	}
	reply, err := m.Ask(t.Context(), model.Question{Prefix: prefix(m), Conversation: conversation}, ignore)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func askInVain(t *testing.T, m *model.Model, conversation ...journal.Event) error {
	t.Helper()
	if conversation == nil {
		conversation = hello
	}
	reply, err := m.Ask(t.Context(), model.Question{Prefix: prefix(m), Conversation: conversation}, ignore)
	if err == nil {
		t.Fatalf("got the reply %.200q, want an error", reply.Text)
	}
	return err
}

func wantWords(t *testing.T, got any, words ...string) {
	t.Helper()
	text := fmt.Sprintf("%s", got)
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is missing from: %s", word, text)
		}
	}
}

func lastBody(fake *fakemodel.Server) string {
	requests := fake.Requests()
	return string(requests[len(requests)-1].Body)
}

func describeCalls(calls []journal.Call) string {
	var texts []string
	for _, call := range calls {
		texts = append(texts, call.Name+call.Arguments)
	}
	return strings.Join(texts, " ")
}

// sse frames each event, and ends the stream as a server should.
func sse(events ...string) string {
	var body strings.Builder
	for _, event := range append(events, "[DONE]") {
		body.WriteString("data: " + event + "\n\n")
	}
	return body.String()
}

func deltaEvent(delta string) string { return `{"choices":[{"delta":` + delta + `}]}` }

func textEvent(wire fakemodel.Wire, text string) string {
	if wire == fakemodel.Ollama {
		return `{"message":{"content":"` + text + `"}}` + "\n"
	}
	return "data: " + deltaEvent(`{"content":"`+text+`"}`) + "\n\n"
}

func lastEvent(wire fakemodel.Wire) string {
	if wire == fakemodel.Ollama {
		return `{"done":true}` + "\n"
	}
	return `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\n"
}

func flush(w http.ResponseWriter, text string) {
	fmt.Fprint(w, text)
	w.(http.Flusher).Flush()
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}
