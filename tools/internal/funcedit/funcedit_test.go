package funcedit_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent/reins/tools/internal/funcedit"
	"agent/reins/tools/outline"
)

// On this repository's own files: a function in place of itself changes nothing, and a new line in it changes only that line.
func TestOnlyTheNamedFunctionChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 1))
	names, _ := filepath.Glob("../../*/*.go")
	scripts, _ := filepath.Glob("../../../engine/internal/check/parse.*")
	tried := 0
	for _, name := range append(names, scripts...) {
		content, _ := os.ReadFile(name)
		text := string(content)
		file, err := outline.Parse(name, text)
		if err != nil {
			t.Fatal(name, err)
		}
		for _, function := range file.Functions() {
			s := file.Find(function)[0]
			if s.Last == s.Head || file.InString[s.Last-1] || random.IntN(3) > 0 {
				continue
			}
			tried++
			own := file.Lines[s.Head-1 : s.Last]
			for _, same := range []string{strings.Join(own, "\n"), text} {
				if _, err := funcedit.Replace(name, text, function, same); err == nil || !strings.Contains(err.Error(), "same code") {
					t.Errorf("%s: %s in place of itself gave %v", name, function, err)
				}
			}
			added := outline.Indent(own[1]) + "added()"
			want := strings.Join(slices.Insert(slices.Clone(file.Lines), s.Last-1, added), "\n")
			got, err := funcedit.Replace(name, text, function, strings.Join(slices.Insert(slices.Clone(own), len(own)-1, added), "\n"))
			if err != nil || got.Text != want {
				t.Errorf("%s: a line added to %s changed more, or gave %v", name, function, err)
			}
		}
	}
	if tried < 100 {
		t.Errorf("tried only %d functions", tried)
	}
}

func FuzzReplace(f *testing.F) {
	f.Add("import a\nclass A:\n  @b\n  def f(s):\n    'c'\n    return 1\n", "import b\nX = 1\ndef f(s):\n  # a\n  return X\ndef g(): pass\nf()", uint8(0))
	f.Add("package a\nimport (\n\"a\"\n)\nfunc f() {\n}\n", "import \"b\"\nfunc f() {\n\tb.c()\n}\ntype T int", uint8(1))
	f.Add("class A {\n  f() {\n  }\n}", "import a from 'a'\nf() {\n  a()\n}", uint8(2))
	f.Fuzz(func(t *testing.T, text, code string, language uint8) {
		name := []string{"a.py", "a.go", "a.js", "a.rb", "a.c", "a.sh"}[language%6]
		if result, err := funcedit.Replace(name, text, "f", code); err == nil && result.Text == text {
			t.Error("a change that changes nothing")
		}
	})
}

func TestAFunctionThatTheFileLacksIsAddedAndReplacesNone(t *testing.T) {
	const old, added = "def shout(s):\n    return s.upper()\n", "def whisper(s):\n    return s.lower()\n"
	for _, name := range []string{"whisper", "shout"} {
		got, err := funcedit.Replace("a.py", old+"\nshout('a')\n", name, added)
		if want := old + "\n\n" + added + "\nshout('a')\n"; err != nil || got.Text != want || got.Replaced != nil {
			t.Errorf("as %s: got %q, %v; want %q", name, got.Text, err, want)
		}
	}
}
