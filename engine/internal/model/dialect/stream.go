package dialect

import "agent/reins/store/journal"

// Stream says what to show of one reply while it arrives.
type Stream struct {
	scanner *scanner
	retryAt int // the length at which what is held back is next looked at
}

// NewStream starts on a reply.
func NewStream(tools []journal.Tool) *Stream {
	s := newScanner(tools)
	s.growing = true
	return &Stream{scanner: s}
}

// Show takes the whole text so far, which may only grow. It holds back markup, and whatever may yet
// become it. Calling names the tool of a call that is being written.
func (s *Stream) Show(soFar string) (text, reasoning, calling string) {
	const short = 256
	if len(soFar) >= s.retryAt {
		s.scanner.scan(soFar)
		// What is held is read again from its start, so the longer it is the less often.
		if held := len(soFar) - s.scanner.at; held > short {
			s.retryAt = len(soFar) + held/8
		}
	}
	return s.scanner.prose.String(), s.scanner.reasoning.String(), s.scanner.calling()
}
