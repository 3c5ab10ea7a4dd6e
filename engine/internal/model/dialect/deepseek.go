package dialect

const (
	deepseekCalls     = "<｜tool▁calls▁begin｜>"
	deepseekCall      = "<｜tool▁call▁begin｜>"
	deepseekSeparator = "<｜tool▁sep｜>"
)

// DeepSeek 3.1: <｜tool▁call▁begin｜>read_file<｜tool▁sep｜>{"path":"a.go"}<｜tool▁call▁end｜>
var deepseek = dialect{
	name:  "deepseek",
	opens: []string{deepseekCalls, deepseekCall},
	named: true,
	inner: []string{deepseekSeparator},
	marks: []string{"<｜tool▁call▁end｜>", "<｜tool▁calls▁end｜>"},
	read:  readDeepSeek,
}

func readDeepSeek(c *cursor) error {
	c.pass(deepseekCalls)
	c.pass(deepseekCall)
	name := c.name()
	if !c.pass(deepseekSeparator) {
		return errOther
	}
	if name == "function" && c.peek() != '{' { // the older form, with fenced JSON
		name = c.name()
	}
	fenced := c.pass("```json", "```")
	err := c.jsonArguments(name)
	if fenced {
		c.pass("```")
	}
	return err
}
