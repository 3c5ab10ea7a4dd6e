package dialect

import (
	"slices"
	"strings"

	"agent/reins/store/journal"
)

const (
	leadIn      = 300  // the most prose, in bytes, that counts as merely leading in to a call
	judgingCost = 4096 // the patterns of wording cost as much as reading this many bytes
)

// A verdict says what an attempt is.
type verdict int

const (
	example  verdict = iota // it stays in the prose
	doubtful                // it is not run, and the model is asked which it meant
	intended
)

// A setting is the prose around an attempt.
type setting struct {
	paragraph, sentence string // the last of each before it, in lower case
	showing, acting     bool   // what that sentence says the model is about to do
	alone               bool   // no prose comes before it
	long                bool   // more than a lead-in does
	followed            bool   // prose comes after it
	midSentence         bool   // that prose carries a sentence on
}

// bare reports whether the attempt is the whole reply.
func (around setting) bare() bool { return around.alone && !around.followed }

// isMeant judges the attempt just passed. If not, it is an example or a quotation, and stays in the prose.
func (s *scanner) isMeant(a *attempt) bool {
	if s.meant != nil {
		return true // it is dropped with all else that follows a call
	}
	s.reread += judgingCost
	around := s.setting()
	verdict := s.judge(a, around)
	switch {
	case verdict == example:
		return false
	case a.fault != nil:
	case a.start < s.tainted:
		a.fault = errInside
	case s.sources.hold(a.written, !around.followed):
		a.fault = errCopied
		// With no words around it, markup would be the whole answer.
		return a.marked && !a.code && around.bare()
	}
	if verdict == doubtful {
		a.fault = errDoubtful
	}
	return true
}

func (s *scanner) judge(a *attempt, around setting) verdict {
	known := s.tools.knows(a.name) || slices.ContainsFunc(a.calls, func(call journal.Call) bool { return s.tools.knows(call.Name) })
	// Unmarked JSON that names no tool on offer is data, unless it is the whole reply.
	if !a.marked && !known && (a.code || !around.bare() || len(s.tools.names) == 0) {
		return example
	}
	verdict := around.weigh(a)
	switch {
	case verdict == example || around.bare():
		return verdict
	case verdict == doubtful && !known, around.followed && s.takesItBack(verdict):
		return example
	case !s.sources.wantWords():
		return verdict
	case around.acting && known:
		return doubtful
	}
	return example
}

// takesItBack reports whether the line after an attempt makes an example of it.
func (s *scanner) takesItBack(so verdict) bool {
	return s.ahead(func() bool {
		s.space()
		start := s.at
		for s.at-start < leadIn && !s.ended() && s.peek() != '\n' {
			s.at++
		}
		line := strings.ToLower(s.text[start:s.at])
		return disowns().MatchString(line) || so == doubtful && explains().MatchString(line)
	})
}

func (s *scanner) setting() setting {
	prose := s.prose.String()
	lead := strings.ToLower(strings.TrimSpace(prose[max(0, len(prose)-leadIn):]))
	around := setting{paragraph: lead, alone: prose == "", long: len(prose) > leadIn}
	if at := strings.LastIndex(lead, "\n\n"); at >= 0 {
		around.paragraph = lead[at+2:]
	}
	sentences := sentenceEnd().Split(around.paragraph, -1)
	around.sentence = sentences[len(sentences)-1]
	around.showing = shows().MatchString(around.sentence)
	around.acting = !around.showing && intends().MatchString(around.sentence)
	around.followed = s.ahead(func() bool { s.space(); return !s.ended() && !s.sees("<tool_response>") })
	around.midSentence = around.followed && s.sentenceGoesOn()
	return around
}

// weigh judges an attempt by the words that lead in to it, and by where it stands.
func (around setting) weigh(a *attempt) verdict {
	displayed := a.code && around.followed
	switch {
	case around.acting && !displayed:
		return intended
	case around.showing, disowns().MatchString(around.sentence), a.code && a.name == "" && !around.alone: // the last is a marker on show
		return example
	case around.midSentence && (a.code || a.fault == nil && (!a.marked || !around.alone)):
		return example
	case a.marked && !a.code:
		return around.weighMarked()
	case introduces().MatchString(around.paragraph):
		return example
	case around.acting && hastens().MatchString(around.sentence), a.fault != nil && !a.code:
		return intended
	case displayed, around.long, !around.alone && (around.followed || a.flat), hedges().MatchString(around.paragraph):
		return doubtful
	}
	return intended
}

// weighMarked takes markers as strong evidence: only words that lead straight into them outweigh it.
func (around setting) weighMarked() verdict {
	switch {
	case strings.HasSuffix(around.sentence, "."):
	case introduces().MatchString(around.sentence):
		return example
	case hedges().MatchString(around.sentence), introduces().MatchString(around.paragraph):
		return doubtful
	}
	return intended
}
