package dialect

const (
	gemmaCall    = "<|tool_call>"
	gemmaCallEnd = "<tool_call|>"
	gemmaQuote   = `<|"|>`
)

// Gemma 4: <|tool_call>call:read_file{path:<|"|>a.go<|"|>}<tool_call|>
var gemma = dialect{
	name:  "gemma",
	opens: []string{gemmaCall, "call:"},
	marks: []string{gemmaCallEnd, gemmaQuote, "<|tool_response>"},
	read:  readGemma,
}

func readGemma(c *cursor) error {
	c.pass(gemmaCall)
	c.eat("call:")
	name := c.name()
	if name == "" || !c.eat("{") {
		return errOther
	}
	arguments, err := c.members("}", 0)
	if err != nil {
		return err
	}
	// Without this, a string might have ended early at a quote of its own.
	if c.space(); !c.ended() && !c.sees(gemmaCallEnd, gemmaCall) {
		return c.expected(gemmaCallEnd)
	}
	return c.add(name, arguments)
}

// gemmaString reads to the closing quote. Nothing is escaped, so the string may hold quotes too.
func (c *cursor) gemmaString() (string, error) {
	start, depth := c.at, 0
	for c.seek(gemmaQuote) {
		end := c.at
		c.at += len(gemmaQuote)
		closes := c.ahead(func() bool { c.space(); return c.seesByte(",:}]") })
		switch {
		case closes && depth == 0:
			return quote(c.text[start:end]), nil
		case closes:
			depth--
		case c.text[end-1] == ':':
			depth++
		}
	}
	return "", errUnclosed
}
