package journal

import (
	"cmp"
	"slices"
)

// watchStall keeps Summary.Stalled. A guard begins a stall; a resume, a change or a new result ends it.
func (s *Session) watchStall(event Event) {
	switch body := event.Body.(type) {
	case Granted:
		s.Task.Stalled = ""
	case Hint:
		if body.Guard == "stall" {
			s.Task.Stalled = cmp.Or(body.Note, "no progress")
		}
	case Result:
		step := s.step(event.Call)
		sameCall := func(other Step) bool {
			return other.ID != step.ID && other.Name == step.Name && other.Arguments == step.Arguments
		}
		sameOutput := func(other Step) bool {
			return other.ID != step.ID && other.Result != nil && other.Result.Output == body.Output
		}
		if body.Outcome == Refused && slices.ContainsFunc(s.Steps, sameCall) {
			s.Task.Stalled = brief(body.Note)
		} else if s.Task.Stalled != "" && body.Outcome == OK && (step.Changed() || !slices.ContainsFunc(s.Steps, sameOutput)) {
			s.Task.Stalled = ""
		}
	}
}
