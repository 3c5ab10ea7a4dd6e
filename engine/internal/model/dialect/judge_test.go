package dialect_test

import (
	"encoding/json"
	"strings"
	"testing"

	"agent/reins/engine/internal/model/dialect"
	"agent/reins/store/journal"
)

func TestExamplesAreKnownByTheirWords(t *testing.T) {
	for _, text := range []string{
		"Here is an example of a call.\n\n" + tagged + "\n\nThat would read a file.",
		tagged + "\nThat would read a file; I have not run it.",
		fenced + "\nThis is only an example.",
		"Let me write an example:\n" + tagged,
		"Here is how you'd call it:\n" + tagged,
		"In Hermes format the model writes:\n" + tagged + "\nThe harness then runs it.",
		"例如：\n" + tagged,
		"Here is the JSON you asked for:\n" + fenced,
		"<tools><tool>saw</tool></tools>",
		`<tools>{"name":"read_file","description":"Reads.","parameters":{}}</tools>`,
	} {
		expect(t, text, text, "")
	}
}

func TestCallsAreKnownByTheirWords(t *testing.T) {
	for _, lead := range []string{
		"I would like to read it first:", "Making a tool call:", "You can see that it is there, so reading it now:",
		"I'll create the example file:", "I'll create an example file:", strings.Repeat("It matters. ", 40) + "Reading it now:",
	} {
		expect(t, lead+"\n"+tagged, lead, readA)
		expect(t, lead+"\n"+fenced, lead, readA)
	}
	expect(t, "I'll read it now.\n"+fenced+"\nThis will show the file.", "I'll read it now.", readA)
}

func TestADoubtfulCallIsAskedAbout(t *testing.T) {
	for _, text := range []string{
		"Sure.\n" + envelope + "\nDone.",
		fenced + "\nWaiting.",
		"This would help:\n" + tagged,
		"Example:\n1. First\n" + tagged,
		"The record:\n" + `{"name":"read_file","path":"a.go"}`,
		strings.Repeat("The name picks the tool. ", 20) + "\n" + fenced,
	} {
		got := read(text)
		if got.Calls != nil || !strings.Contains(got.Garbled, "send only the call") || strings.Contains(got.Text, "a.go") {
			t.Errorf("%q: got %+v", text, got)
		}
		if fault := flashed(text, got.Text, 1); fault != "" {
			t.Error(fault)
		}
	}
}

func TestTheLatestRequestMayWantOnlyWords(t *testing.T) {
	const question = "What does a Hermes tool call look like?"
	for _, c := range []struct {
		text     string
		requests []string
		calls    string
		garbled  bool
	}{
		{"Sure.\n" + tagged, []string{question}, "", false},
		{"Example:\n1. First\n" + tagged, []string{"Explain. Do not run anything."}, "", false},
		{"I'll read it.\n" + tagged, []string{question}, "", true},
		{tagged, []string{question}, readA, false},
		{"Sure.\n" + tagged, []string{question, "Fix it, but don't run the tests."}, readA, false},
	} {
		got := dialect.Read(c.text, tools, nil, false, c.requests...)
		if summary(got.Calls) != c.calls || (got.Garbled != "") != c.garbled {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAQuotationMayBeReorderedOrEscaped(t *testing.T) {
	text := "It holds:\n" + `<tool_call>{"name":"write_file","arguments":{"path":"a","content":"<\"b\">\n"}}</tool_call>`
	reordered := `{"arguments": {"content": "<\"b\">\n", "path": "a"}, "name": "write_file"}`
	escaped, _ := json.Marshal(map[string]string{"log": text, "more": "{"})
	for _, source := range []string{reordered, string(escaped), asJSON(reordered)} {
		if got := read(text, source); got.Text != text || got.Calls != nil {
			t.Errorf("from %s: got %+v", source, got)
		}
	}
	for _, source := range []string{
		`Call write_file with {"path":"a","content":"<\"b\">\n"}`,
		`{"name":"write_file","arguments":{"content":"a","path":"<\"b\">\n"}}`,
	} {
		if got := read(text, source); len(got.Calls) != 1 {
			t.Errorf("after %s: got %+v", source, got)
		}
	}
}

func TestFlatJSON(t *testing.T) {
	offered := []journal.Tool{
		{Name: "shell", Schema: []byte(`{"properties":{"command":{"type":"string"},"timeout":{"type":"integer"}},"required":["command"]}`)},
		{Name: "answer", Schema: []byte(`{"properties":{"text":{"type":"string"}},"required":["text"]}`)},
	}
	for text, want := range map[string]string{
		`{"name":"shell","command":"ls"}`:                   `shell{"command":"ls"}`,
		`{"command": "ls", "timeout": 5, "name": "shell"}`:  `shell{"command":"ls","timeout":5}`,
		`{"name":"answer","text":"Yes."}`:                   `answer{"text":"Yes."}`,
		`{"name":"answer","arguments":"Yes."}`:              `answer{"text":"Yes."}`,
		`{"name":"shell","timeout":5}`:                      "",
		`{"name":"shell","command":"ls","text":"Lists."}`:   "",
		`{"name":"shell","command":"ls","version":"1.0.0"}`: "",
		`{"name":"build","command":"ls"}`:                   "",
		`{"command":"ls"}`:                                  "",
	} {
		got := dialect.Read(text, offered, nil, false)
		if summary(got.Calls) != want || got.Garbled != "" || (got.Text == text) != (want == "") {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestStrayTagsDoNotMergeTwoCalls(t *testing.T) {
	write := func(content string) string {
		return "<tool_call>\n<function=write_file>\n<parameter=content>\n" + content + "\n</parameter>\n</function>\n</tool_call>\n"
	}
	if got := read(write("a\n<parameter=x>\nb") + write("c\n</parameter>\nd")); got.Calls != nil || !strings.Contains(got.Garbled, "stray tags") {
		t.Errorf("got %+v", got)
	}
	expect(t, write(xml+xml), "", `write_file{"content":`+asJSON(xml+xml)+"}")
}
