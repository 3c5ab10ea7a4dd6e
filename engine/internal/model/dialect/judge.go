package dialect

import (
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// judgingCost is charged for each attempt, in bytes read, so that a reply cannot hold countless ones.
const judgingCost = 4096

// A verdict says what an attempt is.
type verdict int

const (
	example  verdict = iota // it stays in the prose
	doubtful                // it is not run, and the model is asked which it meant
	intended
)

// A position is where an attempt stands in the prose. What the prose says is never read.
type position struct {
	preceded    bool // prose comes before it
	inline      bool // some of that is on its own line
	followed    bool // prose comes after it
	midSentence bool // that prose carries a sentence on
}

// whole reports whether the attempt is the whole reply.
func (p position) whole() bool { return !p.preceded && !p.followed }

func (s *scanner) position() position {
	followed := s.ahead(func() bool { s.space(); return !s.ended() && !s.sees("<tool_response>") })
	before := strings.TrimRight(s.prose.String(), " \t")
	return position{preceded: before != "", inline: before != "" && !strings.HasSuffix(before, "\n"), followed: followed, midSentence: followed && s.sentenceGoesOn()}
}

// isMeant judges the attempt just passed. If not, it is an example or a quotation, and stays in the prose.
func (s *scanner) isMeant(a *attempt) bool {
	if s.meant != nil {
		return true // it is dropped with all else that follows a call
	}
	s.reread += judgingCost
	at := s.position()
	verdict := s.judge(a, at)
	switch {
	case verdict == example:
		return false
	case a.fault != nil:
		return true
	case a.start < s.tainted:
		a.fault = errInside
		return true
	}
	switch from := s.sources.origin(a.written); {
	case from == shown:
		a.fault = errCopied
		return a.marked && !a.code && at.whole() // with no words around it, markup would be the whole answer
	case from != own && (at.followed || at.preceded && a.code):
		return false
	case from == requested, from == confirmed && !at.whole(), verdict == doubtful:
		a.fault = errDoubtful
	}
	return true
}

func (s *scanner) judge(a *attempt, at position) verdict {
	known := s.tools.knows(a.name) || slices.ContainsFunc(a.calls, func(call journal.Call) bool { return s.tools.knows(call.Name) })
	// Unmarked JSON that names no tool on offer is data, unless it is the whole reply.
	if !a.marked && !known && (a.code || !at.whole() || len(s.tools.names) == 0) {
		return example
	}
	verdict := at.judge(a)
	if verdict == doubtful && !known {
		return example
	}
	return verdict
}

func (p position) judge(a *attempt) verdict {
	switch {
	case p.whole():
		return intended
	case a.code && (p.followed || a.name == ""): // code that the reply goes on from, or a marker on show
		return example
	case p.midSentence && a.fault == nil && (!a.marked || p.inline):
		return example
	case a.fault != nil: // the model is told what is wrong with it
		return intended
	case a.code && !a.toolFence, p.preceded && (p.followed || a.flat): // calls and examples both stand so
		return doubtful
	}
	return intended
}
