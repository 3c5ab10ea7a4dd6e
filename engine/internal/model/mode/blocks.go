package mode

import (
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
// and each argument that holds code is then asked for in a request of its own, as a fenced block.

// Block is an argument that a guided model writes as plain text.
type Block struct {
	tool, argument string
	question       string // %s is the call's name argument, or else its path
	language       string // of its fence in the history; "" goes by the path
	path           string
}

// blocks lists them in the order in which they are asked for.
var blocks = []Block{
	{tool: "write_file", argument: "content", question: "Write the text for %s in a code block."},
	{tool: "edit_file", argument: "old_string", question: "Copy the lines of %s that must change into a code block."},
	{tool: "edit_file", argument: "new_string", question: "Now write what replaces those lines of %s in a code block."},
	{tool: "edit_function", argument: "code", question: "Write the new %s in a code block, with no docstring."},
	{tool: "shell", argument: "command", question: "Write the command in a code block.", language: "bash"},
	{tool: "query", argument: "sql", question: "Write the SQL in a code block.", language: "sql"},
}

func isBlock(tool, argument string) bool {
	return slices.ContainsFunc(blocks, func(b Block) bool { return b.tool == tool && b.argument == argument })
}

// blocksOf returns a call's blocks, whether it has their arguments yet or not.
func blocksOf(call journal.Call) (all []Block) {
	var named struct{ Path, Name string }
	_ = json.Unmarshal([]byte(call.Arguments), &named) // the gate reports a call that lacks them
	subject := named.Path
	if call.Name == "edit_function" {
		subject = named.Name
	}
	for _, b := range blocks {
		if b.tool == call.Name {
			b.path, b.question = named.Path, strings.Replace(b.question, "%s", subject, 1)
			all = append(all, b)
		}
	}
	return all
}

// NextBlock returns the argument that a guided reply's call still lacks.
func NextBlock(reply journal.Reply) (Block, bool) {
	if len(reply.Calls) != 1 || reply.CutOff || !isOneObject(reply.Written) {
		return Block{}, false
	}
	given, _ := rawjson.ParseObject(reply.Calls[0].Arguments)
	for _, b := range blocksOf(reply.Calls[0]) {
		if given.Get(b.argument) == "" {
			return b, true
		}
	}
	return Block{}, false
}

func isOneObject(text string) bool { return rawjson.StartsObject(text) && json.Valid([]byte(text)) }

// Request extends the request that got the reply, so the server has only the question to read.
func (b Block) Request(first wire.Request, reply journal.Reply) wire.Request {
	added := append(writtenTurns(reply), wire.Turn{Role: wire.RoleUser, Text: b.question})
	first.Turns, first.Schema = slices.Concat(first.Turns, added), nil
	first.Size += wire.Estimate(added, nil)
	return first
}

// Ended reports whether a reply that is still being written has closed its block. What follows would only explain it.
func (b Block) Ended(soFar string) bool {
	if b.holdsFences() || !strings.HasSuffix(strings.TrimRight(soFar, " \r\n"), "```") || !strings.HasSuffix(soFar, "\n") {
		return false
	}
	_, end := firstFenced(soFar)
	return end > 0
}

// holdsFences reports whether the text is Markdown, whose own fences cannot be told from the one that closes it.
func (b Block) holdsFences() bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".rmd", ".qmd"}, strings.ToLower(path.Ext(b.path)))
}

// Fill adds the model's answer to the reply's call. If there is no whole block in it, the reply becomes a garbled one.
func (b Block) Fill(reply, raw journal.Reply) journal.Reply {
	text, written, found := b.read(raw)
	reply.Blocks = append(slices.Clip(reply.Blocks), journal.Block{Written: written, Usage: raw.Usage})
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
	text, end := firstFenced(raw.Text)
	switch {
	case b.holdsFences():
		text, found = outerFenced(written), finished && written != ""
	case end > 0:
		written, found = strings.TrimSpace(raw.Text[:end]), true
	default:
		text, found = strings.TrimSuffix(strings.TrimRight(text, " \r\n"), "```"), finished && end == unclosed
	}
	if text = strings.TrimSuffix(text, "\n"); b.argument == "content" && text != "" {
		text += "\n"
	}
	return text, written, found
}

// writtenTurns gives a call as the model wrote it, with the question before each block.
func writtenTurns(reply journal.Reply) []wire.Turn {
	turns := []wire.Turn{assistantTurn(reply, reply.Written)}
	asked := blocksOf(reply.Calls[0])
	head, _ := rawjson.ParseObject(reply.Written)
	given, _ := rawjson.ParseObject(head.Get("arguments"))
	asked = slices.DeleteFunc(asked, func(b Block) bool { return given.Get(b.argument) != "" })
	for i, block := range reply.Blocks[:min(len(reply.Blocks), len(asked))] {
		turns = append(turns, wire.Turn{Role: wire.RoleUser, Text: asked[i].question}, wire.Turn{Role: wire.RoleAssistant, Text: block.Written})
	}
	return turns
}

// tidyTurns gives a call as a guided model should have written it.
func tidyTurns(call journal.Call) []wire.Turn {
	head, _ := rawjson.ParseObject(call.Arguments)
	var turns []wire.Turn
	for _, b := range blocksOf(call) {
		var text string
		if json.Unmarshal([]byte(head.Get(b.argument)), &text) == nil {
			head = head.Without(b.argument)
			turns = append(turns, wire.Turn{Role: wire.RoleUser, Text: b.question}, wire.Turn{Role: wire.RoleAssistant, Text: fenced(text, b.fenceLanguage())})
		}
	}
	if turns != nil {
		call.Arguments = head.String()
	}
	return append([]wire.Turn{{Role: wire.RoleAssistant, Text: callJSON(call.Name, call.Arguments)}}, turns...)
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
