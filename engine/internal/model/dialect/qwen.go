package dialect

// Qwen3-Coder: <tool_call><function=read_file><parameter=path>a.go</parameter></function></tool_call>
var qwen = dialect{
	name:  "qwen",
	opens: []string{"<tool_call>", "<function="},
	inner: []string{"<parameter="},
	marks: []string{"</function>", "</parameter>"},
	read:  readQwen,
}

var qwenTags = tags{
	opens:  "<parameter=",
	closes: "</parameter>",
	ends:   []string{"</function>", "</tool_call>"},
	next:   []string{"<tool_call>", "<function="},
	padded: true,
	key: func(c *cursor) (string, bool, bool) {
		key := inTag(c, c.word)
		return key, false, key != ""
	},
}

func readQwen(c *cursor) error {
	if c.pass("<tool_call>"); !c.eat("<function=") {
		return errOther
	}
	name := inTag(c, c.name)
	if name == "" {
		return c.expected("a tool's name and > after <function=")
	}
	if c.space(); c.peek() == '{' { // as Llama 3.1 writes it
		return c.jsonArguments(name)
	}
	return c.taggedArguments(name, &qwenTags)
}

// inTag reads a word, quoted or not, that ends a tag.
func inTag(c *cursor, read func() string) string {
	c.eat(`"`)
	if word := read(); c.eat(`">`, ">") {
		return word
	}
	return ""
}
