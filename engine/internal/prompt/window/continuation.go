package window

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
)

//go:embed summary_turn.md
var summaryTurn string

// Continuation asks for the notes in one more turn of the conversation, which is all that the server then has to read.
type Continuation struct {
	Conversation    []journal.Event
	Question        string
	Size, MaxTokens int
}

// Continuation is the cheaper form of Request, for the session's own model. It may not fit.
func (c *Compaction) Continuation(room Room) (next Continuation, fits bool) {
	sent := c.lastSent()
	next = Continuation{Conversation: c.session.Conversation[:sent], MaxTokens: c.summaryTokens(room.Window)}
	next.Question = fmt.Sprintf(strings.TrimSpace(summaryTurn), next.MaxTokens/2)
	if c.rewritesNotes() {
		next.Question += " Yours replace the earlier notes, so repeat what still matters in those."
	} else if c.session.Summary != "" {
		next.Question += " The earlier notes stay, so do not repeat them."
	}
	for _, event := range c.session.Conversation[sent:] {
		if message, isMessage := event.Body.(journal.Message); isMessage {
			next.Question = "The user has since said: " + tokens.Fit(message.Text, mostOfAMessage) + "\n\n" + next.Question
		}
	}
	next.Size = c.gauge.prefix(c.session.Prefix) + c.gauge.events(next.Conversation...) + c.gauge.text(next.Question)
	return next, next.Size <= room.Most()
}

// lastSent is how many of the conversation's events the last round sent. What came since is not cached, and
// would be read again after the compaction, so it counts only if some of it is leaving.
func (c *Compaction) lastSent() int {
	for _, u := range slices.Backward(c.units) {
		if !u.kept {
			break
		}
		if reply, isReply := u.events[0].Body.(journal.Reply); isReply && !reply.Staged {
			return slices.IndexFunc(c.session.Conversation, func(event journal.Event) bool { return event.Seq == u.events[0].Seq })
		}
	}
	return len(c.session.Conversation)
}
