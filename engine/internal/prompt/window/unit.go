package window

import (
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// Recalled is the Guard of a hint that holds facts from memory.
const Recalled = "memory"

type kind int

const (
	userTurn kind = iota // a message or some context from reins, with the hints that ride on it
	round                // a reply, with its calls' results and the hints that they brought
	digest
)

// unit is events that stay or leave together, so that no call is parted from its result.
type unit struct {
	kind   kind
	events []journal.Event
	pinned bool
	recent bool
	kept   bool
}

// unitsOf pins the latest task's messages, and the context that came with them or since.
// It pins the instructions of that task's skills too, and of the last one loaded: the user may still be answering it.
func unitsOf(session journal.Session) (units []*unit) {
	var latestRound *unit
	skills := map[int]bool{} // whether each is pinned, by Seq
	for i, skill := range session.Skills {
		skills[skill.Seq] = skill.Task == session.Task.Task || i == len(session.Skills)-1
	}
	earlier := -len(session.Messages)
	for _, event := range session.Conversation {
		if _, isMessage := event.Body.(journal.Message); isMessage {
			earlier++
		}
	}
	for _, event := range session.Conversation {
		var into *unit
		next := &unit{kind: userTurn}
		switch body := event.Body.(type) {
		case journal.Message:
			earlier--
		case journal.Reply:
			next.kind, latestRound = round, next
		case journal.Result:
			into = latestRound
		case journal.Hint:
			if event.Seq == session.Digest {
				next.kind = digest
			} else if n := len(units); n > 0 && !skills[event.Seq] && units[n-1].takes(body) {
				into = units[n-1]
			}
		}
		if into == nil {
			next.pinned = next.kind == userTurn && (earlier < 0 || skills[event.Seq])
			units, into = append(units, next), next
		}
		into.events = append(into.events, event)
	}
	return units
}

// takes reports whether a hint is about the unit before it. One from memory, or with no guard, is about the whole task.
func (u *unit) takes(hint journal.Hint) bool {
	return u.kind == userTurn || u.kind == round && hint.Guard != "" && hint.Guard != Recalled
}

// call returns the one of a round's calls that a result answers.
func (u *unit) call(result journal.Event) journal.Call {
	reply, _ := u.events[0].Body.(journal.Reply)
	if i := slices.IndexFunc(reply.Calls, func(call journal.Call) bool { return call.ID == result.Call }); i >= 0 {
		return reply.Calls[i]
	}
	return journal.Call{}
}

// text is all that was said and done in the unit.
func (u *unit) text() string {
	var text strings.Builder
	for _, event := range u.events {
		switch body := event.Body.(type) {
		case journal.Message:
			text.WriteString(body.Text + "\n")
		case journal.Reply:
			text.WriteString(body.Text + "\n")
		case journal.Result:
			text.WriteString(u.call(event).Arguments + "\n" + body.Output + "\n")
		}
	}
	return text.String()
}
