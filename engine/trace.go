package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/trace"
	"agent/reins/store/journal"
)

// ErrNoSuchRound means that TraceRound was given a number that none of the task's rounds has.
var ErrNoSuchRound = errors.New("no such round")

// TraceStep is one thing that a task did or waited for, and one line of `reins trace --json`.
type TraceStep = trace.Step

// Trace returns a task's steps from its session's events, in the order in which they ended.
// If the task is active, the last may be one that is still under way.
func Trace(events []journal.Event, task journal.Summary) (steps []TraceStep) {
	var reader trace.Reader
	var last journal.Event
	for _, event := range events {
		if event.Task == task.Task {
			steps, last = append(steps, reader.Read(event)...), event
		} else if last.Seq == 0 {
			reader.Read(event)
		}
	}
	if task.State.Active() {
		steps = append(steps, reader.UnderWay(time.Now())...)
	} else if reader.Active() { // its process died, and no other has taken it up yet
		last.Seq, last.Call, last.Body = last.Seq+1, "", journal.Moved{To: journal.Paused, Reason: journal.Interrupted, Detail: trace.Crashed}
		steps = append(steps, reader.Read(last)...)
	}
	for i := range steps {
		steps[i].Session = task.Session
	}
	return steps
}

// Round is what the model saw and said in one round, and the output of `reins trace --round N --json`.
type Round struct {
	Round    int         `json:"round"`
	Model    string      `json:"model"`
	Mode     string      `json:"mode"`
	Tools    []RoundTool `json:"tools,omitempty"` // those in the request's own field for them
	Messages []RoundTurn `json:"messages"`
	Reply    *RoundTurn  `json:"reply,omitempty"` // nil if none came
}

// RoundTurn is one message of a Round.
type RoundTurn = model.Turn

// RoundTool is a tool as a Round offered it.
type RoundTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// TraceRound makes a round's request again from its session's events, with the code that made it then.
func TraceRound(events []journal.Event, task string, number int) (Round, error) {
	session, shape, reply, found := foldToRound(events, task, number)
	if !found {
		return Round{}, ErrNoSuchRound
	}
	messages, tools, known := model.Replay(session, shape)
	if !known {
		return Round{}, fmt.Errorf("round %d was made in the calling mode %q, which this version of reins lacks; upgrade it", number, session.Prefix.Mode)
	}
	round := Round{Round: number, Model: session.Prefix.Model, Mode: session.Prefix.Mode, Messages: messages}
	for _, tool := range tools {
		round.Tools = append(round.Tools, RoundTool{tool.Name, tool.Description, tool.Schema})
	}
	if reply != nil {
		round.Reply = new(model.RawReply(*reply))
	}
	return round, nil
}

// foldToRound stops where the round's request was made. One that got no reply is taken to have the remedies of the last that did.
func foldToRound(events []journal.Event, task string, number int) (session journal.Session, shape journal.Shape, reply *journal.Reply, found bool) {
	for _, event := range events {
		switch body := event.Body.(type) {
		case journal.Moved:
			if found {
				return session, shape, nil, true
			}
			found = event.Task == task && event.Round == number && body.To == journal.Planning
		case journal.Reply:
			if found && !body.Staged {
				return session, body.Shape, &body, true
			}
			if !body.Staged {
				shape.Remedies, shape.Unseen = body.Shape.Remedies, body.Shape.Unseen
			}
		}
		session.Apply(event)
	}
	return session, shape, nil, found
}
