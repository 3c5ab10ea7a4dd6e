package dialect_test

import (
	"encoding/json"
	"strings"
	"testing"

	"agent/reins/engine/internal/model/dialect"
	"agent/reins/store/journal"
)

// leads would each have a reader expect something else of what follows.
var leads = []string{"I'll read it now:", "For example:", "Do not run this:", "例如：", "Ich lese die Datei:", strings.Repeat("It matters. ", 40) + "So:"}

func TestACallThatEndsTheReplyIsRunWhateverTheWords(t *testing.T) {
	for _, lead := range leads {
		for _, call := range []string{tagged, xml, envelope, fence + "tool_call\n" + envelope + "\n" + fence} {
			expect(t, lead+"\n"+call, lead, readA)
		}
	}
}

func TestAnExampleIsKnownByItsPositionWhateverTheWords(t *testing.T) {
	for _, lead := range leads {
		for _, shown := range []string{
			"\n" + fenced + "\nThat reads it.", "\n" + fence + "\n" + tagged + "\n" + fence + "\n好。", "\n> " + envelope,
			" " + tagged + " is it.", " " + tagged + " это вызов.", tagged + "就是调用。",
			"\n<tools><tool>saw</tool></tools>", "\n" + `<tools>{"name":"read_file","description":"Reads.","parameters":{}}</tools>`,
		} {
			expect(t, lead+shown, lead+shown, "")
		}
	}
}

func TestADoubtfulCallIsAskedAbout(t *testing.T) {
	for _, lead := range leads {
		for _, call := range []string{envelope + "\nDone.", tagged + "\nThat reads it.", fenced, `{"name":"read_file","path":"a.go"}`} {
			text := lead + "\n" + call
			got := read(text)
			if got.Calls != nil || !strings.Contains(got.Garbled, "send only the call") || got.Text != lead {
				t.Errorf("%q: got %+v", text, got)
			}
			if fault := flashed(text, got.Text, 1); fault != "" {
				t.Error(fault)
			}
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
