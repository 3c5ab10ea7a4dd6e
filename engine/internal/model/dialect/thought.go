package dialect

// A thought is one family's way of marking its reasoning.
type thought struct {
	opens  []string
	closes string
	lone   bool // the template may write the opening marker, so the reply has only the closing one
}

var thoughts = []thought{
	{opens: []string{"<think>"}, closes: "</think>", lone: true},
	{opens: []string{"[THINK]"}, closes: "[/THINK]", lone: true},
	{opens: []string{"<|channel>thought", "<|channel>"}, closes: "<channel|>", lone: true},
	{opens: []string{"<|channel|>analysis<|message|>"}, closes: "<|end|>"},
}

// thoughtMarker passes a marker of reasoning that stands in prose.
func (s *scanner) thoughtMarker() (step, bool) {
	if !s.seesByte("<[") {
		return words, false
	}
	for i, thought := range thoughts {
		start := s.at
		opens := s.eat(thought.opens...)
		if !opens && (!thought.lone || !s.eat(thought.closes)) {
			continue
		}
		if s.mentioned(start) {
			return words, true
		}
		first := !s.reasoned
		s.reasoned = true
		if opens {
			s.thought = &thoughts[i]
		} else if first {
			return allWasThought, true
		}
		return markup, true
	}
	return words, false
}

// think takes a step inside reasoning, where no call counts.
func (s *scanner) think() step {
	switch {
	case s.span > 0:
		s.followSpan(&s.cursor)
	case s.endsThought():
		s.thought, s.markdown = nil, markdown{}
		return thoughtEnds
	case !s.sheltered() && (s.eat(s.thought.opens...) || s.token()):
		return markup
	default:
		s.follow(&s.cursor)
		s.quote = false
	}
	return words
}

func (s *scanner) endsThought() bool {
	if !s.seesByte("<[") {
		return false
	}
	if s.sees("<|channel|>final", "<|channel|>commentary") && s.thought.closes == "<|end|>" {
		return true
	}
	return s.try(func() bool {
		// Drafts often leave a fence open: a marker in one is a mention only if another follows.
		inCode := s.fence != "" || s.inString
		return s.eat(s.thought.closes) && (!inCode || !s.ahead(func() bool { return s.seek(s.thought.closes) }))
	})
}
