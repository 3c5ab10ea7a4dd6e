package fakemodel

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// Step is the answer to one chat request. It streams Reasoning, then Text, then Calls.
type Step struct {
	Text, Reasoning string
	Calls           []Call
	CutOff          bool            // it ends by running into the output limit
	Hold            <-chan struct{} // after Text, it waits until this is closed or the client leaves
	Drop            bool            // after Text, the connection breaks
	Status          int             // it refuses with this status and Error
	Error           string          // without Status, it comes inside the stream, after Text
	Header          http.Header
	Raw             string // the whole body, in place of all else but Status and Header
}

// Call is a tool call. A Step may leave ID empty.
type Call struct {
	Name, Arguments, ID string
}

// Say answers with text.
func Say(text string) Step {
	return Step{Text: text}
}

// Use answers with one tool call.
func Use(tool, argumentsJSON string) Step {
	return Step{Calls: []Call{{Name: tool, Arguments: argumentsJSON}}}
}

// Script appends steps, one for each chat request. Beyond them the answer is Each's, or else "All finished."
func (s *Server) Script(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, steps...)
}

// Each decides the answer to every request beyond the script. It may block, and may run for several at once.
func (s *Server) Each(decide func(Request) Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.each = decide
}

// Form sets the answer to each request for the form, which takes no step of the script. At first it says that only a reply is wanted.
func (s *Server) Form(step Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.form = step
}

// Forms returns the requests for the form so far.
func (s *Server) Forms() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.forms)
}

// WarmUp sets the answer to each warm-up, which takes no step of the script.
func (s *Server) WarmUp(step Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warmUp = step
}

// WarmUps returns the warm-ups so far that a real server would have taken.
func (s *Server) WarmUps() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.warmUps)
}

// Requests returns the other chat requests so far, refused ones too.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Forget drops the requests so far, which a long run would otherwise pile up.
func (s *Server) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests, s.forms = nil, nil
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	request, err := s.read(r)
	if err != nil {
		s.refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	step := s.answer(request)
	maps.Copy(w.Header(), step.Header)
	switch {
	case step.Raw != "":
		w.WriteHeader(max(step.Status, http.StatusOK))
		fmt.Fprint(w, step.Raw)
	case step.Status != 0:
		s.refuse(w, step.Status, step.Error)
	default:
		s.stream(w, r, step, request.tokens())
	}
}

func (s *Server) answer(request Request) Step {
	step, refused := s.refusal(request)
	s.mu.Lock()
	if request.IsWarmUp {
		defer s.mu.Unlock()
		if refused {
			return step
		}
		s.warmUps = append(s.warmUps, request)
		return s.warmUp
	}
	if request.IsForm {
		defer s.mu.Unlock()
		if s.forms = append(s.forms, request); refused {
			return step
		}
		return s.form
	}
	s.requests = append(s.requests, request)
	each, scripted := s.each, !refused && len(s.script) > 0
	if scripted {
		step, s.script = s.script[0], s.script[1:]
	}
	s.mu.Unlock()
	switch {
	case refused || scripted:
		return step
	case each != nil:
		return each(request)
	default:
		return Say("All finished.")
	}
}

func (s *Server) refusal(request Request) (Step, bool) {
	if !s.has(request.Model) {
		return Step{Status: http.StatusNotFound, Error: fmt.Sprintf("model '%s' not found", request.Model)}, true
	}
	if err := checkHistory(request.Messages); err != nil {
		return Step{Status: http.StatusBadRequest, Error: err.Error()}, true
	}
	if tokens := request.tokens(); tokens > s.window {
		message := fmt.Sprintf("request (%d tokens) exceeds the available context size (%d tokens)", tokens, s.window)
		return Step{Status: http.StatusBadRequest, Error: message}, true
	}
	return Step{}, false
}

// wait reports whether the client is still there once hold, if there is one, has closed.
func wait(r *http.Request, hold <-chan struct{}) bool {
	if hold == nil {
		return true
	}
	select {
	case <-hold:
		return true
	case <-r.Context().Done():
		return false
	}
}
