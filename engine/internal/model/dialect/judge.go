package dialect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"agent/reins/store/journal"
)

const (
	leadIn      = 300  // the most prose, in bytes, that counts as merely leading in to a call
	judgingCost = 4096 // the patterns below cost as much as reading this many bytes
)

var (
	// intends finds a model saying that it is about to act.
	intends = wording(`\b(i['’]ll|i will|i['’]m going to|i am going to|i need to|i must|we['’]ll|we need to|let me|let['’]s)\b`)
	// shows finds that the act is only to show something.
	shows = wording(`\b(show you|(show|explain|illustrate|demonstrate) (how|what|it|this|that|with|the (format|syntax))|give( you)? an example|(will|['’]ll|must) not)\b`)
	// introduces finds words that present an example or a quotation.
	introduces = wording(`\b(for (example|instance)\b|e\.g\.|such as\b|an? (\w+ )?(example|sample)\.?([\s:,]|$)|examples?( \w+)?\W*:|` +
		`looks? like( this| so| the following)?\W*$|like (this|so)\W*$|would\b|(you|one) (can|could|might)\b|` +
		`a (tool |function )?call\b|(format|syntax|template)( is| for\b.*)?\W*:|(do not|don['’]t|won['’]t|never) (run|call|execute))`)
	sentenceEnd = wording(`\w\w[.!?]\s+|\n`)
)

func wording(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// A setting is the prose around an attempt.
type setting struct {
	paragraph, sentence string // the last of each before it, in lower case
	alone               bool   // no prose comes before it
	long                bool   // more than a lead-in does
	followed            bool   // prose comes after it
	midSentence         bool   // that prose carries a sentence on
}

// isMeant judges the attempt just passed. If not, it is an example or a quotation, and stays in the prose.
func (s *scanner) isMeant(a *attempt) bool {
	if s.meant != nil {
		return true // it is dropped with all else that follows a call
	}
	s.reread += judgingCost
	around := s.setting()
	if around.isExample(a) || s.isData(a, around) {
		return false
	}
	switch {
	case a.fault != nil:
	case a.start < s.tainted:
		a.fault = errInside
	case s.sources.hold(a.written, !around.followed):
		a.fault = errCopied
		// With no words around it, markup would be the whole answer.
		return a.marked && !a.code && around.alone && !around.followed
	}
	return true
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
	around.followed = s.ahead(func() bool { s.space(); return !s.ended() && !s.sees("<tool_response>") })
	around.midSentence = around.followed && s.sentenceGoesOn()
	return around
}

func (around setting) isExample(a *attempt) bool {
	showing := shows().MatchString(around.sentence)
	acting := !showing && intends().MatchString(around.sentence)
	switch {
	case a.code && around.followed:
		return true
	case acting:
		return false
	case a.code && a.name == "" && !around.alone: // a marker on show
		return true
	case showing, around.midSentence && a.fault == nil && (!a.marked || !around.alone):
		return true
	case a.marked && !a.code:
		// Markers are strong evidence: only a sentence that leads straight into them outweighs it.
		return !strings.HasSuffix(around.sentence, ".") && introduces().MatchString(around.sentence)
	case introduces().MatchString(around.paragraph):
		return true
	case a.fault != nil && !a.code:
		return false
	}
	return around.long || around.followed && !around.alone
}

// isData reports whether unmarked JSON only happens to have a call's shape. If it names
// a tool that is not on offer, it is a call only when it is the whole reply.
func (s *scanner) isData(a *attempt, around setting) bool {
	known := s.tools.knows(a.name) || slices.ContainsFunc(a.calls, func(call journal.Call) bool { return s.tools.knows(call.Name) })
	return !a.marked && !known && (a.code || !around.alone || around.followed || len(s.tools.names) == 0)
}
