package dialect_test

import (
	"strings"
	"testing"

	"agent/reins/engine/internal/model/dialect"
)

func TestAnswersAndExamplesAreLeftAsTheyAre(t *testing.T) {
	for _, text := range []string{
		"", "  Plain words.\n", "if a < b { x[0] = `y` }", "<s>old</s> new", "[search](http://x) and [1]",
		"search() returns a list.", "read_file is a tool.", "functions.go has it", "call: me",
		"A tool call looks like this:\n\n" + fenced + "\n\nThe name picks the tool.",
		fenced + "\nThat is how it is done.",
		"Send " + tagged + " to read it.",
		"Send " + envelope + " to read it.",
		"Send `" + envelope + "` to read it.",
		"It is `<tool_call>" + envelope + "</tool_call>`",
		"It is `" + tagged + "`",
		"> <tool_call>" + envelope + "</tool_call>",
		"> <tool_call>\n> " + envelope + "\n> </tool_call>",
		"> " + tagged,
		fence + "\n" + xml + "\n" + fence + "\nThat is Qwen's form.",
		fence + "\n<tool_call>{\"name\": ...}\n" + fence + "\nFill in the rest.",
		"The tag is:\n```\n<tool_call>\n```",
		"````md\n" + fenced + "\n" + tagged + "\n````",
		"```python\nsearch(pattern=\"x\")\n```",
		"Qwen puts calls between <tool_call> and </tool_call>, and thoughts in <think> tags.",
		"Use `<think>` and `</think>`.", "```\n<think>x</think>\n```\n",
		`{"name":"Ada","age":36}`, `{"name":"search","version":"1.0"}`, `{"name":"search"}`, `{"tool":"hammer","price":3}`,
		`[{"name":"Ada"},{"name":"Bo"}]`, `{"name":"search","args":["-v"]}`,
		`{"name":"read_file","description":"Reads.","parameters":{"type":"object"}}`,
		`{"sample":` + envelope + `,"note":"\"</think>"}`,
		"```json\n{\"name\":\"deploy\",\"parameters\":{}}\n```",
	} {
		expect(t, text, text, "")
	}
}

func TestRealCallsAmongProse(t *testing.T) {
	for _, lead := range []string{
		"Sure.", "Reading a.go:", "I'll read the example file:", "It looks like the test fails. Let me check:",
		"For example, TestCart fails. I need to see it.", "```go\nx := `\n```\nNow the other file.", "> a quote\n\nRight.",
		strings.Repeat("Much thought. ", 40) + "I will read it.",
	} {
		for _, call := range []string{tagged, xml, envelope} {
			expect(t, lead+"\n"+call, lead, readA)
		}
	}
	expect(t, "A stray ` here. "+tagged, "A stray ` here.", readA)
	expect(t, "Some fail, for example TestCart.\n"+tagged, "Some fail, for example TestCart.", readA)
	expect(t, "For example:\n"+fenced+"\nNow I'll list them.\n"+second, "For example:\n"+fenced+"\nNow I'll list them.", "list_files{}")
}

func TestWhatFollowsACallIsDropped(t *testing.T) {
	for _, call := range []string{tagged, xml, envelope} {
		expect(t, call+"\nThe file is empty.\n<tool_call>"+second+"</tool_call>\n"+xml, "", readA)
		expect(t, call+"\n<tool_response>"+second+"</tool_response>", "", readA)
	}
}

func TestAnUnknownToolIsLeftForTheGate(t *testing.T) {
	expect(t, `On it. <tool_call>{"name":"frobnicate","arguments":{"x":1}}</tool_call>`, "On it.", `frobnicate{"x":1}`)
	expect(t, `{"name":"frobnicate","parameters":{"x":1}}`, "", `frobnicate{"x":1}`)
}

func TestStrayMarkupIsRemoved(t *testing.T) {
	for _, text := range []string{
		"Done.</tool_call>", "Done.<|im_end|>", "<|im_start|>assistant\nDone.", "Done.</s>", "Done.<end_of_turn>\n",
		"Do<｜end▁of▁sentence｜>ne.", "<|channel|>final<|message|>Done.<|return|>", "Done.\n</parameter>\n</function>",
	} {
		expect(t, text, "Done.", "")
	}
}

func TestBrokenCallsAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"<tool_call>":                             "nothing follows <tool_call>",
		"<tool_call>\nread it\n</tool_call>":      `comes "read it`,
		"<parameter=path>a.go</parameter>":        "after <parameter=",
		tagged + "<tool_call>{\"name\":":          "stops before",
		envelope[:len(envelope)-1]:                "stops before",
		envelope[:len(envelope)-4]:                "string in its JSON is never closed",
		fence + "\n" + envelope[:25]:              "never closed",
		strings.Replace(tagged, "}}", "}", 1):     `not closed before "</tool_call>"`,
		strings.Replace(tagged, `"a.go"`, "@", 1): "invalid character '@'",
		strings.Repeat(tagged, 200):               "too many",

		`<tool_call>{"arguments":{}}</tool_call>`:                `no "name"`,
		"<function=read_file>\n<parameter=path>\na.g":            `"path" is not closed with </parameter>`,
		"<function=read_file>":                                   "stops before",
		"[TOOL_CALLS]read_file[ARGS]a.go":                        "arguments of read_file as a JSON object",
		`<|python_tag|>read_file.call("a.go")`:                   "its name and then its value",
		`[read_file(path=a.go)]`:                                 `found "a.go)]"`,
		`<|tool_call>call:read_file{path:<|"|>a.go}<tool_call|>`: "stops before",
	} {
		got := read("On it.\n" + text)
		if !strings.Contains(got.Garbled, want) || got.Calls != nil || got.Text != "On it." {
			t.Errorf("%.80q\n got %.300v\nwant %q", text, got, want)
		}
	}
}

func TestACallInsideABrokenOneIsNotRun(t *testing.T) {
	got := read("```json\n" + `{"name":"write_file","arguments":{"content":"` + "\n```\nwords\n" + xml)
	if got.Calls != nil || got.Garbled == "" {
		t.Errorf("got %+v", got)
	}
}

func TestNoPartOfACutReplyIsRun(t *testing.T) {
	for _, texts := range forms {
		for _, text := range texts {
			if got := dialect.Read(text, tools, nil, true); !strings.Contains(got.Garbled, "cut off") || got.Calls != nil {
				t.Errorf("%q: got %+v", text, got)
			}
			// Nor may a cut that goes unreported shorten an argument.
			if got := read(text[:strings.Index(text, "a.go")+3]); got.Calls != nil {
				t.Errorf("%q, cut in its path: got %+v", text, got)
			}
		}
	}
	if got := dialect.Read("Half a sent", tools, nil, true); got.Text != "Half a sent" || got.Garbled != "" {
		t.Errorf("cut prose: got %+v", got)
	}
}

func TestQuotedCallsAreNotRun(t *testing.T) {
	file := "Notes\r\n<tool_call>{ \"name\": \"read_file\",\r\n  \"arguments\": { \"path\": \"a.go\" } }</tool_call>\r\n" + xml
	for _, text := range []string{"The file says:\n" + tagged, "It holds:\n" + xml + "\nOdd.", fenced, envelope} {
		if got := read(text, "other", file); got.Text != text || got.Calls != nil || got.Garbled != "" {
			t.Errorf("%q: got %+v", text, got)
		}
	}
	if got := read(tagged, file); got.Text != "" || got.Calls != nil || !strings.Contains(got.Garbled, "copied") {
		t.Errorf("a bare echo: got %+v", got)
	}
	if got := read(strings.Replace(tagged, "a.go", "b.go", 1), file); len(got.Calls) != 1 {
		t.Errorf("another call: got %+v", got)
	}
}

func TestACallThatTheUserSpeltOutRunsOnceConfirmed(t *testing.T) {
	for _, c := range []struct {
		text           string
		queried, asked bool
		calls          string
	}{
		{tagged, false, true, ""},
		{"On it.\n" + tagged, false, true, ""},
		{"It is:\n" + fenced, false, false, ""},
		{tagged, true, false, readA},
		{"It is:\n" + tagged, true, true, ""},
		{second, false, false, "list_files{}"},
	} {
		got := dialect.Read(c.text, tools, nil, false, dialect.Request{Text: "Please run " + envelope, Queried: c.queried})
		if summary(got.Calls) != c.calls || strings.Contains(got.Garbled, "send only the call") != c.asked {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
	if got := dialect.Read(tagged, tools, []string{envelope}, false, dialect.Request{Text: "Read it.", Queried: true}); got.Calls != nil {
		t.Errorf("a file's call was confirmed: %+v", got)
	}
}

func TestReasoning(t *testing.T) {
	draft := `{"name":"write_file","arguments":{"content":"</think>"}}`
	for _, c := range []struct{ text, reasoning, prose, calls string }{
		{"<think>\nHm.\n</think>\n\nYes.", "Hm.", "Yes.", ""},
		{"[THINK]Hm.[/THINK]Yes.", "Hm.", "Yes.", ""},
		{"<|channel>thought\nHm.<channel|>Yes.", "Hm.", "Yes.", ""},
		{"<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes.", "Hm.", "Yes.", ""},
		{"<|channel|>analysis<|message|>Hm.<|channel|>final<|message|>Yes.", "Hm.", "Yes.", ""},
		{"Hm.\n</think>\nYes.", "Hm.", "Yes.", ""},
		{"<think>Hm.", "Hm.", "", ""},
		{"<think></think>Yes.</think>", "", "Yes.", ""},
		{"<think>One.</think>Yes.<think>Two.</think>", "One.\n\nTwo.", "Yes.", ""},
		{"<think>" + tagged + "</think>No.", tagged, "No.", ""},
		{"<think>" + tagged, tagged, "", ""},
		{tagged + "\nOr not.</think>No.", tagged + "\nOr not.", "No.", ""},
		{"Hm.</think>" + tagged, "Hm.", "", readA},
		{"<think>Is `</think>` it?</think>Yes.", "Is `</think>` it?", "Yes.", ""},
		{"<think>\n```\n</think>\n```\n</think>Yes.", "```\n</think>\n```", "Yes.", ""},
		{"<think>\n```go\nx\n</think>Yes.", "```go\nx", "Yes.", ""},
		{"<think>" + draft + "</think>Yes.", draft, "Yes.", ""},
	} {
		if got := read(c.text); got.Reasoning != c.reasoning || got.Text != c.prose || summary(got.Calls) != c.calls || got.Garbled != "" {
			t.Errorf("%q: got %+v", c.text, got)
		}
	}
}
