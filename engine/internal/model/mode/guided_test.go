package mode

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// FuzzGuidedAnswer holds the streamed answer to the finished one, however the reply is split.
func FuzzGuidedAnswer(f *testing.F) {
	for _, seed := range []string{"plain", "a\n\"b\" \\ <c>", "你好 🙂 \u2028", `{"name": "answer", "arguments": {"text": "\ud83d\ude42\u00`, `<tool_call>{"name"`} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		draft := guided{}.Drafter(Question{})
		for end := 0; end < len(text); {
			end = min(len(text), end+int(step)+1)
			draft(wire.Draft{Text: text[:end]})
		}
		if reply := (guided{}).Reply(journal.Reply{Text: text}, Question{}); reply.Garbled != "" && len(reply.Calls) > 0 {
			t.Fatalf("a garbled reply has calls: %+v", reply)
		}
		if !utf8.ValidString(text) {
			return
		}
		escaped, _ := json.Marshal(text)
		written, shown := `{"name":"answer","arguments":{"text":`+string(escaped)+`}}`, ""
		var answer answerStream
		for end := 0; end < len(written); {
			end = min(len(written), end+int(step)+1)
			if shown, _ = answer.show(written[:end]); !strings.HasPrefix(text, shown) {
				t.Fatalf("showed %q of %q", shown, text)
			}
		}
		reply := guided{}.Reply(journal.Reply{Text: written}, Question{})
		if shown != text || len(reply.Calls) > 0 || reply.Text != text && !strings.ContainsAny(text, "<[{") {
			t.Fatalf("showed %q and read %+v of %q", shown, reply, text)
		}
	})
}

func TestAGuidedReplyThatStrays(t *testing.T) {
	const call, answer = `{"name": "shell", "arguments": {"command": "ls"}`, `{"name": "answer", "arguments": {"text": `
	padding := strings.Repeat(" \n", 600)
	q := Question{Prefix: journal.Prefix{Tools: []journal.Tool{{Name: "shell", Schema: json.RawMessage(`{"properties":{"command":{"type":"string"}}}`)}}}}
	quoting, shaped := q, q
	quoting.Prefix.System, shaped.AnswerSchema = "AGENTS.md: "+call+"}", json.RawMessage(`{}`)
	for name, c := range map[string]struct {
		raw  journal.Reply
		q    Question
		want string // the text, or else what it is
	}{
		"padding after it":       {journal.Reply{Text: call + "}" + padding, CutOff: true}, q, "a call"},
		"padding before its end": {journal.Reply{Text: call + padding, Babbled: true}, q, "a call"},
		"padding in a call":      {journal.Reply{Text: strings.TrimSuffix(call, "}") + padding, Babbled: true}, q, ""},
		"padding in an answer":   {journal.Reply{Text: answer + `"Yes."` + padding, Babbled: true}, q, "Yes."},
		"an unclosed answer":     {journal.Reply{Text: answer + `"Half`}, q, "garbled"},
		"a call in an answer":    {journal.Reply{Text: answer + rawjson.Quote(call+"}") + "}}"}, q, "garbled"},
		"thought in an answer":   {journal.Reply{Text: answer + `"<think>Hm.</think>Yes."}}`}, q, "Yes."},
		"a shorter answer":       {journal.Reply{Text: `{"answer": "Yes."}`}, q, "Yes."},
		"prose":                  {journal.Reply{Text: "Yes."}, q, "Yes."},
		"a quoted call":          {journal.Reply{Text: "It says:\n" + call + "}"}, quoting, "It says:\n" + call + "}"},
		"a string for a schema":  {journal.Reply{Text: answer + `"yes"}}`}, shaped, `"yes"`},
	} {
		reply := guided{}.Reply(c.raw, c.q)
		got := reply.Text
		if len(reply.Calls) > 0 {
			got = "a call"
		} else if reply.Garbled != "" {
			got = "garbled"
		}
		if got != c.want {
			t.Errorf("%s: got %q; want %q", name, got, c.want)
		}
	}
}
