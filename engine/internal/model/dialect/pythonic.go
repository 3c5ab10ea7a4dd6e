package dialect

import "strings"

// Python's own syntax: [read_file(path="a.go")], which LFM2 puts between markers.
var pythonic = dialect{
	name:  "pythonic",
	opens: []string{"<|tool_call_start|>", "<tool_call>"},
	named: true,
	marks: []string{"<|tool_call_end|>"},
	read:  readPythonic,
}

func readPythonic(c *cursor) error {
	switch {
	case c.pass("<|tool_call_start|>", "<tool_call>"):
		if c.seesData() {
			return c.envelopes()
		}
	case !c.ahead(c.toolWithKeyword):
		return errOther
	}
	return c.pythonCalls()
}

func readBareList(c *cursor) error {
	if !c.ahead(func() bool { return c.pass("[") && c.toolWithKeyword() }) {
		return errOther
	}
	return c.pythonCalls()
}

// toolWithKeyword tells an unmarked call from other code: it has an offered tool's exact name,
// and begins with one of that tool's arguments, or has none.
func (c *cursor) toolWithKeyword() bool {
	if !c.sees(c.tools.names...) {
		return false
	}
	properties, offered := c.tools.schemas[c.word()]
	if !offered || !c.eat("(") {
		return false
	}
	if c.pass(")") {
		return true
	}
	_, taken := properties[c.word()]
	return taken && c.pass("=")
}

// pythonCalls reads one call, or a list of them.
func (c *cursor) pythonCalls() error {
	if !c.ahead(func() bool { c.pass("["); return c.word() != "" && c.peek() == '(' }) {
		return errOther
	}
	if c.eat("[") {
		return c.each("]", c.pythonCall)
	}
	return c.pythonCall()
}

func (c *cursor) pythonCall() error {
	name := strings.TrimSuffix(c.name(), ".call")
	if c.writing = name; !c.eat("(") {
		return c.expected("a tool's name and (")
	}
	arguments, err := c.members(")", 0)
	if err != nil {
		return err
	}
	return c.add(name, arguments)
}
