package acp

import (
	"strings"

	"agent/reins/ui/internal/cells"
)

// stream sends a growing text in pieces. An editor only appends, so what has been sent cannot be taken back.
type stream struct {
	send func(string)

	sent     string // of the present text
	hasText  bool   // the editor's message is not empty
	needsGap bool   // the next piece starts a paragraph
}

// grow takes the whole text so far. One that no longer starts with what was sent, as after a retry, is sent anew.
func (s *stream) grow(text string) {
	text = strings.TrimSpace(text) // a finished reply is trimmed, and its draft is not
	if strings.HasPrefix(s.sent, text) {
		return
	}
	rest, continues := strings.CutPrefix(text, s.sent)
	s.sent, s.needsGap = text, s.needsGap || !continues
	s.write(rest)
}

// finish sends what is left of a text, and makes ready for the next.
func (s *stream) finish(text string) {
	s.grow(text)
	s.sent, s.needsGap = "", true
}

// insertParagraph sends a paragraph of its own, after which the present text goes on.
func (s *stream) insertParagraph(paragraph string) {
	s.needsGap = true
	s.write(paragraph)
	s.needsGap = true
}

// restart is for when the editor begins a new message.
func (s *stream) restart() { s.hasText = false }

func (s *stream) write(piece string) {
	if s.needsGap && s.hasText {
		piece = "\n\n" + piece
	}
	s.hasText, s.needsGap = true, false
	s.send(cells.Clean(piece))
}

// fenced makes a Markdown code block that nothing in the text can close.
func fenced(text string) string {
	fence := cells.Backticks(text, 3)
	return fence + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}
