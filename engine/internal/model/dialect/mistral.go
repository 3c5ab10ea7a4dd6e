package dialect

// Mistral: [TOOL_CALLS]read_file[ARGS]{"path":"a.go"}, and formerly a list of envelopes after the marker.
var mistral = dialect{
	name:  "mistral",
	opens: []string{"[TOOL_CALLS]"},
	named: true,
	read:  readMistral,
}

func readMistral(c *cursor) error {
	opened := c.pass("[TOOL_CALLS]")
	name := c.name()
	if name == "" {
		return c.envelopes()
	}
	if c.eat("[CALL_ID]") {
		c.word()
	}
	// A server that hides special tokens leaves only the name and the JSON.
	if c.sees(`{"`) || c.pass("[ARGS]") || opened && c.peek() == '{' {
		return c.jsonArguments(name)
	}
	return errOther
}
