package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// An attempt is a run of calls with no prose between them, meant or not.
type attempt struct {
	start   int
	calls   []journal.Call
	written []string // the calls as the model wrote them, without the markers around them
	name    string
	fault   error
	marked  bool // it has a dialect's markers
	flat    bool // its arguments lie beside its name, as in any record
	code    bool // it is in a fence or in inline code

	toolFence bool // the fence's language marks a call, as tool_code does
}

// attempt passes the calls that begin here. It returns nil, and stays, if there are none.
func (s *scanner) attempt() *attempt {
	first := s.at == 0 || s.text[s.at-1] == '\n' || s.text[s.at-1] == '>' && s.prose.Len() == 0
	if !s.seesByte("<[{`~") && (!first || !isWord(s.peek())) {
		return nil
	}
	a := attempt{start: s.at}
	if !s.series(&a, func() bool { return s.inCode(&a) || s.call(&a, true) }) {
		return nil
	}
	if len(a.calls) > maxCalls {
		a.fault = errTooMany
	}
	return &a
}

// series passes one thing and any more like it, with the markers that lie between and after them.
func (s *scanner) series(a *attempt, one func() bool) bool {
	if !one() {
		return false
	}
	for more := true; more && a.fault == nil && len(a.calls) <= maxCalls; {
		more = s.try(func() bool {
			s.while(" \t\r\n,;")
			return one() || s.filler(a)
		})
	}
	return true
}

func (s *scanner) filler(a *attempt) bool {
	if !s.seesByte("<[") || slices.ContainsFunc(thoughts, func(t thought) bool { return s.sees(t.opens...) }) {
		return false
	}
	// What follows is an invented result, even if it has the shape of a call.
	if s.sees("<tool_response>") {
		return false
	}
	if slices.ContainsFunc(dialects, func(d dialect) bool { return s.eat(d.marks...) }) {
		a.marked = true
		return true
	}
	return s.mark() || s.token()
}

// inCode passes a fence, or inline code, that holds calls and nothing else.
func (s *scanner) inCode(a *attempt) bool {
	if !s.seesByte("`~") {
		return false
	}
	with := *a
	with.code = true
	if !s.try(func() bool { return s.codeCalls(&with) }) {
		s.writing = ""
		return false
	}
	*a = with
	return true
}

func (s *scanner) codeCalls(a *attempt) bool {
	run, language := s.while(string(s.peek())), ""
	fenced := len(run) >= 3
	if fenced {
		language = s.word()
		s.space()
	} else if run[0] == '~' || s.peek() != '{' {
		return false
	}
	body := s.at
	// In any other language, name(…) is ordinary code.
	named := strings.HasPrefix(language, "tool")
	a.toolFence = named
	s.eat(harmonyStart)
	if !s.series(a, func() bool { return s.call(a, named) }) {
		return false
	}
	if a.fault == nil {
		s.space()
		return s.eat(run) || s.ended()
	}
	if reached := s.at; !s.cutOff {
		s.rewind(body)
		if fenced {
			run = "\n" + run
		}
		if s.seek(run) {
			s.at += len(run)
		}
		s.tainted = max(s.tainted, reached)
	}
	return true
}

// call passes one call, or one list of them, in any dialect.
func (s *scanner) call(a *attempt, named bool) bool {
	start := s.at
	named = named && s.sees(s.tools.names...)
	for i := range dialects {
		d := &dialects[i]
		opener := s.match(d.opens...)
		if (opener != "" || named && d.named) && s.readWith(a, d.name, len(opener), d.read) {
			a.marked = a.marked || opener != ""
			return true
		}
	}
	if s.seesByte("{[") && (s.bareJSON(a) || s.readWith(a, pythonic.name, 0, readBareList)) {
		return true
	}
	if s.peek() == '<' && (s.wrapped(a) || s.readWith(a, "invoke", 0, readInvoke)) {
		return true
	}
	return s.try(func() bool { return s.unreadable(a, start) })
}

func (s *scanner) bareJSON(a *attempt) bool {
	if s.readWith(a, "bare JSON", 0, readBareJSON) {
		return true
	}
	flat := s.readWith(a, "flat JSON", 0, readFlat)
	a.flat = a.flat || flat
	return flat
}

func (s *scanner) readWith(a *attempt, name string, opener int, read func(*cursor) error) bool {
	start, writing := s.at, s.writing
	s.found = nil
	err := read(&s.cursor)
	if errors.Is(err, errOther) {
		s.rewind(start)
		s.writing = writing
		return false
	}
	for _, call := range s.found {
		call.Repairs = "read from text (" + name + ")" + call.Repairs
		a.calls = append(a.calls, call)
	}
	a.written = append(a.written, s.text[min(start+opener, s.at):s.at])
	a.name, a.fault = s.writing, err
	return true
}

// unreadable passes a marker that promises a call which no dialect can find.
func (s *scanner) unreadable(a *attempt, start int) bool {
	if !s.seesByte("<[") || !s.eat(s.callMarker()...) || s.mentioned(start) {
		return false
	}
	marker := s.text[start:s.at]
	a.marked = true
	s.space()
	switch {
	case !s.ended():
		a.fault = fmt.Errorf("after %s comes %s, where the tool's name and its arguments should be", marker, s.excerpt())
	case len(a.calls) == 0: // after a call, it is the closing marker misspelt
		a.fault = fmt.Errorf("nothing follows %s, where the tool's name and its arguments should be", marker)
	}
	return true
}

// excerpt quotes what comes next, for a fault.
func (c *cursor) excerpt() string {
	const length = 30
	rest := c.rest()
	return fmt.Sprintf("%q", strings.ToValidUTF8(rest[:min(len(rest), length)], ""))
}

// expected is the fault of finding something else in a call.
func (c *cursor) expected(what string) error {
	if c.ended() {
		return errUnclosed
	}
	return fmt.Errorf("expected %s, but found %s", what, c.excerpt())
}
