package dialect

// Llama 3: <|python_tag|>read_file.call(path="a.go"), or JSON after the same tag.
var llama = dialect{
	name:  "llama",
	opens: []string{"<|python_tag|>"},
	read: func(c *cursor) error {
		if c.pass("<|python_tag|>"); c.seesData() {
			return c.envelopes()
		}
		return c.pythonCalls()
	},
}
