package outline_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent/reins/tools/outline"
)

// samples gives each function that is Sure, with its lines.
var samples = []struct{ name, text, want string }{
	{"a.py", "@a(1,\n 2)\nasync def f(\n  x,\n):\n  '''\ndef no():\n'''\n# c\n  def inner(): pass\n\nclass A:\n  def f(self): return '('\n", "f 1-10, A.f 13-13"},
	{"unindented.py", "def f():\nreturn 1\n", ""},
	{"a.go", "package a\nfunc (c *C[T]) F() struct{} {\n\t_ = `\n}`\n}\nfunc a() {}; func b() {}\n", "C.F 2-5"},
	{"a.ts", "export const f = async (a: A): B => {\n  return /[}']/.test(`${ {a: '`'}.a }}`)\n}\nrun(() => {\n})\nif (a) {\n}\nclass A<T> extends B {\n  x = 1\n  @Input()\n  get(): {a: 1} {\n  }\n}\n", "f 1-3, A.get 10-12"},
	{"a.jsx", "function F() {\n  return <p>don't</p>\n}\nconst g = x =>\n  x + 1;\n", "F 1-3, g 4-5"},
	{"a.rs", "impl<'a> T for A<'a> {\n    #[inline]\n    pub fn f(&'a self) -> char\n    where A: B,\n    {\n        /* /* } */ */ r#\"\"}\"#; '}'\n    }\n}\n", "A.f 2-7"},
	{"A.java", "public class A {\n  @Test(x = 1)\n  public <T> List<T> f() throws E {\n  }\n  int[] a = {\n  };\n  static {\n  }\n}\n", "A.f 2-4"},
	{"a.cpp", "#define X {\nMACRO(a)\nstatic struct s *\nf(void)\n{\n  R\"x(})x\"; 1'000;\n}\nA::A() : b{1} {\n}\nclass B {\n public:\n  int g() const { return 1; }\n};\n", "f 3-7, A.A 8-9, B.g 12-12"},
	{"misaligned.c", "int f() {\n  if (a) {\n}\n  }\nint g() { } int h() { }\nint i() {\n} /* a\n*/\n", ""},
	{"a.cs", "namespace N\n{\n  class A\n  {\n    [Fact]\n    void F()\n    {\n      s = @\"\\\"; }\n    int G() => 1;\n  }\n}\n", "A.G 9-9"},
	{"a.rb", "class A < B\n  def self.f?(a)\n    <<~X\nend (\n    X\n  rescue E\n    %w[( a]\n  end\nend\n", "A.f? 2-8"},
	{"a.php", "<?php\nfunction f($a) {\n  # }\n  return <<<X\n}\nX;\n}\n", "f 2-7"},
	{"a.sh", "f() {\n  case $1 in a) cat <<E\n}\nE\n  esac\n}\ng() { :; }; g\n", "f 1-6"},
}

func extents(f *outline.File) (found []string) {
	for _, s := range f.Select(func(s outline.Statement) bool { return s.Sure }) {
		found = append(found, fmt.Sprintf("%s %d-%d", s.FullName(), s.First, s.Last))
	}
	return found
}

func TestExtents(t *testing.T) {
	for _, sample := range samples {
		f, err := outline.Parse(sample.name, sample.text)
		if err != nil {
			t.Errorf("%s: %v", sample.name, err)
		} else if got := strings.Join(extents(f), ", "); got != sample.want {
			t.Errorf("%s has %q, want %q", sample.name, got, sample.want)
		}
	}
}

func TestABodyIsLeftOutOnlyWhereSomethingDescribesIt(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"a.py", "def f(a,\n      b):\n    \"\"\"Adds.\n    \"\"\"\n    c = a\n    return c\nx = 1", "def f(a,\n      b):\n    \"\"\"Adds.\n    \"\"\"\n    ...\nx = 1"},
		{"a.go", "// f adds.\nfunc f(\n\ta int,\n) int {\n\treturn a\n}", "// f adds.\nfunc f(\n\ta int,\n) int {\n    ...\n}"},
		{"a.rb", "# Adds.\ndef f(a)\n  a\nend", "# Adds.\ndef f(a)\n    ...\nend"},
		{"a.js", "// Adds.\nfunction f({\n  a\n}) {\n  return a\n}", "// Adds.\nfunction f({\n  a\n}) {\n    ...\n}"},
		{"undescribed.py", "def f():\n    return 1\n", ""},
		{"bodiless.py", "def f():\n    'Adds.'\n", ""},
		{"one_line.py", "# Adds.\ndef f(): return 1\n", ""},
		{"one_line.go", "// f adds.\nfunc f() int { return 1 }\n", ""},
		{"other.py", "def g():\n    'Adds.'\n    return 1\n", ""},
	} {
		if got := outline.WithoutBody(test.name, test.text, "f"); got != test.want {
			t.Errorf("%s gives %q, want %q", test.name, got, test.want)
		}
	}
}

func TestFunctionsNamesEachOnce(t *testing.T) {
	const text = "def a(): pass\ndef twice(): pass\ndef twice(): pass\nclass A:\n  def a(s): pass\n  def b(s): pass\n"
	if got := outline.Functions("x.py", text); !slices.Equal(got, []string{"a", "A.a", "b"}) {
		t.Errorf("got %q", got)
	}
	for name, text := range map[string]string{"x.txt": text, "open.py": text + "(", "large.py": text + strings.Repeat("\n", outline.MaxSize)} {
		if got := outline.Functions(name, text); got != nil {
			t.Errorf("%s has %q", name, got)
		}
	}
}

func TestGoAgreesWithItsParser(t *testing.T) {
	names, _ := filepath.Glob("../*/*.go")
	for _, name := range names {
		text, _ := os.ReadFile(name)
		positions := token.NewFileSet()
		parsed, err := parser.ParseFile(positions, name, text, 0)
		if err != nil {
			t.Fatal(err)
		}
		f, err := outline.Parse(name, string(text))
		if err != nil {
			t.Fatal(name, err)
		}
		for _, declaration := range parsed.Decls {
			if function, is := declaration.(*ast.FuncDecl); is && !slices.ContainsFunc(f.Statements, func(s outline.Statement) bool {
				return s.Sure && s.Name == function.Name.Name && s.First == positions.Position(function.Pos()).Line && s.Last == positions.Position(function.End()).Line
			}) {
				t.Errorf("%s: %s is not where go/parser finds it", name, function.Name)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for i, sample := range samples {
		f.Add(uint8(i), sample.text)
	}
	f.Fuzz(func(t *testing.T, language uint8, text string) {
		file, err := outline.Parse(samples[int(language)%len(samples)].name, text)
		if err != nil {
			return
		}
		end := 0
		for _, s := range file.Statements {
			if !slices.IsSorted([]int{1, s.Comment, s.First, s.Head, s.Last, len(file.Lines)}) || s.Sure && s.Comment <= end {
				t.Fatalf("%+v, after line %d of %d", s, end, len(file.Lines))
			}
			if s.Sure {
				end = s.Last
			}
		}
	})
}

func BenchmarkFunctions(b *testing.B) {
	text, _ := os.ReadFile("mask.go")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		outline.Functions("mask.go", string(text))
	}
}
