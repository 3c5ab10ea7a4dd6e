package dialect

// Hermes, Qwen and SmolLM: <tool_call>{"name":"read_file","arguments":{"path":"a.go"}}</tool_call>
var hermes = dialect{
	name:  "hermes",
	opens: []string{"<tool_call>"},
	marks: []string{"</tool_call>", "<tool_calls>", "</tool_calls>"},
	read:  envelopesAfter("<tool_call>"),
}
