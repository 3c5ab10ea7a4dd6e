package dialect

// LM Studio: [TOOL_REQUEST]{"name":"read_file","arguments":{"path":"a.go"}}[END_TOOL_REQUEST]
var lmStudio = dialect{
	name:  "lm studio",
	opens: []string{"[TOOL_REQUEST]"},
	marks: []string{"[END_TOOL_REQUEST]"},
	read:  envelopesAfter("[TOOL_REQUEST]"),
}
