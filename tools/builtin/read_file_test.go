package builtin_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"agent/reins/tools"
)

func TestEveryFormOfAFileReadsAlike(t *testing.T) {
	w := newWorkspace(t)
	for name, save := range forms {
		w.put(name, save("status: grün 🙂\n\tend"))
		w.gives("read_file", args{"path": name}, "status: grün 🙂\n\tend")
		w.gives("search", args{"path": name, "pattern": "^status: grün 🙂$"}, name+":1: status: grün 🙂")
	}
}

func TestFollowingTheOffsetsGivesTheWholeFile(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", numbered(1000))
	next := regexp.MustCompile(`use offset (\d+)`)
	var whole strings.Builder
	for offset := 1; offset > 0; {
		text, footer, _ := strings.Cut(w.succeeds("read_file", args{"path": "a.txt", "offset": offset}), "[")
		whole.WriteString(text)
		offset = 0
		if found := next.FindStringSubmatch(footer); found != nil {
			offset, _ = strconv.Atoi(found[1])
		}
	}
	w.holds("a.txt", whole.String())
	w.succeeds("read_file", args{"path": "a.txt", "offset": 7, "limit": 2}, "7→line 7\n8→line 8\n[Lines 7-8 of 1000. For more, use offset 9.]")
	w.succeeds("read_file", args{"path": "a.txt", "offset": 999}, "the end of the file")
	w.put("long.txt", strings.Repeat("a line of some length\n", 50_000))
	w.succeeds("read_file", args{"path": "long.txt"}, "count or add up")
	w.fails("read_file", args{"path": "a.txt", "offset": 1001}, "1000 lines")
	w.fails("read_file", args{"path": "a.txt", "limit": -1}, "negative")
}

func TestCopiedLineNumbersAreNotWritten(t *testing.T) {
	const before, after = "def f():\n\n    return 1\n", "def f():\n\n    return 2\n"
	w := newModelsWorkspace(t)
	for _, c := range []struct {
		tool string
		args args
	}{
		{"edit_file", args{"old_string": "2→\n3→    return 1", "new_string": "2→\n3→    return 2"}},
		{"edit_file", args{"old_string": "7→    return 1", "new_string": "    return 2"}},
		{"edit_file", args{"old_string": "f():\n2→\n3→    return 1", "new_string": "f():\n2→\n3→    return 2"}},
		{"edit_function", args{"name": "f", "code": "1→def f():\n2→\n3→    return 2"}},
		{"write_file", args{"content": "1→def f():\n2→\n3→    return 2\n"}},
	} {
		w.put("a.py", before)
		w.gives("read_file", args{"path": "a.py", "limit": 9}, "1→def f():\n2→\n3→    return 1\n")
		c.args["path"] = "a.py"
		w.succeeds(c.tool, c.args)
		w.holds("a.py", after)
	}
}

func TestAFilesOwnArrowsAreNotTakenForLineNumbers(t *testing.T) {
	w := newWorkspace(t)
	w.put("edges", "none\n")
	w.succeeds("write_file", args{"path": "edges", "content": "1→2\n2→3\n"})
	w.succeeds("edit_file", args{"path": "edges", "old_string": "2→3", "new_string": "2→4"})
	w.fails("edit_file", args{"path": "edges", "old_string": "9→4", "new_string": "9→5"}, "not in edges")
	w.holds("edges", "1→2\n2→4\n")

	w.put("steps", "todo\nend\n")
	w.succeeds("edit_file", args{"path": "steps", "old_string": "todo", "new_string": "1→start"})
	w.holds("steps", "1→start\nend\n")
	w.put("steps", "todo\nend\n")
	w.succeeds("write_file", args{"path": "steps", "content": "1→todo\n", "append": true})
	w.holds("steps", "todo\nend\n1→todo\n")
	w.put("steps", "todo\nend\n")
	w.succeeds("edit_file", args{"path": "steps", "old_string": "2→end", "new_string": "2→end\n404→not found"})
	w.holds("steps", "todo\nend\n404→not found\n")
}

func TestAHugeLineSaysHowToGetTheRest(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", "short\n"+strings.Repeat("x", 1700)+"REST"+strings.Repeat("好", 100_000)+"\nlast\n")
	w.succeeds("read_file", args{"path": "a.txt"}, "short\n[", "offset 2")
	output := w.succeeds("read_file", args{"path": "a.txt", "offset": 2}, "x\n[Line 2 has 301704 bytes", "offset 3")
	command := strings.Replace(regexp.MustCompile(`sed .*\d-\d+`).FindString(output), "FILE", "a.txt", 1)
	if action := w.mustPrepare("shell", args{"command": command}); action.Effect != tools.Read {
		t.Errorf("%q would ask: %s", command, action.Why)
	}
	w.succeeds("shell", args{"command": command}, "REST好")
}

func TestANamedEncoding(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", gbkOrder+"\n")
	w.succeeds("read_file", args{"path": "a.txt"}, "not valid UTF-8", "encoding")
	w.succeeds("read_file", args{"path": "a.txt", "encoding": "UTF8"}, "not valid UTF-8")
	w.gives("read_file", args{"path": "a.txt", "encoding": "GBK"}, "订单\n")
	w.fails("read_file", args{"path": "a.txt", "encoding": "klingon"}, "klingon", "shift_jis")
	w.put("wide.txt", "h\x00i\x00")
	w.gives("read_file", args{"path": "wide.txt", "encoding": "utf-16le"}, "hi")
}

func TestWhatIsNotTextIsNamed(t *testing.T) {
	w := newWorkspace(t)
	w.put("src/empty", "")
	w.put("logo.png", "\x89PNG\r\n\x1a\n\x00\x00")
	w.put("huge.log", "")
	w.must(os.Truncate(w.path("huge.log"), 1<<30))
	w.succeeds("read_file", args{"path": "src/empty"}, "empty")
	w.fails("read_file", args{"path": "logo.png"}, "logo.png is a binary file")
	w.fails("read_file", args{"path": "huge.log"}, "huge.log is a binary file")
	w.fails("read_file", args{"path": "src"}, "folder", "list_files")
	w.fails("read_file", args{"path": ""}, "must name a file")
	w.fails("read_file", args{"path": "a\x00b"}, "not a path")
}

func TestAMissingFileSuggestsNearNames(t *testing.T) {
	w := newWorkspace(t)
	for _, name := range []string{"cart/total.go", "README.md", "main.go"} {
		w.put(name, "")
	}
	w.fails("read_file", args{"path": "total.go"}, "Did you mean cart/total.go?")
	w.fails("read_file", args{"path": "cart/totals.go"}, "Did you mean cart/total.go?")
	w.fails("read_file", args{"path": "readme"}, "Did you mean README.md?")
	w.fails("read_file", args{"path": "zebra.go"}, "does not exist. Use list_files")
}

func TestALongFileReadsAlikeInEveryForm(t *testing.T) {
	w := newWorkspace(t)
	for name, save := range forms {
		w.put(name, save(numbered(9000)+strings.Repeat("好", 400_000)+"\nend\n"))
		w.gives("read_file", args{"path": name, "offset": 8999, "limit": 2}, "8999→line 8999\n9000→line 9000\n[Lines 8999-9000 of 9002. For more, use offset 9001.]")
		w.succeeds("read_file", args{"path": name, "offset": 9001}, "has 1200000 bytes")
		w.gives("search", args{"path": name, "pattern": `^end$|\r`}, name+":9002: end")
	}
}

func TestAHugeFileIsReadOnlyAsFarAsNeeded(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.log", numbered(50_000))
	w.must(os.Truncate(w.path("a.log"), 1<<30))
	w.gives("read_file", args{"path": "a.log", "offset": 40_000, "limit": 1}, "40000→line 40000\n[Lines 40000-40000 of a very large file. For more, use offset 40001.]")
}
