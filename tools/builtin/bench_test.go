package builtin_test

import (
	"fmt"
	"strings"
	"testing"

	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

func BenchmarkBuiltin(b *testing.B) {
	for b.Loop() {
		tools.NewRegistry(builtin.Tools())
	}
}

func BenchmarkRewriteALargeFile(b *testing.B) {
	w := newWorkspace(b)
	w.put("a.txt", numbered(200_000))
	content := strings.ReplaceAll(numbered(200_000), "line", "row")
	for b.Loop() {
		w.mustPrepare("write_file", args{"path": "a.txt", "content": content})
	}
}

func BenchmarkSearch(b *testing.B) {
	w := newWorkspace(b)
	for i := range 2000 {
		w.put(fmt.Sprintf("src/%d/%d.txt", i%50, i), numbered(500))
	}
	for b.Loop() {
		w.call("search", args{"pattern": `needle \d`})
	}
}

func BenchmarkAGigabyteOfOutput(b *testing.B) {
	w := newWorkspace(b)
	b.ReportAllocs()
	for b.Loop() {
		w.call("shell", args{"command": "head -c 1000000000 /dev/zero"})
	}
}

// BenchmarkAHundredThousandFiles walks 2 kB files, 20 to a folder, under 150 ignore rules. Nothing matches, so all is read.
func BenchmarkAHundredThousandFiles(b *testing.B) {
	w := newWorkspace(b)
	var rules strings.Builder
	for i := range 30 {
		fmt.Fprintf(&rules, "*.ext%[1]d\nname%[1]d/\n/top%[1]d\n**/cache%[1]d/*.tmp\nlog%[1]d-*.[ch]\n", i)
	}
	w.put(".gitignore", rules.String())
	code := strings.Repeat("\tif total := Sum(items); total > limit {\n", 50)
	for i := range 100_000 {
		w.put(fmt.Sprintf("src/module%d/part%d/file%d.go", i/2000, i/20, i), code)
	}
	for _, c := range []struct{ name, tool, pattern string }{
		{"list", "list_files", "*.rs"}, {"word", "search", "needle"}, {"words", "search", "on-call engineer"},
		{"any case", "search", "(?i)needle|thread"}, {"expression", "search", `\w+Needle\(`},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				w.succeeds(c.tool, args{"pattern": c.pattern}, "[No ")
			}
		})
	}
}
