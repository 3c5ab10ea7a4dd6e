package dialect

// Granite 3: <|tool_call|>[{"name":"read_file","arguments":{"path":"a.go"}}]
var granite = dialect{
	name:  "granite",
	opens: []string{"<|tool_call|>"},
	read:  envelopesAfter("<|tool_call|>"),
}
