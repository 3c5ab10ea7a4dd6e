package journal

import (
	"maps"
	"slices"
)

// Restarted begins another attempt at a task. The files are back as they were before the model's first turn since the
// user's last message or the last hint that keeps work, and the turns from that one on leave the conversation.
type Restarted struct {
	Attempt int    `json:"attempt"` // the one that begins, so 2 or more
	Of      int    `json:"of"`
	From    int    `json:"from"` // the Seq of the first turn that leaves
	Why     string `json:"why"`  // the last attempt was given up
}

// AttemptStart is how a task stood before the model's first turn of the present attempt.
type AttemptStart struct {
	Seq   int // of that turn; 0 until there is one
	Steps int // how many there were

	seen map[string]string
	plan []PlanItem
	part int
}

func (s *Session) beginAttempt(seq int) {
	s.Start = AttemptStart{Seq: seq, Steps: len(s.Steps), seen: maps.Clone(s.Seen), plan: s.Plan, part: s.Part}
}

// restart makes new slices, since a watcher may still be reading the old ones. A digest stays, as it stands for earlier turns too.
func (s *Session) restart(body Restarted) {
	s.Conversation = slices.DeleteFunc(slices.Clone(s.Conversation), func(event Event) bool { return event.Seq >= body.From && event.Seq != s.Digest })
	if start := s.Start; start.Seq > 0 {
		s.Steps, s.Seen, s.Plan, s.Part = slices.Clone(s.Steps[:start.Steps]), maps.Clone(start.seen), start.plan, start.part
	}
	s.Start, s.Checks, s.JobStart = AttemptStart{}, nil, min(s.JobStart, len(s.Steps))
	s.Task.Attempt, s.Task.Attempts, s.Task.Stalled = body.Attempt, body.Of, ""
}
