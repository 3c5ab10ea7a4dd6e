package tools_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

func project(t *testing.T) *workspace {
	w := newWorkspace(t)
	for _, name := range []string{
		"main.go", "run.log", "keep.log", "private.txt", "src/a.go", "src/a.tmp", "src/x.log", "src/deep/b.go", "build/out/c.go", ".git/HEAD", "../outside/d.go",
	} {
		w.put(name, "first\nneedle(x) here\n")
	}
	w.put(".gitignore", "\uFEFF*.log\r\n# notes\r\n!keep.log\r\nbuild/\r\n")
	w.put(".git/info/exclude", "private.txt\n")
	w.put("src/.gitignore", "*.tmp")
	w.link("door", "../outside")
	w.link("window.go", "../outside/d.go")
	return w
}

func TestListFiles(t *testing.T) {
	w := project(t)
	for _, c := range []struct{ path, pattern, want string }{
		{"", "", ".gitignore,door (link),keep.log,main.go,src/,src/.gitignore,src/a.go,src/deep/,src/deep/b.go,window.go (link)"},
		{"", "*.go", "main.go,src/a.go,src/deep/b.go,window.go (link)"},
		{"", "./src/*.go", "src/a.go"},
		{"", "*/", "src/,src/deep/"},
		{"src", "**/*.{go,log}", "src/a.go,src/deep/b.go"},
		{"src", "deep/*", "src/deep/b.go"},
		{"src", "src/deep/*", "src/deep/b.go"},
		{"build", "", "build/out/,build/out/c.go"},
		{w.path("main.go"), "", "main.go"},
		{"door", "", w.path("../outside/d.go")},
	} {
		w.gives("list_files", args{"path": c.path, "pattern": c.pattern}, strings.ReplaceAll(c.want, ",", "\n"))
	}
	w.succeeds("list_files", args{"pattern": "*.rs"}, "No names")
	w.fails("list_files", args{"pattern": "[a"}, "not a usable pattern")
	w.fails("list_files", args{"path": "srcs"}, "Did you mean src?")
}

func TestSearch(t *testing.T) {
	w := project(t)
	w.put("blob", "needle\x00")
	everywhere := "keep.log:2: needle(x) here\nmain.go:2: needle(x) here\nsrc/a.go:2: needle(x) here\nsrc/deep/b.go:2: needle(x) here"
	for _, pattern := range []string{"needle", `(?i)^NE+DLE\(`, "needle(x", "thread|here$"} {
		w.gives("search", args{"pattern": pattern}, everywhere)
	}
	w.gives("search", args{"pattern": "first", "path": "run.log"}, "run.log:1: first")
	w.succeeds("search", args{"pattern": "thread"}, "No matches")
	w.fails("search", args{"pattern": "needle", "path": "blob"}, "binary")
	w.fails("search", args{"pattern": ""}, "list_files")

	w.put("min.js", strings.Repeat("前", 9000)+"pin"+strings.Repeat("后", 9000))
	w.succeeds("search", args{"pattern": "pin"}, "min.js:1: …前", "前pin后", "后…")
}

func TestLongResultsAreCutWithTheShallowKept(t *testing.T) {
	w := newWorkspace(t)
	for i := range 300 {
		w.put(fmt.Sprintf("a/file-%d.txt", i), "needle\n")
	}
	w.put("z.txt", "needle\n")
	w.succeeds("list_files", args{}, "\nz.txt\n", "There are more")
	w.succeeds("search", args{"pattern": "needle"}, "z.txt:1:", "There are more")
}

func TestWalksStopWithTheirContext(t *testing.T) {
	w := project(t)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, tool := range []string{"list_files", "search"} {
		result := w.mustPrepare(tool, args{"pattern": "main.go|needle"}).Run(ended)
		if output := w.expect(result, true, "Interrupted"); strings.Contains(output, "main.go") {
			t.Errorf("%s went on: %s", tool, output)
		}
	}
}
