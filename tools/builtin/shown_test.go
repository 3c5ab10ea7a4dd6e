package builtin_test

import (
	"strings"
	"testing"
)

func lines(offset, limit int) args { return args{"path": "a.txt", "offset": offset, "limit": limit} }

func TestAnUnreadFileIsNotReplaced(t *testing.T) {
	for name, save := range forms {
		w := newModelsWorkspace(t)
		w.put("a.txt", save("one\ntwo"))
		if _, err := w.prepare("write_file", write("three\n")); err == nil {
			t.Errorf("%s: the write would be put to the user", name)
		}
		w.fails("write_file", write("three\n"), "you have not read it", "edit_file", "append", "read_file")
		w.succeeds("read_file", args{"path": "./a.txt"})
		w.succeeds("write_file", write("three\n"))
		w.succeeds("write_file", write("four\n"))
		w.holds("a.txt", save("four\n"))
	}
}

func TestPagesAddUpToAWholeRead(t *testing.T) {
	w := newModelsWorkspace(t)
	w.put("a.txt", numbered(300))
	w.succeeds("read_file", args{"path": "a.txt"}, "For more, use offset 201")
	w.fails("write_file", write("x"), "only part", "from offset 201")
	w.succeeds("read_file", lines(202, 0), "the end of the file")
	w.fails("write_file", write("x"), "from offset 201")
	w.succeeds("read_file", lines(150, 52))
	w.succeeds("write_file", write("x"))
}

func TestPagesOfDifferentContentsDoNotAddUp(t *testing.T) {
	w := newModelsWorkspace(t)
	w.put("a.txt", "one\ntwo\n")
	w.succeeds("read_file", lines(1, 1))
	w.put("a.txt", "theirs\ntwo\n")
	w.fails("write_file", write("x"), "has changed")
	w.succeeds("read_file", lines(2, 1))
	w.fails("write_file", write("x"), "from offset 1")
}

func TestWhatAReadDoesNotShowIsNotSeen(t *testing.T) {
	w := newModelsWorkspace(t)
	w.put("a.txt", strings.Repeat("x", 5000)+"\nshort\n")
	w.succeeds("read_file", lines(1, 0), "was cut")
	w.succeeds("read_file", lines(2, 0))
	w.fails("write_file", write("x"), "too long", "use shell")

	w.put("a.txt", gbkOrder+"\n")
	w.succeeds("read_file", lines(1, 0), "not valid UTF-8")
	w.fails("write_file", write("x"), "encoding")
	w.succeeds("read_file", args{"path": "a.txt", "encoding": "gbk"})
	w.succeeds("write_file", write("x"))
}

func TestTheTextOfAPDFIsNotItsContent(t *testing.T) {
	w := newModelsWorkspace(t)
	w.put("a.pdf", "%PDF-1.7\n(Sales) Tj\n")
	w.succeeds("search", args{"pattern": "Sales"}, "No matches", "Not searched: a.pdf (PDF")
	w.fails("write_file", args{"path": "a.pdf", "content": "Sales rose\n"}, "is a PDF", "another path")
}

func TestAnEditOrAppendKeepsAFileSeenAndDoesNotMakeItSo(t *testing.T) {
	for tool, arguments := range map[string]args{"edit_file": edit("one", "1"), "write_file": appending("three\n")} {
		w := newModelsWorkspace(t)
		w.put("a.txt", "one\ntwo\n")
		w.succeeds(tool, arguments)
		w.fails("write_file", write("x"), "you have not read it")

		w.put("a.txt", "one\ntwo\n")
		w.succeeds("read_file", lines(1, 0))
		w.succeeds(tool, arguments)
		w.succeeds("write_file", write("x"))
	}
}

func TestAFileThatAnAppendCreatedIsSeen(t *testing.T) {
	w := newModelsWorkspace(t)
	w.succeeds("write_file", appending("one\n"))
	w.succeeds("write_file", write("x"))
}

func TestAWriteThatKeepsEveryLineNeedsNoRead(t *testing.T) {
	for _, c := range []struct {
		before, after string
		allowed       bool
	}{
		{"", "x", true},
		{"\n", "x", true},
		{"a=1\nb=2", "top\na=1\nmiddle\nb=2\nend\n", true},
		{"a=1\n", "a=10\n", false},
		{"a=1\n", "# a=1\n", false},
		{"a\na\n", "a\n", false},
		{"a\nb\n", "b\na\n", false},
		{"a\n", "", false},
	} {
		w := newModelsWorkspace(t)
		w.put("a.txt", c.before)
		if result := w.call("write_file", write(c.after)); result.Failed == c.allowed {
			t.Errorf("%q over %q: %s", c.after, c.before, result.Output)
		}
	}
}
