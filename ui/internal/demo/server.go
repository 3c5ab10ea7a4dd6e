package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
)

// The pace is for reading, and is not the model's.
const (
	beforeReply  = 900 * time.Millisecond
	betweenWords = 60 * time.Millisecond
)

// asOllama serves as much of Ollama's API as a task needs.
func (r recording) asOllama() http.Handler {
	pages := http.NewServeMux()
	pages.HandleFunc("/api/chat", r.chat)
	pages.HandleFunc("/api/show", page(api.ShowResponse{}))
	pages.HandleFunc("/api/tags", page(api.ListResponse{Models: []api.ListModelResponse{{Name: r.name()}}}))
	pages.HandleFunc("/api/ps", page(api.ProcessResponse{Models: []api.ProcessModelResponse{{Name: r.name()}}}))
	pages.HandleFunc("/", refuse)
	return pages
}

func page[Body any](body Body) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { send(w, body) }
}

func refuse(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusBadRequest)
	send(w, map[string]string{"error": "the demo has only a recording. " + RealModel})
}

// send drops its errors, which mean that the task has stopped listening.
func send[Body any](w http.ResponseWriter, body Body) {
	_ = json.NewEncoder(w).Encode(body)
	_ = http.NewResponseController(w).Flush()
}

func (r recording) chat(w http.ResponseWriter, request *http.Request) {
	var asked api.ChatRequest
	err := json.NewDecoder(request.Body).Decode(&asked)
	next, found := r.next(asked)
	if isSummary := bytes.Contains(asked.Format, []byte(`"notes"`)); err != nil || !found || isSummary {
		refuse(w, request)
		return
	}
	pause := beforeReply
	for word := range strings.SplitAfterSeq(next.Reply, " ") {
		if !wait(request.Context(), pause) {
			return
		}
		send(w, api.ChatResponse{Message: api.Message{Role: "assistant", Content: word}})
		pause = betweenWords
	}
	send(w, api.ChatResponse{Done: true, DoneReason: "stop", Metrics: api.Metrics{
		PromptEvalCount: next.Usage.Prompt, EvalCount: next.Usage.Completion, EvalDuration: next.Usage.Writing,
	}})
}

// next finds the place in a conversation that fits has let through. A request outside it has none.
func (r recording) next(asked api.ChatRequest) (next turn, found bool) {
	start := slices.IndexFunc(asked.Messages, func(m api.Message) bool { return strings.HasPrefix(m.Content, Prompt) })
	if start < 0 {
		return turn{}, false
	}
	played := 0
	for _, m := range asked.Messages[start:] {
		if played < len(r.Turns) && m.Role == "assistant" && strings.TrimSpace(m.Content) == strings.TrimSpace(r.Turns[played].Reply) {
			played++
		}
	}
	switch {
	case len(asked.Format) == 0 && played > 0:
		return turn{Reply: r.Turns[played-1].Block}, r.Turns[played-1].Block != ""
	case played == len(r.Turns):
		return turn{}, false
	case bytes.Contains(asked.Format, []byte(`"wants"`)):
		return r.Form, true
	}
	return r.Turns[played], true
}

func wait(ctx context.Context, pause time.Duration) (waited bool) {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}
