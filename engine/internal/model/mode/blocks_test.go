package mode

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"agent/reins/store/journal"
)

// written returns what a write_file call comes to when its block is asked for and gets this reply.
func written(t *testing.T, path, reply string) (content string, found bool) {
	t.Helper()
	call := journal.Call{Name: "write_file", Arguments: `{"path": "` + path + `"}`}
	head := journal.Reply{Calls: []journal.Call{call}, Written: callJSON(call.Name, call.Arguments)}
	block, _ := MissingBlock(head, Question{})
	filled := block.Fill(head, journal.Reply{Text: reply})
	if len(filled.Calls) == 0 {
		return "", false
	}
	var arguments struct{ Content string }
	if err := json.Unmarshal([]byte(filled.Calls[0].Arguments), &arguments); err != nil {
		t.Fatal(err)
	}
	return arguments.Content, true
}

func TestABlockIsReadAsModelsWriteIt(t *testing.T) {
	ticks := strings.NewReplacer("~", "`").Replace
	for name, c := range map[string]struct{ path, reply, want string }{
		"prose and a second block":   {"a.py", "Sure:\n~~~python\nx = 1\n~~~\nRun it:\n~~~\npython a.py\n~~~", "x = 1\n"},
		"an empty file":              {"a.txt", "~~~\n~~~", ""},
		"never closed":               {"a.txt", "~~~\nhello", "hello\n"},
		"closed on its last line":    {"a.txt", "~~~\nhello~~~", "hello\n"},
		"indented":                   {"a.py", "  ~~~\n  if x:\n      y\n  ~~~", "if x:\n    y\n"},
		"a fence in a docstring":     {"a.py", "~~~\ndef f():\n    ~~~\n    f()\n    ~~~\n~~~", "def f():\n    ~~~\n    f()\n    ~~~\n"},
		"a fence in a here-doc":      {"a.sh", "~~~sh\ncat <<E\n~~~go\nx\n~~~\nE\n~~~", "cat <<E\n~~~go\nx\n~~~\nE\n"},
		"Markdown with bare fences":  {"a.md", "~~~markdown\n# A\n~~~\nls\n~~~\nEnd\n~~~\nThat is it.", "# A\n~~~\nls\n~~~\nEnd\n"},
		"Markdown amid prose":        {"a.md", "Here:\n~~~md\n# A\n~~~\nTo view it:\n~~~sh\ncat a.md\n~~~", "# A\n"},
		"a bare fence in a string":   {"a.py", "~~~\n'''\n~~~\nx\n~~~\n'''\n~~~", "'''\n~~~\nx\n~~~\n'''\n"},
		"a bare fence in a here-doc": {"a.sh", "~~~\ncat <<'E'\n~~~\nx\n~~~\nE\n~~~", "cat <<'E'\n~~~\nx\n~~~\nE\n"},
		"Markdown as it is":          {"a.md", "# A\n~~~sh\nls\n~~~", "# A\n~~~sh\nls\n~~~\n"},
		"Markdown never closed":      {"a.md", "~~~md\n# A\n~~~sh\nls\n~~~", "# A\n~~~sh\nls\n~~~\n"},
	} {
		if got, found := written(t, c.path, ticks(c.reply)); !found || got != ticks(c.want) {
			t.Errorf("%s: got %q; want %q", name, got, ticks(c.want))
		}
	}
}

// FuzzBlock holds reading a block to be the reverse of writing one.
func FuzzBlock(f *testing.F) {
	for _, seed := range []string{"plain", "```", "a\n```go\nb", "  ````\n", "\r\n\t"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		for _, path := range []string{"a.c", "a.md"} {
			written(t, path, text)
			want := "x" + text + "\n"
			if got, _ := written(t, path, fenced(want, "")); got != want {
				t.Fatalf("%s: got %q; want %q", path, got, want)
			}
		}
	})
}
