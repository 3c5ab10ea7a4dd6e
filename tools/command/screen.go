package command

import (
	"bytes"

	"agent/reins/tools/internal/clip"
)

const (
	escape = 0x1b
	bell   = 0x07

	longestFrame    = 64 << 10
	longestSequence = 4 << 10
)

// screen turns a program's output into what a terminal would leave on view: no escape sequences, and of a line that is
// redrawn, only its last state. Other text passes at once, so the start of a line that has passed stays.
type screen struct {
	line     []byte // the part of the present line that has not passed
	sequence []byte // an escape sequence that has not ended
	passed   bool   // some of the present line has
	redrawn  bool   // the present line has been, so it is held until it ends
	returned bool   // the cursor is at its start, so the next character replaces it
	dropped  bool   // some line has lost text
}

// OnScreen returns what a terminal would leave on view of a program's whole output.
func OnScreen(output string) string {
	var s screen
	shown := s.next([]byte(output))
	return string(shown) + string(s.rest())
}

// next returns what can be passed on after another piece of output.
func (s *screen) next(data []byte) (out []byte) {
	if len(data) == 0 {
		return nil
	}
	if !s.redrawn && s.sequence == nil && bytes.IndexByte(data, '\r') < 0 && bytes.IndexByte(data, escape) < 0 {
		s.passed = data[len(data)-1] != '\n'
		return data
	}
	for _, c := range data {
		switch {
		case s.sequence != nil && c != '\n':
			s.extendSequence(c)
		case c == escape:
			s.sequence = []byte{c}
		case c == '\r':
			s.returned, s.redrawn = true, true
		case c == '\n':
			out = append(append(out, s.line...), c)
			*s = screen{line: s.line[:0], dropped: s.dropped}
		default:
			if s.returned && s.passed {
				out, s.line, s.passed = append(append(out, s.line...), '\n'), s.line[:0], false
			}
			if s.returned {
				s.dropped, s.line, s.returned = s.dropped || len(s.line) > 0, s.line[:0], false
			}
			s.line = append(s.line, c)
		}
	}
	if !s.redrawn || len(s.line) > longestFrame {
		s.passed = s.passed || len(s.line) > 0
		out, s.line = append(out, s.line...), s.line[:0]
	}
	return out
}

func (s *screen) extendSequence(c byte) {
	s.sequence = append(s.sequence, c)
	var hasEnded bool
	switch kind, isSecond := s.sequence[1], len(s.sequence) == 2; kind {
	case '[':
		hasEnded = !isSecond && c >= '@'
	case ']', 'P', '_', '^', 'X': // these hold a text
		hasEnded = c == bell || bytes.HasSuffix(s.sequence, []byte{escape, '\\'})
	default:
		hasEnded = c >= '0'
	}
	if !hasEnded && len(s.sequence) < longestSequence {
		return
	}
	switch string(s.sequence[1:]) {
	case "[G", "[0G", "[1G": // to the first column
		s.returned, s.redrawn = true, true
	}
	s.sequence = nil
}

// held is the present state of a line that is being redrawn, in whole characters.
func (s *screen) held() string { return clip.Valid(string(s.line)) }

// rest returns what is held, once the output has ended.
func (s *screen) rest() (out []byte) {
	out, s.line = s.line, nil
	return out
}
