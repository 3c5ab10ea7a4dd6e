package dialect

import (
	"strings"

	"agent/reins/store/journal"
)

// A scanner sorts a text into prose, reasoning and calls, a step at a time. In a growing text,
// a step that met the end is taken back, and taken again when there is more.
type scanner struct {
	cursor
	place
	growing bool
	cutOff  bool
	sources *sources

	prose, reasoning paragraphs
	altered          bool     // the prose is not the whole text
	meant            *attempt // the calls that end the prose
}

// place is all that a step may change before it is known to stand.
type place struct {
	markdown
	thought  *thought // the reasoning that is open
	reasoned bool
	tainted  int // a broken example reached this far, so a call before here may be a part of it
}

// A step says what the text just passed was.
type step int

const (
	words         step = iota // prose or reasoning, whichever is open
	markup                    // nothing to show
	thoughtEnds               // markup that parts one piece of reasoning from the next
	allWasThought             // a closing tag whose opening one was in the prompt
	calls
)

func newScanner(tools []journal.Tool) *scanner {
	return &scanner{cursor: cursor{tools: newToolbox(tools)}}
}

func (s *scanner) scan(text string) {
	s.text = text
	for s.at < len(text) && !s.exhausted() {
		start, before, reread := s.at, s.place, s.reread
		s.short, s.writing = false, ""
		step, attempt := s.next()
		if s.growing && s.short {
			s.at, s.place, s.reread = start, before, reread
			return
		}
		s.writing = ""
		s.keep(step, start, attempt)
	}
}

func (s *scanner) next() (step, *attempt) {
	if s.thought != nil {
		return s.think(), nil
	}
	if s.sheltered() || s.span == 0 && s.sees("<<", "< ", "[[") { // no marker begins so
		s.follow(&s.cursor)
		return words, nil
	}
	if s.span > 0 {
		s.followSpan(&s.cursor)
		return words, nil
	}
	if step, ok := s.thoughtMarker(); ok {
		return step, nil
	}
	if attempt := s.attempt(); attempt != nil {
		if s.isMeant(attempt) {
			return calls, attempt
		}
		return words, nil
	}
	if step, ok := s.stray(); ok {
		return step, nil
	}
	s.follow(&s.cursor)
	return words, nil
}

func (s *scanner) keep(step step, start int, attempt *attempt) {
	s.altered = s.altered || step != words
	switch {
	case step == words && s.thought != nil:
		s.reasoning.add(s.text[start:s.at])
	case step == words && s.meant == nil:
		s.prose.add(s.text[start:s.at])
	case step == calls && s.meant == nil:
		s.meant = attempt
	case step == thoughtEnds:
		s.reasoning.parted = true
	case step == allWasThought:
		s.prose, s.meant = paragraphs{}, nil
		s.reasoning.add(s.text[:start])
		s.reasoning.parted = true
	}
}

func (s *scanner) calling() string {
	if s.meant != nil {
		return s.meant.name
	}
	return s.writing
}

// paragraphs is text that grows, and never begins with white space.
type paragraphs struct {
	strings.Builder
	parted bool // what is added next begins a paragraph
}

func (p *paragraphs) add(text string) {
	if p.Len() == 0 || p.parted {
		if text = strings.TrimLeft(text, " \t\r\n"); text == "" {
			return
		}
		if p.Len() > 0 {
			p.WriteString("\n\n")
		}
	}
	p.parted = false
	p.WriteString(text)
}
