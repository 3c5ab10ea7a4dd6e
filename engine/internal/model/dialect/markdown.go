package dialect

import "strings"

// markdown knows whether a place lies in code, a block quote or JSON data, where markers are only text.
type markdown struct {
	fence    string // the run that opened the code fence
	span     int    // the number of backticks that may have opened inline code
	quote    bool
	depth    int // of the brackets in JSON data
	inString bool
}

// notable are the bytes that may begin or end a marker, code or JSON. All others are plain prose.
const notable = "\n`~<>[]{}\"\\"

func (m *markdown) isVerbatim() bool { return m.fence != "" || m.quote || m.depth > 0 }

// follow passes some prose, and notes where code, a quote or JSON data begins or ends.
func (m *markdown) follow(c *cursor) {
	switch next := c.peek(); {
	case m.quote:
		// A line that ends within a call carries the quote on.
		m.quote = next != '\n' || strings.IndexByte(">]{}", c.text[c.at-1]) >= 0
	case m.depth > 0:
		m.followData(c)
		return
	case next == '`' || next == '~':
		m.followRun(c)
		return
	case m.fence != "":
	case next == '>':
		m.quote = startsLine(c)
	case seesData(c):
		m.depth = 1
	}
	passWords(c)
}

func (m *markdown) followRun(c *cursor) {
	first := startsLine(c)
	run := c.while(string(c.peek()))
	switch {
	case m.fence != "":
		if first && strings.HasPrefix(run, m.fence) && c.ahead(func() bool { return endsLine(c) || c.sees("<|", "</") }) {
			m.fence = ""
		}
	case len(run) >= 3 && c.ahead(func() bool { return opensFence(c, first) }):
		m.fence = run
	case run[0] == '`':
		m.span = len(run)
	}
}

// opensFence also accepts a fence that follows words on its line, if it names a language.
func opensFence(c *cursor, first bool) bool {
	if !first {
		return c.word() != "" && endsLine(c)
	}
	c.seekByte("`\n")
	return c.peek() != '`'
}

// followSpan looks for the end of inline code only when a marker may depend on it, so that
// a stray backtick holds nothing back.
func (m *markdown) followSpan(c *cursor) {
	switch c.peek() {
	case '\n':
		m.span = 0
	case '`':
		if len(c.while("`")) == m.span {
			m.span = 0
		}
	case '<', '[', '{':
		stops := "`\n"
		if c.text[c.at-1] == '`' {
			stops = "`" // a call of several lines
		}
		c.try(func() bool { return closeSpan(c, m.span, stops) })
		m.span = 0
	default:
		passWords(c)
	}
}

func closeSpan(c *cursor, length int, stops string) bool {
	for c.seekByte(stops) && c.peek() == '`' {
		if len(c.while("`")) == length {
			return true
		}
	}
	return false
}

func (m *markdown) followData(c *cursor) {
	switch next := c.peek(); {
	case next == '\n':
		m.inString = false
		if c.sees("\n\n", "\n\r\n") {
			m.depth = 0
		}
	case next == '"':
		m.inString = !m.inString
	case m.inString:
		if c.sees(`\"`, `\\`) {
			c.at++
		}
	case next == '{' || next == '[':
		m.depth++
	case next == '}' || next == ']':
		m.depth--
	case next == '<' || next == '`':
		m.depth = 0
		return
	}
	passWords(c)
}

func seesData(c *cursor) bool {
	return c.seesByte("{[") && c.ahead(func() bool { c.at++; c.space(); return c.seesByte(`"{`) })
}

// passWords passes one byte, and then those that cannot matter. It stops at the start of a line.
func passWords(c *cursor) {
	c.at++
	if c.text[c.at-1] == '\n' {
		return
	}
	for c.at < len(c.text) && strings.IndexByte(notable, c.text[c.at]) < 0 {
		c.at++
	}
}

// startsLine allows for an indent.
func startsLine(c *cursor) bool {
	before := strings.TrimRight(c.text[:c.at], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

func endsLine(c *cursor) bool {
	c.while(" \t\r")
	return c.ended() || c.peek() == '\n'
}
