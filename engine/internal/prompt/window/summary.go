package window

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
)

var (
	//go:embed summary.md
	summarySystem string
	//go:embed summary_question.md
	summaryQuestion string
)

const (
	leastWorthSummary = 32  // tokens of room for it
	mostOfAMessage    = 100 // tokens, in the notes
)

// Request asks for notes on what leaves the window.
type Request struct {
	System, Question string
	MaxTokens        int
}

// Request returns the question for a model with the given window, which it fits with its reply. It may not be needed.
func (c *Compaction) Request(window int) (request Request, needed bool) {
	pieces := c.leaving()
	request = Request{System: summarySystem, MaxTokens: c.summaryTokens(window)}
	if len(pieces) == 0 || min(c.summaryRoom, window/8) < leastWorthSummary {
		return Request{}, false
	}
	if c.rewritesNotes() {
		pieces = slices.Insert(pieces, 0, "Earlier notes, which yours replace:\n"+c.session.Summary)
	}
	goal := c.gauge.fit(strings.Join(c.session.Messages, "\n"), window/8)
	room := c.gauge.unscaled(window*3/4) - tokens.Count(summarySystem, summaryQuestion, goal) - 2*perTurn
	request.Question = fmt.Sprintf(summaryQuestion, goal, share(pieces, room), request.MaxTokens/2)
	return request, true
}

// summaryTokens is the limit on a summary. One that only adds to the notes gets half their room.
func (c *Compaction) summaryTokens(window int) int {
	most := min(c.summaryRoom, window/8)
	if c.rewritesNotes() {
		return most
	}
	return most / 2
}

// leaving returns what the model is about to lose, a piece for each thing said or done.
func (c *Compaction) leaving() (pieces []string) {
	if !slices.ContainsFunc(c.units, func(u *unit) bool { return !u.kept }) {
		return nil
	}
	for _, u := range c.units {
		for _, event := range u.events {
			shorter, trimmed := c.trims[event.Seq]
			if u.kept && (!trimmed || u.recent) || shorter == superseded {
				continue
			}
			switch body := event.Body.(type) {
			case journal.Message:
				pieces = append(pieces, "The user said: "+body.Text)
			case journal.Reply:
				if body.Text != "" {
					pieces = append(pieces, "The assistant said: "+body.Text)
				}
			case journal.Result:
				call := u.call(event)
				pieces = append(pieces, fmt.Sprintf("%s %s gave:\n%s", call.Name, tokens.Fit(call.Arguments, mostOfAMessage), body.Output))
			}
		}
	}
	return pieces
}

// share joins the pieces within room: the short ones whole, and the long ones cut alike.
func share(pieces []string, room int) string {
	const leastPiece = 20
	pieces = pieces[max(0, len(pieces)-room/leastPiece):]
	sizes := make([]int, len(pieces))
	for i, piece := range pieces {
		sizes[i] = tokens.Count(piece)
	}
	slices.Sort(sizes)
	most, left := room, room-len(pieces)
	for i, size := range sizes {
		if fair := left / (len(sizes) - i); size > fair {
			most = fair
			break
		}
		left -= size
	}
	var text strings.Builder
	for _, piece := range pieces {
		text.WriteString(tokens.Fit(piece, most) + "\n\n")
	}
	return text.String()
}

// rewritesNotes reports whether the old notes are long enough to be summarised in their turn.
// Until then new ones are only added, since each retelling loses something.
func (c *Compaction) rewritesNotes() bool {
	return c.gauge.text(c.session.Summary) > c.summaryRoom/2
}

// Useful reports whether a summary is about the conversation. Its writer may have seen what stays, too.
func (c *Compaction) Useful(summary string) bool {
	const leastGrounded = 0.25
	source := append(c.leaving(), c.session.Summary)
	for _, u := range c.units {
		if u.kept && u.kind == round {
			source = append(source, u.text())
		}
	}
	return termsOf(summary).shareIn(termsOf(source...)) >= leastGrounded
}

// notes joins the old notes, the user's words that are leaving, and the summary, with no line twice.
func (c *Compaction) notes(summary string) string {
	if !c.Useful(summary) {
		summary = ""
	}
	var lines []string
	for line := range strings.Lines(c.session.Summary) {
		if summary == "" || !c.rewritesNotes() || strings.HasPrefix(line, userSaid) {
			lines = append(lines, line)
		}
	}
	for _, u := range c.units {
		if message, isMessage := u.events[0].Body.(journal.Message); isMessage && !u.kept {
			lines = append(lines, userSaid+oneLine(tokens.Fit(message.Text, mostOfAMessage)))
		}
	}
	for line := range strings.Lines(tokens.Fit(summary, c.summaryRoom)) {
		if line = oneLine(strings.TrimPrefix(line, retold)); line != "" {
			lines = append(lines, retold+line)
		}
	}
	var kept []string
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && !slices.Contains(kept, line) {
			kept = append(kept, line)
		}
	}
	return c.gauge.fit(strings.Join(kept, "\n"), c.summaryRoom)
}

// Each line of the notes starts with one of these, so a summary can pass neither for the user nor for the journal's record.
const (
	userSaid = "The user said earlier: "
	retold   = "- "
)
