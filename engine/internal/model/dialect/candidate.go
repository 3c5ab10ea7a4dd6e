package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// A candidate is a run of calls with no prose between them. It has yet to be judged: it may be only an example.
type candidate struct {
	start   int
	calls   []journal.Call
	written []string // the calls as the model wrote them, without the markers around them
	name    string
	fault   error
	marked  bool // it has a dialect's markers
	flat    bool // its arguments lie beside its name, so it could be any JSON record
	code    bool // it is in a fence or in inline code

	toolFence bool // the fence's language marks a call, as tool_code does
}

// nextCandidate passes the calls that begin here. It returns nil, and does not move, if there are none.
func (s *scanner) nextCandidate() *candidate {
	lineStart := s.at == 0 || s.text[s.at-1] == '\n' || s.text[s.at-1] == '>' && s.prose.Len() == 0
	if !s.seesByte("<[{`~") && (!lineStart || !isWord(s.peek())) {
		return nil
	}
	c := candidate{start: s.at}
	if !s.series(&c, func() bool { return s.inCode(&c) || s.call(&c, true) }) {
		return nil
	}
	if len(c.calls) > maxCalls {
		c.fault = errTooMany
	}
	return &c
}

// series passes one thing and any more like it, with the markers that lie between and after them.
func (s *scanner) series(c *candidate, one func() bool) bool {
	if !one() {
		return false
	}
	for more := true; more && c.fault == nil && len(c.calls) <= maxCalls; {
		more = s.try(func() bool {
			s.while(" \t\r\n,;")
			return one() || s.filler(c)
		})
	}
	return true
}

// filler passes a marker between or after calls.
func (s *scanner) filler(c *candidate) bool {
	if !s.seesByte("<[") || slices.ContainsFunc(reasoningTags, func(t reasoningTag) bool { return s.sees(t.opens...) }) {
		return false
	}
	// What follows is an invented result, even if it has the shape of a call.
	if s.sees("<tool_response>") {
		return false
	}
	if passDialectFiller(s.cursor) {
		c.marked = true
		return true
	}
	return passFiller(s.cursor) || passSpecialToken(s.cursor)
}

// inCode passes a fence, or inline code, that holds calls and nothing else.
func (s *scanner) inCode(c *candidate) bool {
	if !s.seesByte("`~") {
		return false
	}
	with := *c
	with.code = true
	if !s.try(func() bool { return s.codeCalls(&with) }) {
		s.writing = ""
		return false
	}
	*c = with
	return true
}

func (s *scanner) codeCalls(c *candidate) bool {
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
	c.toolFence = named
	s.eat(harmonyStart)
	if !s.series(c, func() bool { return s.call(c, named) }) {
		return false
	}
	if c.fault == nil {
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
		s.brokenUntil = max(s.brokenUntil, reached)
	}
	return true
}

// call passes one call, or one list of them, in any dialect. If named, it may begin with its tool's name.
func (s *scanner) call(c *candidate, named bool) bool {
	start := s.at
	named = named && s.sees(s.tools.names...)
	for i := range dialects {
		d := &dialects[i]
		opener := s.match(d.opens...)
		if (opener != "" || named && d.named) && s.readWith(c, d.name, len(opener), d.read) {
			c.marked = c.marked || opener != ""
			return true
		}
	}
	if s.seesByte("{[") && (s.bareJSON(c) || s.readWith(c, "pythonic", 0, readBareList)) {
		return true
	}
	if s.peek() == '<' && (s.wrapped(c) || s.readWith(c, "invoke", 0, readInvoke)) {
		return true
	}
	return s.try(func() bool { return s.unreadable(c, start) })
}

func (s *scanner) bareJSON(c *candidate) bool {
	if s.readWith(c, "bare JSON", 0, readBareJSON) {
		return true
	}
	flat := s.readWith(c, "flat JSON", 0, readFlat)
	c.flat = c.flat || flat
	return flat
}

// wrapped passes <tools>{"name":"read_file","arguments":{"path":"a.go"}}</tools> and its like.
func (s *scanner) wrapped(c *candidate) bool {
	opener := s.match("<tools>", "<tool>", "<function_call>", "<function_calls>")
	return opener != "" && s.try(func() bool {
		if s.pass(opener); !s.bareJSON(c) {
			return false
		}
		for c.fault == nil && len(c.calls) <= maxCalls && s.try(func() bool { s.space(); return s.bareJSON(c) }) {
			continue
		}
		passCloser(s.cursor, "</"+opener[1:])
		return true
	})
}

// readWith runs a dialect's read function, whose opening marker has the given length. After errOther it returns false, and does not move.
func (s *scanner) readWith(c *candidate, name string, opener int, read func(*reader) error) bool {
	start, writing := s.at, s.writing
	s.found = nil
	err := read(&s.reader)
	if errors.Is(err, errOther) {
		s.rewind(start)
		s.writing = writing
		return false
	}
	for _, call := range s.found {
		call.Repairs = "read from text (" + name + ")" + call.Repairs
		c.calls = append(c.calls, call)
	}
	c.written = append(c.written, s.text[min(start+opener, s.at):s.at])
	c.name, c.fault = s.writing, err
	return true
}

// unreadable passes a marker that promises a call which no dialect can find.
func (s *scanner) unreadable(c *candidate, start int) bool {
	if !s.seesByte("<[") || !passCallMarker(s.cursor) || isMentioned(s.cursor, start) {
		return false
	}
	marker := s.text[start:s.at]
	c.marked = true
	s.space()
	switch {
	case !s.ended():
		c.fault = fmt.Errorf("after %s comes %s, where the tool's name and its arguments should be", marker, s.excerpt())
	case len(c.calls) == 0: // after a call, it is the closing marker misspelt
		c.fault = fmt.Errorf("nothing follows %s, where the tool's name and its arguments should be", marker)
	}
	return true
}
