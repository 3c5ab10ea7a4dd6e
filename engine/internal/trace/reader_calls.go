package trace

import "agent/reins/store/journal"

// expect notes a reply's calls, for the events that will tell of them.
func (r *Reader) expect(step Step, reply journal.Reply) {
	r.calls = make(map[string]Step, len(reply.Calls))
	for _, call := range reply.Calls {
		step.Type, step.Call, step.Name, step.Why, step.Repairs, step.Staged = Tool, call.ID, call.Name, call.Reason, call.Repairs, reply.Staged
		step.made = !r.prefix.Offers(call.Name)
		step.Subject, step.content.arguments = call.Target(), call.Arguments
		r.calls[call.ID] = step
	}
}

// called follows a call through the gate. One that runs in several parts, with approvals between, is a step for each.
func (r *Reader) called(event journal.Event) (steps []Step) {
	call, known := r.calls[event.Call]
	if !known {
		return nil
	}
	call.Start = event.Time
	switch body := event.Body.(type) {
	case journal.Asked:
		if body.Earlier != nil {
			steps = r.endCall(event, *body.Earlier)
		}
		call.Subject, call.made = body.Subject, false
		r.open = &Step{Type: Approval, Task: call.Task, Round: call.Round, Start: event.Time, Call: call.Call, Name: call.Name, Subject: call.Subject, run: call.run}
	case journal.Decided:
		call.Subject, call.made = body.Subject, false
		if steps = r.end(event.Time, "denied"); body.Approved && steps != nil {
			steps[0].Outcome = "approved"
		}
	case journal.Intent:
		steps = r.end(event.Time, string(journal.OK)) // the part before, if there was one
		call.Subject, call.made = body.Subject, false
		r.open = new(call)
	case journal.Result:
		r.unheard = append(r.unheard, event)
		delete(r.calls, event.Call)
		if r.open == nil || r.open.Type != Tool { // it never ran
			steps, r.open = r.end(event.Time, "interrupted"), new(call)
		}
		return append(steps, r.endCall(event, body)...)
	}
	r.calls[event.Call] = call
	return steps
}

func (r *Reader) endCall(event journal.Event, result journal.Result) []Step {
	if r.open == nil {
		return nil
	}
	r.open.Note, r.open.content.output = result.Note, result.Output
	if result.Outcome != journal.OK {
		r.open.Note = noteOr(result.Note, result.Output)
	}
	return r.end(event.Time, string(result.Outcome))
}
