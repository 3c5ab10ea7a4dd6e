package dialect

// GLM: <tool_call>read_file<arg_key>path</arg_key><arg_value>a.go</arg_value></tool_call>
var glm = dialect{
	name:  "glm",
	opens: []string{"<tool_call>"},
	named: true,
	inner: []string{"<arg_key>", "<arg_value>"},
	marks: []string{"</arg_key>", "</arg_value>"},
	read:  readGLM,
}

var glmTags = tags{
	opens:  "<arg_key>",
	closes: "</arg_value>",
	ends:   []string{"</tool_call>"},
	next:   []string{"<tool_call>"},
	padded: true,
	key: func(c *cursor) (string, bool, bool) {
		key := c.word()
		return key, false, key != "" && c.pass("</arg_key>") && c.eat("<arg_value>")
	},
}

func readGLM(c *cursor) error {
	opened := c.pass("<tool_call>")
	name := c.name()
	c.space()
	switch {
	case name == "":
	case c.sees("<arg_key>", "</tool_call>"):
		return c.taggedArguments(name, &glmTags)
	case opened && c.peek() == '{':
		return c.jsonArguments(name)
	}
	return errOther
}
