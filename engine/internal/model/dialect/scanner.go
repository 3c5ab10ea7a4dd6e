package dialect

import (
	"strings"

	"agent/reins/store/journal"
)

// A scanner sorts a text into prose, reasoning and calls, a step at a time. In a growing text,
// a step that met the end is taken back, and taken again when there is more.
type scanner struct {
	reader
	scanState
	growing bool
	cutOff  bool
	sources *sources

	prose, reasoning textBuffer
	altered          bool       // the prose is not the whole text
	meant            *candidate // the calls that end the prose
}

// scanState is what a step may change before it is known to be final. It is restored if the step is taken back.
type scanState struct {
	markdown
	inReasoning  *reasoningTag // the reasoning that is open
	sawReasoning bool
	brokenUntil  int // a broken example reached this far, so a call before here may be a part of it
}

// A step says what the text just passed was.
type step int

const (
	words           step = iota // prose or reasoning, whichever is open
	markup                      // nothing to show
	reasoningEnds               // markup that separates one piece of reasoning from the next
	allWasReasoning             // a closing tag whose opening one was in the prompt
	calls
)

func newScanner(tools []journal.Tool) *scanner {
	return &scanner{reader: reader{cursor: new(cursor), tools: newToolset(tools)}}
}

func (s *scanner) scan(text string) {
	s.text = text
	for s.at < len(text) && !s.exhausted() {
		start, before, reread := s.at, s.scanState, s.reread
		s.short, s.writing = false, ""
		step, candidate := s.next()
		if s.growing && s.short {
			s.at, s.scanState, s.reread = start, before, reread
			return
		}
		s.writing = ""
		s.keep(step, start, candidate)
	}
}

// next passes one step, and says what it was.
func (s *scanner) next() (step, *candidate) {
	if s.inReasoning != nil {
		return s.nextInReasoning(), nil
	}
	if s.isVerbatim() || s.span == 0 && s.sees("<<", "< ", "[[") { // no marker begins with these
		s.follow(s.cursor)
		return words, nil
	}
	if s.span > 0 {
		s.followSpan(s.cursor)
		return words, nil
	}
	if step, ok := s.reasoningMarker(); ok {
		return step, nil
	}
	if candidate := s.nextCandidate(); candidate != nil {
		if s.isMeant(candidate) {
			return calls, candidate
		}
		return words, nil
	}
	if step, ok := passStray(s.cursor); ok {
		return step, nil
	}
	s.follow(s.cursor)
	return words, nil
}

// keep records the text of a final step as prose, reasoning or calls.
func (s *scanner) keep(step step, start int, candidate *candidate) {
	s.altered = s.altered || step != words
	switch {
	case step == words && s.inReasoning != nil:
		s.reasoning.add(s.text[start:s.at])
	case step == words && s.meant == nil:
		s.prose.add(s.text[start:s.at])
	case step == calls && s.meant == nil:
		s.meant = candidate
	case step == reasoningEnds:
		s.reasoning.newParagraph = true
	case step == allWasReasoning:
		s.prose, s.meant = textBuffer{}, nil
		s.reasoning.add(s.text[:start])
		s.reasoning.newParagraph = true
	}
}

func (s *scanner) calling() string {
	if s.meant != nil {
		return s.meant.name
	}
	return s.writing
}

// A reasoningTag is one model family's way of marking its reasoning.
type reasoningTag struct {
	opens       []string
	closes      string
	closerAlone bool // the template may write the opening marker, so the reply has only the closing one
}

var reasoningTags = []reasoningTag{
	{opens: []string{"<think>"}, closes: "</think>", closerAlone: true},
	{opens: []string{"[THINK]"}, closes: "[/THINK]", closerAlone: true},
	{opens: []string{"<|channel>thought", "<|channel>"}, closes: "<channel|>", closerAlone: true},
	{opens: []string{"<|channel|>analysis<|message|>"}, closes: "<|end|>"},
}

// reasoningMarker passes a marker of reasoning that stands in prose.
func (s *scanner) reasoningMarker() (step, bool) {
	if !s.seesByte("<[") {
		return words, false
	}
	for i, tag := range reasoningTags {
		start := s.at
		opens := s.eat(tag.opens...)
		if !opens && (!tag.closerAlone || !s.eat(tag.closes)) {
			continue
		}
		if isMentioned(s.cursor, start) {
			return words, true
		}
		first := !s.sawReasoning
		s.sawReasoning = true
		if opens {
			s.inReasoning = &reasoningTags[i]
		} else if first {
			return allWasReasoning, true
		}
		return markup, true
	}
	return words, false
}

// nextInReasoning takes a step inside reasoning, where no call counts.
func (s *scanner) nextInReasoning() step {
	switch {
	case s.span > 0:
		s.followSpan(s.cursor)
	case s.endsReasoning():
		s.inReasoning, s.markdown = nil, markdown{}
		return reasoningEnds
	case !s.isVerbatim() && (s.eat(s.inReasoning.opens...) || passSpecialToken(s.cursor)):
		return markup
	default:
		s.follow(s.cursor)
		s.quote = false
	}
	return words
}

func (s *scanner) endsReasoning() bool {
	if !s.seesByte("<[") {
		return false
	}
	if s.sees("<|channel|>final", "<|channel|>commentary") && s.inReasoning.closes == "<|end|>" {
		return true
	}
	return s.try(func() bool {
		// Drafts often leave a fence open: a marker in one is a mention only if another follows.
		inCode := s.fence != "" || s.inString
		return s.eat(s.inReasoning.closes) && (!inCode || !s.ahead(func() bool { return s.seek(s.inReasoning.closes) }))
	})
}

// textBuffer is text that grows, and never begins with white space.
type textBuffer struct {
	strings.Builder
	newParagraph bool // what is added next begins a paragraph
}

func (b *textBuffer) add(text string) {
	if b.Len() == 0 || b.newParagraph {
		if text = strings.TrimLeft(text, " \t\r\n"); text == "" {
			return
		}
		if b.Len() > 0 {
			b.WriteString("\n\n")
		}
	}
	b.newParagraph = false
	b.WriteString(text)
}
