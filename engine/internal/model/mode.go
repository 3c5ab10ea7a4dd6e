package model

import (
	"strings"

	"agent/reins/store/journal"
)

// mode is a way of letting a model call tools. The journal holds calls and results in one form;
// a mode turns them into a request, and what the model wrote back into them.
type mode interface {
	// open returns the prefix as it will be sent.
	open(plain journal.Prefix) journal.Prefix
	// request completes r, which holds the user's settings. A longer conversation must only add to it.
	request(r request, q Question) request
	// drafter returns a function that says what to show of one reply as it grows.
	drafter(q Question) func(raw Draft) Draft
	// reply returns a reply in the journal's form, but for its calls' IDs.
	reply(raw journal.Reply, q Question) journal.Reply
}

// modes holds each calling mode under its name in the config.
var modes = map[string]mode{
	"native": native{},
	"prompt": prompt{},
	"guided": guided{},
}

// Fixed turns that keep user and assistant alternating, as strict templates demand.
const (
	afterResults = "OK."
	afterAnswer  = "Go on."
)

// alternate makes turns acceptable to any template: neighbouring user turns become one,
// none follows a tool's result, and the assistant never speaks twice running or last.
func alternate(turns []turn) []turn {
	out := make([]turn, 0, len(turns)+1)
	lastIs := func(role string) bool { return len(out) > 0 && out[len(out)-1].role == role }
	for len(turns) > 0 {
		next, taken := turns[0], 1
		switch {
		case next.role == roleUser:
			next, taken = joinUserTurns(turns)
			if lastIs(roleTool) {
				out = append(out, turn{role: roleAssistant, text: afterResults})
			}
		case next.role == roleAssistant && lastIs(roleAssistant):
			out = append(out, turn{role: roleUser, text: afterAnswer})
		}
		out, turns = append(out, next), turns[taken:]
	}
	if lastIs(roleAssistant) {
		out = append(out, turn{role: roleUser, text: afterAnswer})
	}
	return out
}

// joinUserTurns makes one turn of the user turns at the start, and says how many there were.
func joinUserTurns(turns []turn) (turn, int) {
	var texts []string
	var images []*journal.Image
	for _, t := range turns {
		if t.role != roleUser {
			break
		}
		texts, images = append(texts, t.text), append(images, t.images...)
	}
	return turn{role: roleUser, text: strings.Join(texts, "\n\n"), images: images}, len(texts)
}
