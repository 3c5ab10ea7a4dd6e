package dialect

import (
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// judgingCost is added to reread for each candidate, which bounds how many a reply can hold.
const judgingCost = 4096

// A verdict says what a candidate is.
type verdict int

const (
	example  verdict = iota // it stays in the prose
	doubtful                // it is not run, and the model is asked which it meant
	intended
)

// A position is where a candidate stands in the prose. What the prose says is never read.
type position struct {
	preceded    bool // prose comes before it
	inline      bool // some of that is on its own line
	followed    bool // prose comes after it
	midSentence bool // that prose carries a sentence on
}

// whole reports whether the candidate is the whole reply.
func (p position) whole() bool { return !p.preceded && !p.followed }

func (s *scanner) position() position {
	followed := s.ahead(func() bool { s.space(); return !s.ended() && !s.sees("<tool_response>") })
	before := strings.TrimRight(s.prose.String(), " \t")
	return position{preceded: before != "", inline: before != "" && !strings.HasSuffix(before, "\n"), followed: followed, midSentence: followed && sentenceGoesOn(s.cursor)}
}

// isMeant judges the candidate just passed. If it is not meant, it is an example or a quotation, and stays in the prose.
func (s *scanner) isMeant(c *candidate) bool {
	if s.meant != nil {
		return true // it is dropped with all else that follows a call
	}
	s.reread += judgingCost
	at := s.position()
	verdict := s.judge(c, at)
	switch {
	case verdict == example:
		return false
	case c.fault != nil:
		return true
	case c.start < s.brokenUntil:
		c.fault = errInside
		return true
	}
	switch from := s.sources.origin(c.written); {
	case from == shown:
		c.fault = errCopied
		return c.marked && !c.code && at.whole() // with no words around it, markup would be the whole answer
	case from != own && (at.followed || at.preceded && c.code):
		return false
	case from == requested, from == confirmed && !at.whole(), verdict == doubtful:
		c.fault = errDoubtful
	}
	return true
}

func (s *scanner) judge(c *candidate, at position) verdict {
	known := s.tools.knows(c.name) || slices.ContainsFunc(c.calls, func(call journal.Call) bool { return s.tools.knows(call.Name) })
	// Unmarked JSON that names no tool on offer is data, unless it is the whole reply.
	if !c.marked && !known && (c.code || !at.whole() || len(s.tools.names) == 0) {
		return example
	}
	verdict := at.judge(c)
	if verdict == doubtful && !known {
		return example
	}
	return verdict
}

func (p position) judge(c *candidate) verdict {
	switch {
	case p.whole():
		return intended
	case c.code && (p.followed || c.name == ""): // code that the reply goes on from, or a marker that is only shown
		return example
	case p.midSentence && c.fault == nil && (!c.marked || p.inline):
		return example
	case c.fault != nil: // the model is told what is wrong with it
		return intended
	case c.code && !c.toolFence, p.preceded && (p.followed || c.flat): // a call and an example can both stand here
		return doubtful
	}
	return intended
}
