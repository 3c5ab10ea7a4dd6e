package tools_test

import (
	"fmt"
	"strings"
	"testing"

	"agent/reins/tools"
)

func BenchmarkBuiltin(b *testing.B) {
	for b.Loop() {
		tools.NewRegistry(tools.Builtin())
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
