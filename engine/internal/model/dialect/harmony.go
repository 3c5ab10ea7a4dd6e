package dialect

const harmonyStart = "<|start|>assistant"

// gpt-oss: <|channel|>commentary to=functions.read_file<|message|>{"path":"a.go"}<|call|>
var harmony = dialect{
	name:  "harmony",
	opens: []string{"<|channel|>commentary to=", "<|channel|>analysis to=", harmonyStart + " to="},
	marks: []string{"<|call|>", harmonyStart, "<|channel|>final", "<|channel|>commentary", "<|constrain|>json"},
	read:  readHarmony,
}

func readHarmony(c *cursor) error {
	c.seek("=")
	c.at++
	name := c.name()
	// The channel and the content's type may come in any order.
	for c.pass("<|channel|>", "<|constrain|>", "commentary", "analysis", "json", "code") {
		continue
	}
	c.eat("<|message|>")
	return c.jsonArguments(name)
}
