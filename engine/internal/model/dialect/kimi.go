package dialect

const (
	kimiCalls     = "<|tool_calls_section_begin|>"
	kimiCall      = "<|tool_call_begin|>"
	kimiArguments = "<|tool_call_argument_begin|>"
)

// Kimi K2: <|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>{"path":"a.go"}<|tool_call_end|>
var kimi = dialect{
	name:  "kimi",
	opens: []string{kimiCalls, kimiCall, "functions."},
	inner: []string{kimiArguments},
	marks: []string{"<|tool_call_end|>", "<|tool_calls_section_end|>"},
	read:  readKimi,
}

func readKimi(c *cursor) error {
	c.pass(kimiCalls)
	c.pass(kimiCall)
	name := c.name()
	if c.eat(":") {
		c.word() // the call's number
	}
	if !c.pass(kimiArguments) {
		return errOther
	}
	return c.jsonArguments(name)
}
