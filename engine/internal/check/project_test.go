package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"agent/reins/engine/internal/check"
)

func TestAProjectsTestCommandIsFoundFromItsFiles(t *testing.T) {
	type files = map[string]string
	const doc = "def f():\n    '''\n    >>> f()\n    '''\n"
	for name, c := range map[string]struct {
		files       files
		named, want string
	}{
		"Go":                   {files{"go.mod": "module a", "a_test.go": ""}, "", "go test ./..."},
		"Go with no test":      {files{"go.mod": "module a", "a.go": ""}, "a.go", ""},
		"no code is named":     {files{"go.mod": "module a", "a_test.go": ""}, "README.md", ""},
		"Rust":                 {files{"Cargo.toml": "[package]"}, "", "cargo test -q"},
		"npm":                  {files{"package.json": `{"scripts": {"test": "jest"}}`}, "", "npm test"},
		"npm's placeholder":    {files{"package.json": `{"scripts": {"test": "echo no && exit 1"}}`}, "", ""},
		"make":                 {files{"Makefile": "all:\ntest: all\n"}, "", "make test"},
		"a variable of make's": {files{"Makefile": "test := 1\n"}, "", ""},
		"a named script":       {files{"Makefile": "test:\n", "test_a b;.py": "assert 1"}, "test_a b;.py", "python3 'test_a b;.py'"},
		"a docstring":          {files{"-f.py": doc}, "-f.py", "python3 -m doctest ./-f.py"},
	} {
		workspace := t.TempDir()
		for file, content := range c.files {
			if err := os.WriteFile(filepath.Join(workspace, file), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var named []string
		if c.named != "" {
			named = []string{c.named}
		}
		if got := check.OfProject(t.Context(), workspace, named); got != c.want {
			t.Errorf("%s: got %q; want %q", name, got, c.want)
		}
	}
}

func TestAnExcerptKeepsTheFailureAndTheEnd(t *testing.T) {
	const python = "test_a ... ok\n======\nTraceback:\n  File \"/usr/lib/case.py\", line 9\n    method()\n  File \"/w/a.py\", line 2\n    f(1)\n    ^^^^\nKeyError: 1\n"
	if got, want := check.Excerpt(python, "/w"), "Traceback:\n  File \"a.py\", line 2\n    f(1)\nKeyError: 1"; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
	var long strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&long, "ok  \tshop/p%d\n--- FAIL: Test%d\n", i, i)
	}
	got := check.Excerpt(long.String(), "/w")
	if len(got) > 1500 || !strings.HasPrefix(got, "--- FAIL: Test0\n--- FAIL: Test1\n") || !strings.HasSuffix(got, "Test999") || !strings.Contains(got, "lines left out") {
		t.Errorf("got %q", got)
	}
}

func TestFailedTestsAreNamedAsEachRunnerNamesThem(t *testing.T) {
	for output, want := range map[string]string{
		"--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/x (0.01s)\n--- PASS: TestA (0.00s)\nFAIL\tshop\t0.1s": "TestB|TestB/x",
		"FAIL: test_b (t.T.test_b)\nERROR: test_a (t.T.test_a)\nFAILED (failures=1, errors=1)":              "test_a (t.T.test_a)|test_b (t.T.test_b)",
		"FAILED t.py::test_a - assert 1 == 2\n1 failed in 0.1s":                                             "t.py::test_a",
		"ok 1 - adds\nnot ok 2 - rounds":                                                                    "- rounds",
		".F\nfailures:\n\n---- a::rounds stdout ----":                                                       "a::rounds",
		"  ✕ rounds up (3 ms)\n✖ rounds up (0.52ms)":                                                        "rounds up",
		"./a.go:3:1: syntax error\nFAIL\tshop [build failed]\npanic: nil map":                               "panic|shop [build failed]",
		"Traceback": "make test",
	} {
		if got := strings.Join(check.Failures("make test", output, true), "|"); got != want {
			t.Errorf("got %q, want %q, of %q", got, want, output)
		}
	}
}

func TestAFolderOfAGoModuleHasItsTests(t *testing.T) {
	top := t.TempDir()
	if err := os.CopyFS(top, fstest.MapFS{"go.mod": {}, "doc/a_test.go": {}}); err != nil {
		t.Fatal(err)
	}
	if got := check.OfProject(t.Context(), filepath.Join(top, "doc"), nil); got != "go test ./..." {
		t.Errorf("got %q", got)
	}
}
