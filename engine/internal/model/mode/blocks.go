package mode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// A small model writes worse code inside a JSON string. So a guided call names only its tool and short arguments,
// and the argument that holds code is then asked for in a request of its own, as a fenced block.

// maxRepeated is the longest request that is said again with the question for a block, in bytes.
const maxRepeated = 400

// Block is an argument that a guided model writes as plain text.
type Block struct {
	tool, argument string
	question       string // %s is the call's name argument, or else its path
	language       string // of its fence in the history; "" goes by the path
	path, name     string
	alone          bool // the question is asked without the conversation
}

// blocks lists them. edit_file has none: asked for its lines apart, a small model copies the whole file and alters it at random.
var blocks = []Block{
	{tool: "write_file", argument: "content", question: "Write the text for %s in a code block."},
	{tool: "edit_function", argument: "code", question: "Write the new %s in a code block, with no docstring."},
	{tool: "shell", argument: "command", question: "Write the command in a code block.", language: "bash"},
	{tool: "query", argument: "sql", question: "Write the SQL in a code block.", language: "sql"},
}

func isBlock(tool, argument string) bool {
	return slices.ContainsFunc(blocks, func(b Block) bool { return b.tool == tool && b.argument == argument })
}

// blockOf returns a call's block, whether the call has that argument yet or not.
func blockOf(call journal.Call) (Block, bool) {
	i := slices.IndexFunc(blocks, func(b Block) bool { return b.tool == call.Name })
	if i < 0 {
		return Block{}, false
	}
	var named struct{ Path, Name string }
	_ = json.Unmarshal([]byte(call.Arguments), &named) // the gate reports a call that lacks them
	b := blocks[i]
	b.path, b.name, b.question = named.Path, named.Name, strings.Replace(b.question, "%s", cmp.Or(named.Name, named.Path), 1)
	return b, true
}

// MissingBlock returns the argument that a guided reply's call still lacks.
func MissingBlock(reply journal.Reply, q Question) (Block, bool) {
	if len(reply.Calls) != 1 || reply.CutOff || !isOneObject(reply.Written) {
		return Block{}, false
	}
	b, hasOne := blockOf(reply.Calls[0])
	given, _ := rawjson.ParseObject(reply.Calls[0].Arguments)
	if b.tool == "edit_function" {
		b = b.forFix(q)
	}
	if job := presentJob(q.Conversation); job != "" && (b.alone || len(job) <= maxRepeated) {
		b.question = "For this request: " + job + "\n\n" + b.question
	}
	return b, hasOne && given.Get(b.argument) == ""
}

// forFix rewords the question for a function. Asked plainly to mend one, a small model mostly copies it out, fault and all.
func (b Block) forFix(q Question) Block {
	if q.Diagnoses && !strayedLast(q.Conversation) { // some replies to the longer question have no block
		b.question = fmt.Sprintf("Say in one sentence what is wrong in %s. Then write the new %[1]s in a code block, with no docstring.", b.name)
	}
	if q.WithoutBody == nil {
		return b
	}
	if rest := q.WithoutBody(b.path, b.name); rest != "" {
		b.alone, b.question = true, fmt.Sprintf("%s, without the body of %s:\n\n%s\n\nWrite the whole %[2]s in a code block, with no docstring.",
			b.path, b.name, fenced(rest, b.fenceLanguage()))
	}
	return b
}

// presentJob is the user's last message, or the step of it that the model has been set. A few turns on, it has lost sight of that.
func presentJob(conversation []journal.Event) string {
	for _, event := range slices.Backward(conversation) {
		if message, isMessage := event.Body.(journal.Message); isMessage {
			return message.Text
		} else if hint, _ := event.Body.(journal.Hint); hint.Part > 0 {
			return hint.Text
		}
	}
	return ""
}

func isOneObject(text string) bool { return rawjson.StartsObject(text) && json.Valid([]byte(text)) }

// Request extends the request that got the reply, so the server has only the question to read.
func (b Block) Request(first wire.Request, q Question, reply journal.Reply) wire.Request {
	if b.alone {
		q.Conversation = []journal.Event{{Body: journal.Message{Text: b.question}}}
		first.Turns, first.Schema = history(q, guidedTurns), nil
		first.Size = wire.Estimate(first.Turns, nil)
		return first
	}
	added := []wire.Turn{assistantTurn(reply, reply.Written), {Role: wire.RoleUser, Text: b.question}}
	first.Turns, first.Schema = slices.Concat(first.Turns, added), nil
	first.Size += wire.Estimate(added, nil)
	return first
}

// Ended reports whether a reply that is still being written has closed its block. What follows would only explain it.
func (b Block) Ended(soFar string) bool {
	if b.isProse() || !strings.HasSuffix(strings.TrimRight(soFar, " \r\n"), "```") || !strings.HasSuffix(soFar, "\n") {
		return false
	}
	_, end := firstFenced(soFar, b.goesOn)
	return end > 0
}

// isProse reports whether the text may have fences of its own, which only the rest of the reply tells from the closing one.
func (b Block) isProse() bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".rmd", ".qmd", ".txt", ".rst"}, strings.ToLower(path.Ext(b.path)))
}

// goesOn reports whether a bare fence, between some content and the rest of the reply, is part of the content.
func (b Block) goesOn(content, rest string) bool {
	switch extension := path.Ext(b.path); {
	case b.isProse():
		return opensPair(content, rest)
	case extension == ".py":
		return inPythonString(content, rest)
	case extension == ".sh", b.tool == "shell":
		return inHereDocument(content, rest)
	}
	return false
}

// Fill adds the model's answer to the reply's call. If there is no whole block in it, the reply becomes a garbled one.
func (b Block) Fill(reply, raw journal.Reply) journal.Reply {
	text, written, found := b.read(raw)
	reply.Block = journal.Block{Question: b.question, Alone: b.alone, Written: written, Usage: raw.Usage}
	reply.Usage.Completion += raw.Usage.Completion
	reply.Usage.Writing += raw.Usage.Writing
	switch {
	case found:
		given, _ := rawjson.ParseObject(reply.Calls[0].Arguments)
		reply.Calls = slices.Clone(reply.Calls)
		reply.Calls[0].Arguments = append(given, rawjson.Member{Name: b.argument, Value: rawjson.Quote(text)}).String()
	case raw.Babbled:
		reply.Calls, reply.Babbled = nil, true
	case raw.CutOff:
		reply.Calls, reply.Garbled = nil, fmt.Sprintf("its %s was cut off by the output limit; do the work in several small calls", b.argument)
	default:
		reply.Calls, reply.Garbled = nil, fmt.Sprintf("its %s was not written in a code block", b.argument)
	}
	return reply
}

// read returns the block's text, and the part of the reply that holds it.
func (b Block) read(raw journal.Reply) (text, written string, found bool) {
	written = strings.TrimSpace(raw.Text)
	finished := !raw.CutOff && !raw.Babbled && raw.Garbled == ""
	text, end := firstFenced(raw.Text, b.goesOn)
	switch inCall, isCall := b.inCall(written); {
	case isCall:
		text, written, found = inCall, fenced(inCall, b.fenceLanguage()), true
	case b.isProse() && strings.HasPrefix(written, "#"): // a document that came with no fence around it
		text, found = written, finished
	case b.isProse() && !finished:
	case end > 0:
		written, found = strings.TrimSpace(raw.Text[:end]), true
	default:
		if text, found = strings.TrimRight(text, " \r\n"), finished && end == unclosed; strings.Count(text, "```")%2 == 1 {
			text = strings.TrimSuffix(text, "```") // it closed on the content's last line
		}
	}
	if text = strings.TrimSuffix(text, "\n"); b.argument == "content" && text != "" {
		text += "\n"
	}
	return text, written, found
}

// inCall returns the block's text from a reply that makes the call again, for the same file and function, with the text in it.
func (b Block) inCall(reply string) (text string, found bool) {
	var call struct {
		Name      string
		Arguments map[string]json.RawMessage
	}
	if json.Unmarshal([]byte(reply), &call) != nil || call.Name == "" || json.Unmarshal(call.Arguments[b.argument], &text) != nil {
		return "", false
	}
	isSame := func(argument, want string) bool {
		var got string
		return want == "" || json.Unmarshal(call.Arguments[argument], &got) == nil && got == want
	}
	return text, text != "" && isSame("path", b.path) && isSame("name", b.name)
}

// writtenTurns gives a call as the model wrote it, with the question for its block.
func writtenTurns(reply journal.Reply) []wire.Turn {
	turns := []wire.Turn{assistantTurn(reply, reply.Written)}
	if block := reply.Block; block.Question != "" {
		turns = append(turns, wire.Turn{Role: wire.RoleUser, Text: block.Question}, wire.Turn{Role: wire.RoleAssistant, Text: block.Written})
	}
	return turns
}

// tidyTurns gives a call as a guided model should have written it.
func tidyTurns(call journal.Call) []wire.Turn {
	given, _ := rawjson.ParseObject(call.Arguments)
	var text string
	b, hasOne := blockOf(call)
	if !hasOne || json.Unmarshal([]byte(given.Get(b.argument)), &text) != nil {
		return []wire.Turn{{Role: wire.RoleAssistant, Text: callJSON(call.Name, call.Arguments)}}
	}
	return []wire.Turn{
		{Role: wire.RoleAssistant, Text: callJSON(call.Name, given.Without(b.argument).String())},
		{Role: wire.RoleUser, Text: b.question},
		{Role: wire.RoleAssistant, Text: fenced(text, b.fenceLanguage())},
	}
}

func (b Block) fenceLanguage() string {
	if path.Ext(b.path) == ".py" {
		return "python"
	}
	return b.language
}

// blocksOptional returns the tools with no block required, so that a call without its blocks is read as a call.
func blocksOptional(tools []journal.Tool) []journal.Tool {
	tools = slices.Clone(tools)
	for i, tool := range tools {
		tools[i].Schema = withOptional(tool.Schema, func(argument string) bool { return isBlock(tool.Name, argument) })
	}
	return tools
}
