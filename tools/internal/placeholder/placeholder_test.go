package placeholder_test

import (
	"strings"
	"testing"

	"agent/reins/tools/internal/placeholder"
)

const (
	short = "top\nmiddle\n"
	long  = short + "a\nb\nc\nd\n"
)

func expect(t *testing.T, want bool, name, before, lines string) {
	t.Helper()
	for line := range strings.SplitSeq(lines, "\n") {
		if _, found := placeholder.Find(name, before, "top\n"+line+"\n"); found != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}

func TestPlaceholdersInEveryStyle(t *testing.T) {
	expect(t, true, "a.txt", short, `the rest is unchanged
The rest of the file remains the same.
// ... existing code ...
// existing code here
# ... rest of the code ...
# rest of file
/* other methods unchanged */
<!-- rest of the page unchanged -->
-- remaining lines omitted
; Everything else stays as before
// ... other routes ...
... (unchanged) ...
[... previous content ...]
(Rest of the document stays as is)
{/* ... keep existing JSX ... */}
// Code omitted for brevity
func b() { /* rest as before */ }
pass  # implementation unchanged
REM rest unchanged
// 其余代码保持不变
# ……此处省略……
（其他内容不变）
其余不变
<!-- 原有内容保持原样 -->`)
	expect(t, true, "a.txt", long, "...\n…\n// ...\n# unchanged\n// same as before\n# 略\n// helpers unchanged\n// other methods go here")
}

func TestOrdinaryLinesAreLeftAlone(t *testing.T) {
	expect(t, false, "a.py", long, `...
def f(): ...
x = a[..., 0]
print("Loading other files...")
print("the rest is unchanged")
const { a, ...rest } = props
...rest,
...others
[first, ...rest]
f(args...)
# Loading remaining files...
# Other functions
## Other changes
// Returns the rest of the file.
// If the cache is unchanged, the same value is returned to the caller.
// REST client
x = 1  # unchanged
unchanged = same
return rest
unchanged
The other ports are unchanged in this release.
...and the rest is history.
# 其他函数
# 重试策略
# 如果价格不变，就跳过这一条记录并继续处理`)
	expect(t, false, "a.txt", short, "...\n// ...\n## Unchanged\n// keep the order the same")
	expect(t, false, "a.txt", "top\n", "// ... existing code ...")
	expect(t, false, "a.txt", "top\n// rest of file\n", "// ... rest of file ...")
}
