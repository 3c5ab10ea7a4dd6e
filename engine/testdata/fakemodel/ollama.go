package fakemodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// Pull is how one download goes. It has two layers, of 3 GB and 1 GB; Hold and Error act at 2 GB, half of it.
type Pull struct {
	Hold  <-chan struct{} // waits until it is closed or the client leaves
	Error string          // fails with this message
	Stop  bool            // ends the body without success
}

// ScriptPulls appends to the downloads' script. Beyond it, each one succeeds.
func (s *Server) ScriptPulls(pulls ...Pull) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pulls = append(s.pulls, pulls...)
}

// Pulls returns the name in each request to download a model.
func (s *Server) Pulls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.pulled)
}

func (s *Server) nextPull(name string) (pull Pull) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pulled = append(s.pulled, name)
	if len(s.pulls) > 0 {
		pull, s.pulls = s.pulls[0], s.pulls[1:]
	}
	return pull
}

func (s *Server) pull(w http.ResponseWriter, r *http.Request) {
	const gigabyte = 1e9
	layer := func(digest string, done, total int64) {
		send(w, object{"status": "pulling " + digest, "digest": "sha256:" + digest, "completed": done, "total": total})
	}
	name := modelIn(r)
	pull := s.nextPull(name)
	send(w, object{"status": "pulling manifest"})
	layer("aaaa", 0, 3*gigabyte)
	layer("bbbb", 0, gigabyte)
	layer("aaaa", 2*gigabyte, 3*gigabyte)
	if !wait(r, pull.Hold) || pull.Stop {
		return
	}
	if pull.Error != "" {
		send(w, s.fault(pull.Error))
		return
	}
	layer("aaaa", 3*gigabyte, 3*gigabyte)
	layer("bbbb", gigabyte, gigabyte)
	send(w, object{"status": "verifying sha256 digest"})
	if !s.has(name) {
		s.mu.Lock()
		s.models = append(s.models, name)
		s.mu.Unlock()
	}
	send(w, object{"status": "success"})
}

func version(w http.ResponseWriter, _ *http.Request) {
	send(w, object{"version": "0.40.4"})
}

func (s *Server) listTags(w http.ResponseWriter, _ *http.Request) {
	models := []object{}
	for _, name := range s.names() {
		details := object{"family": "llama", "parameter_size": "8.0B"}
		models = append(models, object{"name": name, "model": name, "size": int64(4e9), "details": details})
	}
	send(w, object{"models": models})
}

func (s *Server) show(w http.ResponseWriter, r *http.Request) {
	if name := modelIn(r); !s.has(name) {
		s.refuse(w, http.StatusNotFound, fmt.Sprintf("model '%s' not found", name))
		return
	}
	send(w, object{
		"capabilities": []string{"completion", "tools", "thinking"},
		"model_info":   object{"general.architecture": "llama", "llama.context_length": s.window},
	})
}

// modelIn returns the model that a request names, or "", which no server has.
func modelIn(r *http.Request) string {
	var body struct{ Model string }
	_ = json.NewDecoder(r.Body).Decode(&body)
	return body.Model
}
