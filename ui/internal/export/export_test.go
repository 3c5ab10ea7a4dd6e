package export

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"agent/reins/store/journal"
)

// session has one text in every place where a session can hold one, and a reply.
func session(text, reply string) Document {
	var events []journal.Event
	for i, body := range []journal.Body{
		journal.Opened{Workspace: text}, journal.Started{Goal: text}, journal.Message{Text: text}, journal.Prefix{Model: text},
		journal.Reply{Text: reply, Reasoning: "Hm.", Calls: []journal.Call{{ID: "c", Name: text, Arguments: text}}},
		journal.Intent{Action: journal.Action{Subject: text}}, journal.Result{Outcome: journal.OK, Output: text, Note: text},
		journal.Reply{Text: reply}, journal.Moved{To: journal.Paused, Detail: text},
	} {
		events = append(events, journal.Event{Seq: i + 1, Time: time.Unix(0, 0).UTC(), Task: "t", Call: "c", Body: body})
	}
	return Of("id", events)
}

// page is the export as a viewer that allows HTML would show it.
func page(t rapid.TB, d Document) string {
	var source, out bytes.Buffer
	viewer := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithUnsafe()))
	if AsMarkdown.Write(&source, d) != nil || viewer.Convert(source.Bytes(), &out) != nil {
		t.Fatal("it cannot be written")
	}
	return out.String()
}

func TestTheJSONKeepsItsForm(t *testing.T) {
	var out strings.Builder
	const at = `"time":"1970-01-01T00:00:00Z","task":"t"`
	want := `{"format":1,"id":"id","title":"x","workspace":"x","model":"x","started":"1970-01-01T00:00:00Z","updated":"1970-01-01T00:00:00Z","entries":[` +
		`{"kind":"user",` + at + `,"text":"x","number":1},{"kind":"assistant",` + at + `,"text":"<\u001b","model":"x","reasoning":"Hm."},` +
		`{"kind":"tool",` + at + `,"text":"x","tool":"x","arguments":"x","subject":"x","outcome":"ok","note":"x"},` +
		`{"kind":"assistant",` + at + `,"text":"<\u001b","model":"x"},{"kind":"note",` + at + `,"text":"paused: x"}]}` + "\n"
	if err := AsJSON.Write(&out, session("x", "<\x1b")); err != nil || out.String() != want {
		t.Errorf("got  %s\nwant %s", out.String(), want)
	}
}

func TestAReplyKeepsItsMarkdownAndAMessageItsText(t *testing.T) {
	got := page(t, session("*a* <b>", "It is **done**: see [this](https://example.com).\n```go\nVec<T>"))
	for _, want := range []string{"<h1>*a* &lt;b&gt;</h1>", ">*a* &lt;b&gt;\n</code>", "<strong>done</strong>", `<a href="https://example.com">`, "Vec&lt;T&gt;"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestTextStaysTextInTheMarkdown(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"`", "```", "~~~", "\n", "\r", "\t", "    ", " ", "a", "\\", "|", "## You (2)", "<script>", "<!--", "![x]", "(http://a/b.png)",
		"[x]: http://a/b.png", "[x]", "(javascript:x)", "(javascript&#58;x)", "<javascript:x>", "\x1b[2J", "===", "- ", "> ", "\n|-|\n",
	})
	text := rapid.Map(rapid.SliceOfN(pieces, 1, 8), func(parts []string) string { return "a" + strings.Join(parts, "") })
	live, quotation := regexp.MustCompile(`<script|<!--|<img|href="javascript|\x1b`), regexp.MustCompile(`(?s)<blockquote>.*?</blockquote>\n(<p><strong>)`)
	rapid.Check(t, func(t *rapid.T) {
		got := page(t, session(text.Draw(t, "text"), text.Draw(t, "reply")))
		own := quotation.ReplaceAllString(got, "$1")
		if live.MatchString(got) || strings.Count(own, "<h1>") != 1 || strings.Count(own, "<h2>") != 1 || strings.Count(own, "<h3>") != 2 || !strings.Contains(own, "<strong>reins:") {
			t.Fatalf("got\n%s", got)
		}
	})
}

func TestAFileIsPrivateAndReplacesNone(t *testing.T) {
	folder, d := t.TempDir(), session("x", "y")
	for _, want := range []string{"reins-id.md", "reins-id-2.md"} {
		path, err := AsMarkdown.Save(folder, d)
		if info, _ := os.Stat(path); err != nil || filepath.Base(path) != want || info.Mode() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s: %v", path, err)
		}
	}
	path := filepath.Join(folder, "reins-id.md")
	if _, err := AsJSON.Save(path, d); err == nil || !strings.Contains(err.Error(), "another name") {
		t.Errorf("got %v", err)
	}
	if kept, _ := os.ReadFile(path); !bytes.HasPrefix(kept, []byte("# x\n")) {
		t.Errorf("it now holds %s", kept)
	}
}
