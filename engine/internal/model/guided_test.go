package model

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"agent/reins/store/journal"
)

// FuzzGuidedAnswer holds the streamed answer to the finished one, however the reply is split.
func FuzzGuidedAnswer(f *testing.F) {
	for _, seed := range []string{"plain", "a\n\"b\" \\ <c>", "你好 🙂 \u2028", `{"name": "answer", "arguments": {"text": "\ud83d\ude42\u00`, `<tool_call>{"name"`} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		stream := func(reply string, see func(Draft)) {
			draft := guided{}.drafter(Question{})
			for end := 0; end < len(reply); {
				end = min(len(reply), end+int(step)+1)
				see(draft(Draft{Text: reply[:end]}))
			}
		}
		stream(text, func(Draft) {})
		if reply := (guided{}).reply(journal.Reply{Text: text}, Question{}); reply.Garbled != "" && len(reply.Calls) > 0 {
			t.Fatalf("a garbled reply has calls: %+v", reply)
		}
		if !utf8.ValidString(text) {
			return
		}
		escaped, _ := json.Marshal(text)
		written, shown := `{"name":"answer","arguments":{"text":`+string(escaped)+`}}`, ""
		stream(written, func(d Draft) {
			if shown = d.Text; !strings.HasPrefix(text, shown) {
				t.Fatalf("showed %q of %q", shown, text)
			}
		})
		if reply := (guided{}).reply(journal.Reply{Text: written}, Question{}); shown != text || reply.Text != text || len(reply.Calls) > 0 {
			t.Fatalf("showed %q and read %+v of %q", shown, reply, text)
		}
	})
}
