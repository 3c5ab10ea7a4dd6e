package chat

import (
	"fmt"

	"agent/reins/engine"
	"agent/reins/store/journal"
)

func (s *story) apply(event journal.Event) {
	s.seq = event.Seq
	s.noteChanges(event)
	switch body := event.Body.(type) {
	case journal.Started, journal.Forked:
		s.plan, s.planner, s.byHand = nil, nil, false
	case journal.Queued:
		s.queued = append(s.queued, body.Text)
	case journal.Withdrawn:
		s.queued = nil
	case journal.Message:
		if len(s.queued) > 0 && s.queued[0] == body.Text {
			s.queued = s.queued[1:]
		}
		s.spoken = true
		s.add(messageEntry(body.Text))
	case journal.Reply:
		s.reply(body)
	case journal.Asked, journal.Decided, journal.Intent, journal.Result:
		if c := s.calls[event.Call]; c != nil {
			s.advance(c, event)
		}
	case journal.Moved:
		if s.since = event.Time; !body.To.Active() {
			s.stop(body)
		}
	case journal.Checked:
		for _, check := range body.Checks {
			if !check.Passed {
				s.add(failedCheckEntry(check))
			}
		}
	case journal.Undone:
		if !body.Pending && len(body.Changes) > 0 {
			s.add(undoneEntry(body))
		}
	default:
		s.remark(body)
	}
}

// remark adds a line for an event that changes nothing else.
func (s *story) remark(body journal.Body) {
	switch body := body.(type) {
	case journal.Notice:
		s.add(noticeEntry(body.Text))
	case journal.Hint:
		if body.Note != "" {
			s.add(hintEntry(body))
		}
	case journal.Allowed:
		s.add(quietEntry("·", "allowed from now on: "+body.Rule))
	case journal.Prefix:
		s.explains = body.Explains()
	case journal.SideRequest:
		if body.Form != nil && s.explains {
			s.add(quietEntry("·", "the request: "+body.Form.String()))
		}
	case journal.Compacted:
		s.add(compactedEntry(body))
	case journal.Remembered:
		s.add(rememberedEntry(body))
	case journal.Escalated:
		s.add(noticeEntry(fmt.Sprintf("%s takes over: %s", body.Model, body.Why)))
	}
}

func (s *story) stop(moved journal.Moved) {
	if moved.Reason == journal.Unchanged { // the reply may be a fair question, so this is no alarm
		s.add(quietEntry("└", "not complete: "+moved.Detail+". Reply, or press Enter to have it try again."))
	} else if moved.Detail != "" {
		s.add(endingEntry(moved))
	} else if moved.Evidence != nil && !s.byHand {
		s.add(evidenceEntry(*moved.Evidence))
	}
	if moved.To == journal.Cancelled {
		for _, text := range s.queued {
			s.add(noticeEntry("Not sent (↑ brings it back): " + text))
		}
		s.queued = nil
	}
}

func (s *story) reply(reply journal.Reply) {
	s.setDraft(engine.Draft{})
	if s.spoken = true; !reply.Staged {
		s.usage = reply.Usage
	}
	s.entries = append(s.entries, spokenEntries(reply.Reasoning, reply.Text, false)...)
	if reply.Reason != "" {
		s.add(quietEntry("·", "stops because: "+reply.Reason))
	}
	for _, made := range reply.Calls {
		c := newCall(journal.Action{Tool: made.Name, Subject: made.Target()})
		c.why, c.repairs, s.calls[made.ID] = made.Reason, made.Repairs, c
		s.add(c.entry)
		c.index = len(s.entries) - 1
	}
}

// advance follows a call through the gate.
func (s *story) advance(c *call, event journal.Event) {
	s.running, c.running = nil, false
	switch body := event.Body.(type) {
	case journal.Asked:
		c.action, c.diff = body.Action, body.Diff
	case journal.Decided:
		c.action, c.reason = body.Action, body.Reason
	case journal.Intent:
		s.running, c.action, c.started = c, body.Action, event.Time
		if c.diff == "" {
			c.diff = body.Diff
		}
		c.typed = c.typed || body.Rule == "typed"
		s.byHand = c.typed
	case journal.Result:
		c.result, c.took = &body, event.Time.Sub(c.started)
		if body.Plan != nil {
			s.replan(c)
		}
		delete(s.calls, event.Call)
	}
	c.changed()
}

// replan folds the plan before, so that only the present one is a checklist.
func (s *story) replan(c *call) {
	if s.planner != nil {
		s.planner.outdated = true
		s.planner.changed()
	}
	s.planner, s.plan = c, c.result.Plan
}
