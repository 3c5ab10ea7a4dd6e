package builtin_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"agent/reins/tools"
)

func edit(from, to string) args  { return args{"path": "a.txt", "old_string": from, "new_string": to} }
func write(content string) args  { return args{"path": "a.txt", "content": content} }
func hash(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func appending(content string) args { return args{"path": "a.txt", "content": content, "append": true} }

func TestAChangeIsDescribedBeforeItIsMade(t *testing.T) {
	w := newWorkspace(t)
	before, after := forms["UTF-16LE"]("a\nb\n"), forms["UTF-16LE"]("a\nc\nd\n")
	w.put("a.txt", before)
	action := w.mustPrepare("edit_file", edit("b", "c\nd"))
	want := tools.Change{
		Path: "a.txt", Before: hash(before), After: hash(after), Added: 2, Removed: 1, Had: 2,
		Diff: "--- a.txt\n+++ a.txt\n@@ -1,2 +1,3 @@\n a\n-b\n+c\n+d\n", Old: []byte(before), New: []byte(after),
	}
	if action.Effect != tools.Write || !reflect.DeepEqual(*action.Change, want) {
		t.Errorf("got %s %+v", action.Effect, *action.Change)
	}
	w.holds("a.txt", before)
	if result := action.Run(t.Context()); result.Note != "+2 −1" || result.Seen["a.txt"] != want.After {
		t.Errorf("got %+v", result)
	}
	w.holds("a.txt", after)
}

func TestANewFileHoldsExactlyItsContent(t *testing.T) {
	w := newWorkspace(t)
	for i, content := range []string{"", "no final newline", "dos\r\nunix\n"} {
		arguments := args{"path": fmt.Sprintf("%d/deep/a.txt", i), "content": content}
		if change := w.mustPrepare("write_file", arguments).Change; change.Before != "" || change.After != hash(content) {
			t.Errorf("got %+v", change)
		}
		w.lacks(fmt.Sprint(i))
		w.succeeds("write_file", arguments, "Created")
		w.holds(fmt.Sprintf("%d/deep/a.txt", i), content)
		w.succeeds("write_file", arguments, "Nothing changed")
	}
	w.gives("list_files", args{"path": "0/deep"}, "0/deep/a.txt")
}

func TestChangesKeepTheFormOfAnyFile(t *testing.T) {
	w := newWorkspace(t)
	random := rand.New(rand.NewPCG(2, 2))
	text := func(most int) string { return jumble(random, most, "a", "b", "\n", "\n", "\t", "é", "è", "🙂") }
	for name, save := range forms {
		for range 60 {
			before, from, to, all := "top\n"+text(30), "a"+text(2), text(4), random.IntN(2) == 0
			w.put("a.txt", save(before))
			arguments := edit(from, to)
			arguments["replace_all"] = all
			action, err := w.prepare("edit_file", arguments)
			first, last := strings.Index(before, from), strings.LastIndex(before, from)
			if first < 0 {
				continue // it may be a near miss
			}
			if possible := from != to && (all || first == last); possible != (err == nil) {
				t.Fatalf("%s: %v in %q: %v", name, arguments, before, err)
			}
			if err == nil && action.Change.After != hash(save(strings.ReplaceAll(before, from, to))) {
				t.Fatalf("%s: %v in %q:\n%s", name, arguments, before, action.Change.Diff)
			}

			before, after := "top\n"+text(900), text(900)
			w.put("a.txt", save(before))
			if w.mustPrepare("write_file", write(after)).Change.After != hash(save(after)) {
				t.Fatalf("%s: %q written over %q", name, after, before)
			}
		}
	}
}

func TestUntouchedBytesStay(t *testing.T) {
	for _, c := range []struct {
		before, tool string
		arguments    args
		after        string
	}{
		{"x=1\n" + gbkOrder, "edit_file", edit("x=1", "x=2"), "x=2\n" + gbkOrder},
		{"a\r\nb\nc\r\nd\re\r\n", "edit_file", edit("a\nb\nc", "a\nb\nC\nC"), "a\r\nb\nC\r\nC\r\nd\re\r\n"},
		{"a\r\nb\r\n", "edit_file", edit("a\r\nb", "b\r\na"), "b\r\na\r\n"},
		{"a\nb\r\nc\n", "write_file", write("a\nb\nC\n"), "a\nb\r\nC\n"},
		{"\uFEFFa\n", "write_file", write("\uFEFFb\n"), "\uFEFFb\n"},
	} {
		w := newWorkspace(t)
		w.put("a.txt", c.before)
		w.succeeds(c.tool, c.arguments)
		w.holds("a.txt", c.after)
	}
}

func TestARefusedChangeSaysWhyAndChangesNothing(t *testing.T) {
	const code = "func total() int {\n\tsum := 0\n\treturn sum\n}\n"
	for _, c := range []struct {
		before, tool string
		arguments    args
		want         string
	}{
		{"x=1\ny=2\nx=1 # again\n", "edit_file", edit("x=1", "x=3"), "At line 1:\nx=1\nAt line 3:\nx=1 # again"},
		{"aaa", "edit_file", edit("aa", "b"), "matches 2 places"},
		{code, "edit_file", edit("", "more"), "write_file with append"},
		{code, "edit_file", edit("sum := 1\n\treturn sum", ""), "line 2:\n\tsum := 0\n\treturn sum"},
		{code, "edit_file", edit("sum := 0 return sum", "sum := 0 sum++ return sum"), "how to lay out new_string. Copy the text exactly. The closest"},
		{"a  = 1\na   = 1\n", "edit_file", edit("a = 1", "a = 2"), "several places"},
		{code, "edit_file", edit("zebra", ""), "Read the file"},
		{code, "edit_file", edit("sum", "sum"), "the same"},
		{code, "edit_file", args{"path": "a.tx", "old_string": "a", "new_string": "b"}, "Did you mean a.txt?"},
		{numbered(9000), "edit_file", args{"path": "a.txt", "old_string": "line", "new_string": numbered(9000), "replace_all": true}, "16 MB"},
		{"x\n" + gbkOrder, "edit_file", edit("x", "é"), "not UTF-8"},
		{"x\n" + gbkOrder, "write_file", write("订单"), "not UTF-8"},
		{forms["UTF-16LE"]("x") + "\x00\xd8", "edit_file", edit("x", "y"), "damaged"},
		{"\x00\x01", "write_file", write("x"), "binary"},
		{code, "write_file", args{"path": "a.txt/b", "content": ""}, "not a directory"},
		{code, "write_file", args{"path": ".", "content": ""}, "folder"},
		{code, "write_file", args{"path": "new/", "content": ""}, "must name a file"},
	} {
		w := newWorkspace(t)
		w.put("a.txt", c.before)
		w.fails(c.tool, c.arguments, c.want)
		w.holds("a.txt", c.before)
	}
}

func TestSomeoneElsesChangeIsNeverLost(t *testing.T) {
	w := newModelsWorkspace(t)
	w.put("a.txt", "one\n")
	w.succeeds("read_file", args{"path": "a.txt"})
	w.put("a.txt", "one\ntheirs\n")
	w.fails("write_file", write("two\n"), "read it again")
	w.fails("edit_file", args{"path": "a.txt", "old_string": "e", "new_string": "E", "replace_all": true}, "Read it again")
	w.succeeds("edit_file", edit("one", "two"), "Other parts")
	w.fails("write_file", write("three\n"), "read it")
	w.holds("a.txt", "two\ntheirs\n")

	w.succeeds("read_file", args{"path": "a.txt"})
	w.succeeds("write_file", write("three\n"))
	waiting := w.mustPrepare("write_file", write("four\n"))
	w.put("a.txt", "saved during the approval\n")
	w.expect(waiting.Run(t.Context()), true, "Nothing was written")
	w.holds("a.txt", "saved during the approval\n")

	w.must(os.Remove(w.path("a.txt")))
	waiting = w.mustPrepare("write_file", write("five\n"))
	w.put("a.txt", "")
	w.expect(waiting.Run(t.Context()), true, "Nothing was written")
}

func TestAnInterruptedWriteWritesNothing(t *testing.T) {
	w := newWorkspace(t)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	w.expect(w.mustPrepare("write_file", write("x")).Run(ended), true, "Interrupted")
	w.lacks("a.txt")
}

func TestAHugeDiffIsCutAndStillCounted(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", numbered(60_000))
	change := w.mustPrepare("write_file", write(strings.ReplaceAll(numbered(50_000), "line", "row"))).Change
	if change.Added != 50_000 || change.Removed != 60_000 || len(change.Diff) > 1<<20+100 || !strings.HasSuffix(change.Diff, "too long to show\n") {
		t.Errorf("+%d -%d in %d bytes", change.Added, change.Removed, len(change.Diff))
	}
}
