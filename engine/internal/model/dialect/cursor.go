package dialect

import (
	"fmt"
	"strings"
)

// A cursor is a position in a text that may still be growing. A method that "passes" something moves over it.
type cursor struct {
	text   string
	at     int
	short  bool // a test has met the text's end, so more text may change its result
	reread int  // bytes that were passed and then rewound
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

// seesByte reports whether the next byte is in a set.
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

// sees reports whether one of the markers comes next.
func (c *cursor) sees(markers ...string) bool { return c.match(markers...) != "" }

// eat passes one of the markers, if it comes next.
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

// rewind is the only way back, so that reread counts all repeated work.
func (c *cursor) rewind(to int) {
	c.reread += c.at - to
	c.at = to
}

// exhausted reports whether the text has cost far more work than its length explains.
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

// excerpt quotes what comes next, for an error.
func (c *cursor) excerpt() string {
	const length = 30
	rest := c.rest()
	return fmt.Sprintf("%q", strings.ToValidUTF8(rest[:min(len(rest), length)], ""))
}

// expected is the error of finding something else in a call.
func (c *cursor) expected(what string) error {
	if c.ended() {
		return errUnclosed
	}
	return fmt.Errorf("expected %s, but found %s", what, c.excerpt())
}

func isWord(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_' || b == '-' || b == '.'
}
