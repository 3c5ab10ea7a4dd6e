package fakemodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// framing writes the parts of a reply as one wire does.
type framing interface {
	event(value object)
	text(piece string)
	reasoning(piece string)
	call(index int, call Call)
	end(reason string, prompt, completion int)
}

func (s *Server) stream(w http.ResponseWriter, r *http.Request, step Step, prompt int) {
	var out framing = openAIFraming{w}
	w.Header().Set("Content-Type", "text/event-stream")
	if s.wire == Ollama {
		out = ollamaFraming{w}
		w.Header().Set("Content-Type", "application/x-ndjson")
	}
	out.text("")
	inPieces(step.Reasoning, out.reasoning)
	inPieces(step.Text, out.text)
	switch {
	case !wait(r, step.Hold):
		return
	case step.Drop:
		panic(http.ErrAbortHandler)
	case step.Error != "":
		out.event(s.fault(step.Error))
		return
	}
	for i, call := range step.Calls {
		out.call(i, call)
	}
	reason := "stop"
	if step.CutOff {
		reason = "length"
	}
	out.end(reason, prompt, max(1, tokens(step.Reasoning+step.Text, step.Calls)))
}

// inPieces hands over text five characters at a time, or more if that would make over 200 pieces.
func inPieces(text string, write func(string)) {
	for piece := range slices.Chunk([]rune(text), max(5, len(text)/200)) {
		write(string(piece))
	}
}

type openAIFraming struct{ w http.ResponseWriter }

func (f openAIFraming) event(value object) {
	data, _ := json.Marshal(value)
	fmt.Fprintf(f.w, "data: %s\n\n", data)
	_ = http.NewResponseController(f.w).Flush()
}

func (f openAIFraming) delta(delta object) {
	f.event(object{"choices": []object{{"index": 0, "delta": delta}}})
}

func (f openAIFraming) text(piece string)      { f.delta(object{"content": piece}) }
func (f openAIFraming) reasoning(piece string) { f.delta(object{"reasoning_content": piece}) }

func (f openAIFraming) call(index int, call Call) {
	f.delta(object{"tool_calls": []object{{"index": index, "id": call.ID, "function": object{"name": call.Name}}}})
	inPieces(call.Arguments, func(piece string) {
		f.delta(object{"tool_calls": []object{{"index": index, "function": object{"arguments": piece}}}})
	})
}

func (f openAIFraming) end(reason string, prompt, completion int) {
	f.event(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}}})
	f.event(object{"choices": []object{}, "usage": object{"prompt_tokens": prompt, "completion_tokens": completion}})
	fmt.Fprint(f.w, "data: [DONE]\n\n")
}

type ollamaFraming struct{ w http.ResponseWriter }

func (f ollamaFraming) event(value object)     { send(f.w, value) }
func (f ollamaFraming) text(piece string)      { f.event(object{"message": object{"content": piece}}) }
func (f ollamaFraming) reasoning(piece string) { f.event(object{"message": object{"thinking": piece}}) }

// call drops a call whose arguments are not JSON, as Ollama does.
func (f ollamaFraming) call(index int, call Call) {
	if json.Valid([]byte(call.Arguments)) {
		function := object{"index": index, "name": call.Name, "arguments": json.RawMessage(call.Arguments)}
		f.event(object{"message": object{"tool_calls": []object{{"id": call.ID, "function": function}}}})
	}
}

func (f ollamaFraming) end(reason string, prompt, completion int) {
	f.event(object{"done": true, "done_reason": reason, "prompt_eval_count": prompt, "eval_count": completion, "eval_duration": int64(1e8)})
}
