package builtin_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"agent/reins/tools/gitrepo"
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

func TestManyMatchesAreCounted(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", numbered(30))
	w.succeeds("search", args{"pattern": "line 1"}, "[11 lines match.]")
}

func TestSearch(t *testing.T) {
	w := project(t)
	w.put("blob", "needle\x00")
	everywhere := "keep.log:2: needle(x) here\nmain.go:2: needle(x) here\nsrc/a.go:2: needle(x) here\nsrc/deep/b.go:2: needle(x) here\n" +
		"[Not searched: build/, private.txt, run.log, 2 more (ignored by git); door, window.go (linked). To search one, give it as path.]"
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

func TestWordsThatMatchNothingShowTheNearestLines(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.md", strings.Repeat("Our engineers\n", 9)+"a recall on Monday\n")
	w.put("rota.md", "On call: Priya\n")
	w.gives("search", args{"pattern": "on-call engineer"}, "[No exact matches. These near matches have some of the words, in any case:]\n"+
		"rota.md:1: On call: Priya\na.md:10: a recall on Monday\na.md:1: Our engineers\na.md:2: Our engineers\na.md:3: Our engineers")
	w.succeeds("search", args{"pattern": "PRIYA"}, "near matches", "rota.md:1:")
	w.gives("search", args{"pattern": "On call"}, "rota.md:1: On call: Priya")
	for _, pattern := range []string{"on the moon", `call\d`} {
		w.succeeds("search", args{"pattern": pattern}, "[No matches")
	}
}

// The workspace is a folder of a larger repository, and holds another in b/a.
func TestSearchAndListingShowTheFilesThatGitDoes(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	w := newWorkspace(t)
	t.Setenv("GIT_CONFIG_GLOBAL", w.path("../outside/config"))
	t.Setenv("XDG_CONFIG_HOME", w.path("../outside"))
	git := func(folder string, arguments ...string) []string {
		command := exec.Command("git", arguments...)
		command.Dir, command.Env = w.path(folder), []string{"GIT_CONFIG_NOSYSTEM=1", "XDG_CONFIG_HOME=" + w.path("../outside")}
		output, err := command.Output()
		w.must(err)
		return strings.Fields(string(output))
	}
	var outer, inner []string
	for _, name := range []string{"x.c", "y.h", "{z}"} {
		outer, inner = append(outer, name, "a/"+name, "a/b/"+name, "a/b/a/"+name, "b/"+name), append(inner, name, "b/"+name)
	}
	random := rand.New(rand.NewPCG(6, 6))
	repositories := []struct {
		folder, top string
		files       []string
	}{{".", "..", outer}, {"b/a", "b/a", inner}}
	for _, repository := range repositories {
		for _, name := range repository.files {
			w.put(repository.folder+"/"+name, "needle")
		}
		git(repository.top, "init")
	}
	rules := strings.Fields("* */ a b/ /a a/b a/* a/** **/b **/a/*.c b/**/x.c *.c ?.h *.[ch] [!x].* /x.c x.c/ {z} a/**/ #a")
	pick := func() string { return []string{"", "", "!"}[random.IntN(3)] + rules[random.IntN(len(rules))] + "\n" }
	for range 120 {
		written := map[string]string{"../.gitignore": []string{"", "y.h\n", "/work/b\n"}[random.IntN(3)], ".gitignore": pick() + pick()}
		for _, name := range []string{"../outside/git/ignore", "../.git/info/exclude", "b/.gitignore", "b/a/.git/info/exclude"} {
			written[name] = pick()
		}
		for name, content := range written {
			w.put(name, content)
		}
		for _, repository := range repositories {
			w.must(os.RemoveAll(w.path(repository.top + "/.git/index")))
			git(repository.folder, "add", "--force", repository.files[random.IntN(len(repository.files))], repository.files[random.IntN(len(repository.files))])
		}
		shown := []string{"ls-files", "--cached", "--others", "--exclude-standard"}
		want := git(".", shown...)
		if nested := slices.Index(want, "b/a/"); nested >= 0 {
			want = slices.Delete(want, nested, nested+1)
			for _, name := range git("b/a", shown...) {
				want = append(want, "b/a/"+name)
			}
		}
		slices.Sort(want)
		if (gitrepo.IgnoreRules{}).Enter(w.path("..")).Ignores(w.env.Workspace, true) {
			continue // a folder that is asked for by name is shown although it is ignored
		}
		listed := slices.DeleteFunc(strings.Split(w.succeeds("list_files", args{}), "\n"), func(name string) bool { return strings.HasSuffix(name, "/") })
		var searched []string
		for line := range strings.Lines(w.succeeds("search", args{"pattern": "needle"})) {
			if name, _, found := strings.Cut(line, ":1: "); found {
				searched = append(searched, name)
			}
		}
		slices.Sort(searched)
		if !slices.Equal(listed, want) || !slices.Equal(searched, slices.DeleteFunc(slices.Clone(want), func(name string) bool { return strings.HasSuffix(name, ".gitignore") })) {
			t.Fatalf("with %q, the list is\n%v\nthe search has\n%v\nand git\n%v", written, listed, searched, want)
		}
	}
}

func TestAnEmptyListingSaysWhatGitIgnores(t *testing.T) {
	project(t).succeeds("list_files", args{"pattern": "private.*"}, "No names", "Not listed: build/, private.txt (ignored by git)")
}
