package secret

import (
	"bytes"
	"strings"
)

const (
	longestLine = 64 << 10 // what is held of a line before its start is let go
	lookBehind  = 2 * longestName
)

// Stream hides the secrets in an output that comes in chunks, which may end anywhere.
// It holds back an unfinished line from the first place at which a secret may start.
type Stream struct {
	scanner *Scanner
	line    []byte // the unfinished line
	sent    int    // how much of it has been let go
	holding bool   // a secret may start at sent
}

// Stream returns one for a new output. The name is of the file that it shows, and may be empty.
func (m *Mask) Stream(file string) *Stream { return &Stream{scanner: m.In(file)} }

// Next takes a chunk, and returns what can be shown now.
func (s *Stream) Next(chunk []byte) string {
	if s.scanner.mask == nil {
		return string(chunk)
	}
	text, out := "", ""
	end := bytes.LastIndexAny(chunk, "\n\r") + 1
	if end > 0 {
		var joined strings.Builder
		joined.Grow(len(s.line) + len(chunk))
		joined.Write(s.line)
		joined.Write(chunk)
		text = joined.String()
		out = s.finish(text[:len(s.line)+end])
	}
	s.line = append(s.line, chunk[end:]...)
	if len(s.line) > longestLine {
		return out + s.shorten()
	}
	safe := s.safeStart()
	if from := len(text) - len(s.line) - len(out); out != "" && from >= 0 && strings.HasPrefix(text[from:], out) {
		return text[from : from+len(out)+len(safe)] // nothing was hidden, and a second copy would cost as much as the scan
	}
	return out + safe
}

// Rest returns what is held back, once the output has ended.
func (s *Stream) Rest() string { return s.finish(string(s.line)) }

// finish takes the held line with all that completes it.
func (s *Stream) finish(lines string) string {
	out := s.scanner.replace(lines, s.sent, s.scanner.spans(lines))
	s.line, s.sent, s.holding = s.line[:0], 0, false
	return out
}

// safeStart lets go of what is known to be no secret. A secret shows itself by its third byte, so if a chunk ends
// sooner, up to two bytes of it stand before its placeholder. That spares every prompt and progress line a delay.
func (s *Stream) safeStart() string {
	if s.holding || s.scanner.state.goesByLine() {
		return ""
	}
	from := max(0, s.sent-2)
	unsent := string(s.line[from:])
	safe, _ := s.scanner.mask.currentIndex().next(unsent, 0)
	out := unsent[s.sent-from : max(safe, s.sent-from)]
	s.sent, s.holding = s.sent+len(out), safe < len(unsent)
	return out
}

// shorten lets go of a long line, but for an end in which a secret may be unfinished.
func (s *Stream) shorten() string {
	line, state := string(s.line), s.scanner.state
	spans := s.scanner.spans(line)
	cut, before := len(line)-longestValue-lookBehind, 0
	for ; before < len(spans) && spans[before].start < cut; before++ {
		cut = max(cut, spans[before].end)
	}
	cut = max(cut, s.sent)
	out := s.scanner.replace(line[:cut], s.sent, spans[:before])
	s.line, s.sent, s.holding, s.scanner.state = append(s.line[:0], line[cut-lookBehind:]...), lookBehind, true, state
	return out
}
