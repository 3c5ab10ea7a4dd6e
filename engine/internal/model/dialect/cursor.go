package dialect

import (
	"strings"

	"agent/reins/store/journal"
)

// A cursor is a place in a text that may still be growing.
type cursor struct {
	text   string
	at     int
	short  bool // something was decided by the text's end, so more text may change it
	reread int  // bytes that were passed and then given back
	tools  *toolbox

	found   []journal.Call // what the dialect now reading has found
	writing string         // the name in the latest call, known before the call is whole
}

func (c *cursor) rest() string { return c.text[c.at:] }

func (c *cursor) ended() bool {
	if c.at < len(c.text) {
		return false
	}
	c.short = true
	return true
}

// peek returns the next byte, or 0 at the end.
func (c *cursor) peek() byte {
	if c.ended() {
		return 0
	}
	return c.text[c.at]
}

func (c *cursor) seesByte(set string) bool { return strings.IndexByte(set, c.peek()) >= 0 }

// match returns the first of the markers that comes next, or "".
func (c *cursor) match(markers ...string) string {
	rest := c.rest()
	for _, marker := range markers {
		switch {
		case len(rest) < len(marker):
			c.short = c.short || strings.HasPrefix(marker, rest)
		case rest[0] == marker[0] && rest[:len(marker)] == marker:
			return marker
		}
	}
	return ""
}

func (c *cursor) sees(markers ...string) bool { return c.match(markers...) != "" }

func (c *cursor) eat(markers ...string) bool {
	marker := c.match(markers...)
	c.at += len(marker)
	return marker != ""
}

// pass is eat, with any white space on either side.
func (c *cursor) pass(markers ...string) bool {
	c.space()
	defer c.space()
	return c.eat(markers...)
}

// while passes the bytes that are in a set, and returns them.
func (c *cursor) while(set string) string {
	start := c.at
	for c.seesByte(set) {
		c.at++
	}
	return c.text[start:c.at]
}

func (c *cursor) space() { c.while(" \t\r\n") }

// word passes a name of a tool or an argument.
func (c *cursor) word() string {
	const longest = 128
	start := c.at
	for c.at-start < longest && isWord(c.peek()) {
		c.at++
	}
	return c.text[start:c.at]
}

// seek stops before the next marker, or at the end if there is none.
func (c *cursor) seek(marker string) bool { return c.advance(strings.Index(c.rest(), marker)) }

// seekByte stops before the next byte that is in the set, or at the end if there is none.
func (c *cursor) seekByte(set string) bool { return c.advance(strings.IndexAny(c.rest(), set)) }

func (c *cursor) advance(by int) bool {
	if by < 0 {
		c.at, c.short = len(c.text), true
		return false
	}
	c.at += by
	return true
}

// rewind is the only way back, so that exhausted can hold all work to a multiple of the text's length.
func (c *cursor) rewind(to int) {
	c.reread += c.at - to
	c.at = to
}

func (c *cursor) exhausted() bool { return c.reread > 16*len(c.text)+4<<20 }

// ahead runs a test and goes back to where it began.
func (c *cursor) ahead(test func() bool) bool {
	defer c.rewind(c.at)
	return test()
}

// try runs a test, and goes back only if it fails.
func (c *cursor) try(test func() bool) bool {
	start := c.at
	if test() {
		return true
	}
	c.rewind(start)
	return false
}

// name passes the name of the tool that is being called.
func (c *cursor) name() string {
	name := strings.TrimPrefix(c.word(), "functions.")
	if name != "" && !c.ended() {
		c.writing = name
	}
	return name
}

func (c *cursor) add(name, arguments string) error {
	switch {
	case name == "":
		return errNoName
	case len(c.found) == maxCalls:
		return errTooMany
	}
	c.found = append(c.found, journal.Call{Name: name, Arguments: arguments})
	return nil
}

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }

func isWord(b byte) bool {
	return isLower(b) || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_' || b == '-' || b == '.'
}
