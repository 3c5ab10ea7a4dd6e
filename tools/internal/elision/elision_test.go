package elision_test

import (
	"strings"
	"testing"

	"agent/reins/tools/internal/elision"
)

const (
	short = "top\nmiddle\n"
	long  = short + "a\nb\nc\nd\n"
)

func expect(t *testing.T, want bool, name, before, lines string) {
	t.Helper()
	for line := range strings.SplitSeq(lines, "\n") {
		if _, found := elision.Find(name, before, "top\n"+line+"\n"); found != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}

func TestAnElisionMayReplaceNoContent(t *testing.T) {
	expect(t, true, "a.txt", short, `// ... existing code ...
# ... el resto del código ...
... (unchanged) ...
[... previous content ...]
{/* ... keep existing JSX ... */}
# ……此处省略……`)
}

func TestARemarkMayReplaceNoRunOfLines(t *testing.T) {
	expect(t, true, "a.txt", long, `...
…
// ...
// existing code here
# остальное без изменений
/* other methods unchanged */
<!-- Rest wie bisher -->
-- remaining lines omitted
; Everything else stays as before
(Rest of the document stays as is)
func b() { /* as before */ }
pass  # unchanged
REM rest unchanged
（其他内容不变）`)
	if line, _ := elision.Find("a.go", long, "top\nchanged()\n// 以下同じ\n"); line != "// 以下同じ" {
		t.Errorf("after a changed line: got %q", line)
	}
}

func TestOrdinaryLinesAreLeftAlone(t *testing.T) {
	expect(t, false, "a.py", long, `...
def f(): ...
x = a[..., 0]
print("the rest is unchanged")
const { a, ...rest } = props
...rest,
[first, ...rest]
(a, b)
x = 1  # unchanged
The other ports are unchanged in this release.
...and the rest is history.
# middle`)
	expect(t, false, "a.md", long, "## Other changes\n* a point\n[a link](b.md)")
	expect(t, false, "a.c", long, "#include <a.h>")
	expect(t, false, "a.txt", short, "...\n// ...\n# Loading files...\n// keep the order the same")
	expect(t, false, "a.txt", "top\n", "// ... existing code ...")
	expect(t, false, "a.txt", "top\n// rest of file\n", "// ... rest of file ...")
}

func TestRealChangesWithCommentsAreLeftAlone(t *testing.T) {
	for _, after := range []string{
		"top\n// One call does it all.\nall()\n",
		"top\n// middle\n// a\n// b\n// c\n// d\n",
		"// A new heading.\ntop\n",
		"a\nb\nc\nd\ntop\nmiddle\n// The end.\n",
	} {
		if line, found := elision.Find("a.go", long, after); found {
			t.Errorf("%q: found %q", after, line)
		}
	}
}
