package builtin_test

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestANearMissIsForgivenInAnyFormOfFile(t *testing.T) {
	for _, save := range forms {
		w := newWorkspace(t)
		w.put("a.txt", save("if a:\n\t\tx()\n\t\ty()\n"))
		w.succeeds("edit_file", edit("\tx()\n\ty()", "\tx()\n\tz()\n\té()"), "white space in old_string", "\t\tz()\n\t\té()")
		w.holds("a.txt", save("if a:\n\t\tx()\n\t\tz()\n\t\té()\n"))
	}
}

func TestLinesAddedToOneWithAShortIndentGetTheWholeIndent(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", "if a:\n\tif b:\n\t\tx()\n")
	w.succeeds("edit_file", edit("\tx()", "\tx()\n\ty()"), "white space in old_string")
	w.holds("a.txt", "if a:\n\tif b:\n\t\tx()\n\t\ty()\n")
}

func TestANearMissIsNotForgivenInAFileThatHasChanged(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", "a = 1\n")
	w.succeeds("read_file", args{"path": "a.txt"})
	w.put("a.txt", "a  = 1\n")
	w.fails("edit_file", edit("a = 1", "a = 2"), "Read it again")
}

func TestAnEmptyOldStringFitsOnlyAnEmptyFile(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", "")
	w.succeeds("edit_file", edit("", "first\n"))
	w.fails("edit_file", edit("", "second\n"), "old_string is empty")
	w.holds("a.txt", "first\n")
}

func TestAnEditShowsWhatItDid(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", numbered(100))
	w.gives("edit_file", edit("line 50\n", "fifty\n"),
		"Changed a.txt: 1 line added, 1 removed.\nFrom line 48, it now reads:\nline 48\nline 49\nfifty\nline 51\nline 52")
	w.gives("edit_file", edit("line 100\n", ""), "Changed a.txt: 0 lines added, 1 removed.\nFrom line 98, it now reads:\nline 98\nline 99")
	everywhere := edit("line", strings.Repeat("long ", 200))
	everywhere["replace_all"] = true
	w.succeeds("edit_file", everywhere, "From line 1,", "…\n[The changes go on to line 99.]")
}

func TestASuggestedEditLeavesNoQuoteOpen(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", "a=1\nb=2\necho \"$a\"\n")
	w.fails("edit_file", edit("a=1\necho \"$a\"", "a=1\nprintf \"$b\""), `"old_string": "echo \"$a\"", "new_string": "printf \"$b\""}`)
}

func TestAFailedEditSpellsOutOneThatWouldWork(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", "{\n  \"name\": \"plums\",\n  \"version\": \"2.3.1\"\n}\n")
	w.fails("edit_file", edit(`{"name": "plum", "version": "2.3.1"`, `{"name": "plum", "version": "2.4.0"`), `"old_string": "2.3.1", "new_string": "2.4.0"}`)
	w.fails("edit_file", edit("version: '2.3.1'", "version: '2.4.0'"), `"old_string": "2.3.1", "new_string": "2.4.0"}`)
	w.fails("edit_file", edit("\n", "more\n"), `"append": true}`)
	w.fails("edit_file", edit("", "more\n"), `{"path": "a.txt", "content": "more\n", "append": true}`)
	w.fails("edit_file", edit("", "\x1b[1m<b>"), `"content": "\u001b[1m<b>"`)
	w.fails("write_file", args{"path": "a.txt", "content": "", "append": true}, "content is empty")
}

func TestAppendingStartsANewLineAndKeepsTheForm(t *testing.T) {
	add := func(content string) args { return args{"path": "a.txt", "content": content, "append": true} }
	for _, save := range forms {
		for _, c := range []struct{ before, content, after string }{
			{"a\nb\n", "é\n", "a\nb\né\n"},
			{"a\nb\n", "c", "a\nb\nc\n"},
			{"a\nb", "c\r\nd", "a\nb\nc\nd"},
			{"a\nb", "\nc\n", "a\nb\nc\n"},
		} {
			w := newWorkspace(t)
			w.put("a.txt", save(c.before))
			w.succeeds("write_file", add(c.content))
			w.holds("a.txt", save(c.after))
		}
	}

	w := newModelsWorkspace(t)
	w.succeeds("write_file", add("mine\n"), "Created")
	w.put("a.txt", "mine\n"+gbkOrder+"\n")
	w.fails("write_file", add("é"), "not UTF-8")
	w.succeeds("write_file", add("more\n"), "Other parts")
	w.holds("a.txt", "mine\n"+gbkOrder+"\nmore\n")
	w.fails("write_file", write("all new\n"), "Nothing was written")
}

func TestAFileStaysInTheEncodingThatItWasReadIn(t *testing.T) {
	const refund = "\xcd\xcb\xbf\xee" // 退款
	w := newWorkspace(t)
	w.put("a.txt", "x="+gbkOrder+"\r\n")
	w.fails("edit_file", edit("订单", "退款"), "read it with its encoding")
	w.succeeds("read_file", args{"path": "a.txt", "encoding": "gbk"})
	w.succeeds("edit_file", edit("订单", "none"), "x=none")
	w.succeeds("write_file", args{"path": "a.txt", "content": "退款", "append": true})
	w.fails("edit_file", edit("none", "🙂"), "GBK")
	w.holds("a.txt", "x=none\r\n"+refund+"\r\n")

	w.put("a.txt", "é=1\n") // it has been converted, and the name is now wrong
	w.succeeds("read_file", args{"path": "a.txt", "encoding": "gbk"})
	w.succeeds("edit_file", edit("1", "退款"))
	w.holds("a.txt", "é=退款\n")
}

func TestAPlaceholderNeverReplacesContent(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", numbered(9))
	w.fails("write_file", write("line one\n// ... rest of the file unchanged ...\n"), `"// ... rest of the file unchanged ..."`, "edit_file")
	w.fails("edit_file", edit("line 2\nline 3\nline 4\nline 5\n", "line two\n# 其余代码保持不变\n"), "real content")
	w.holds("a.txt", numbered(9))
	w.succeeds("edit_file", edit("line 2\n", "line 2\n// ... existing code ...\n"))
	w.succeeds("edit_file", edit("line 3\n", ""))
}

// FuzzEdit holds the whole tool to its word: an edit that is not refused changes one stretch, and loses only what it named.
func FuzzEdit(f *testing.F) {
	f.Add("if a:\r\n\tx()\n\ty()", "  x()\n  y()", "  z()")
	f.Add("\uFEFFa é\n"+gbkOrder, "a", "b\n")
	w := newWorkspace(f)
	solid := strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "").Replace
	f.Fuzz(func(t *testing.T, before, from, to string) {
		w.TB = t
		w.put("a.txt", before)
		action, err := w.prepare("edit_file", edit(from, to))
		if err != nil || !utf8.ValidString(from+" "+to) || strings.Contains(from, `\n`) || strings.HasPrefix(before, "\xff\xfe") || strings.HasPrefix(before, "\xfe\xff") {
			return
		}
		before, from, to, after := solid(before), solid(from), solid(to), solid(string(action.Change.New))
		for i := range len(before) + 1 {
			if rest, ok := strings.CutPrefix(before[i:], from); ok && after == before[:i]+to+rest {
				return
			}
		}
		t.Errorf("it became %q", action.Change.New)
	})
}
