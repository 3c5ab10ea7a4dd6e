package builtin_test

import (
	"strings"
	"testing"
)

const cartSource = `"""A cart."""
import os


def tax(x):
    """The tax on x."""
    return 0


class Cart:
    # Sums up.
    @cached
    def total(self):
        return 1
`

func function(path, name, code string) args { return args{"path": path, "name": name, "code": code} }

func TestAFunctionIsReplacedHoweverItIsWritten(t *testing.T) {
	for name, c := range map[string]struct {
		function, code string
		changes        []string // old and new in turn
		note           string
	}{
		"no docstring":      {"tax", "def tax(x):\n    # half\n    return x / 2", []string{"    return 0", "    # half\n    return x / 2"}, ""},
		"a new docstring":   {"tax", "def tax(x):\n    \"\"\"None.\"\"\"\n    return 0", []string{"The tax on x.", "None."}, "works as before"},
		"at column 0":       {"total", "def total(self):\n  if self:\n    return '''a\nb'''", []string{"return 1", "if self:\n            return '''a\nb'''"}, ""},
		"first line bare":   {"Cart.total", "def total(self):\n        return 2", []string{"return 1", "return 2"}, ""},
		"fenced, with tabs": {"def tax(x)", "```python\ndef tax(x):\n\treturn 2\n```", []string{"return 0", "return 2"}, ""},
		"a new decorator":   {"total", "@other\ndef total(self):\n    return 1", []string{"@cached", "@other"}, ""},
		"imports":           {"tax", "import os\nimport re\ndef tax(x):\n    return re", []string{"import os", "import os\nimport re", "return 0", "return re"}, ""},
		"the whole file":    {"tax", strings.NewReplacer("return 0", "return 2", "return 1", "return 3").Replace(cartSource), []string{"return 0", "return 2", "return 1", "return 3"}, "Replaced 2"},
		"an example":        {"tax", "def tax(x):\n    return x\nx = 3\nprint(tax(x))\nif __name__ == '__main__':\n    tax(1)", []string{"return 0", "return x"}, "left out"},
		"a constant":        {"tax", "RATE = 2\ndef tax(x):\n    return RATE", []string{"def tax", "RATE = 2\n\n\ndef tax", "return 0", "return RATE"}, "Added RATE"},
		"a stub beside it":  {"total", "def tax(x):\n    pass\ndef total(self):\n    return 2", []string{"return 1", "return 2"}, ""},
		"helpers": {"total", "def total(self):\n    return self.a(b())\ndef a(self):\n    return 5\ndef b():\n    return 6",
			[]string{"class", "def b():\n    return 6\n\n\nclass", "    # Sums", "    def a(self):\n        return 5\n\n    # Sums", "return 1", "return self.a(b())"}, "Added a, b"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, save := range forms {
				w := newWorkspace(t)
				w.put("cart.py", save(cartSource))
				if output := w.succeeds("edit_function", function("cart.py", c.function, c.code), c.note); strings.Contains(output, "\n") {
					t.Errorf("more than a line: %s", output)
				}
				w.holds("cart.py", save(strings.NewReplacer(c.changes...).Replace(cartSource)))
			}
		})
	}
}

func TestFunctionsInOtherLanguages(t *testing.T) {
	for _, c := range [][4]string{
		{"a.go", "package a\n\nimport (\n\t\"os\"\n)\n\n// F is.\nfunc F() {\n\tos.Exit(1)\n}\n", "package main\nimport (\n\"fmt\"\n\"sort\"\n)\nfunc F() {\n    sort.Ints(nil)\n}\nfunc main() {\n    F()\n}",
			"package a\n\nimport (\n\t\"os\"\n\t\"sort\"\n)\n\n// F is.\nfunc F() {\n\tsort.Ints(nil)\n}\n"},
		{"a.js", "import {a} from 'x'\nclass A {\n  F() {\n    a()\n  }\n}\n", "import {a, b} from 'x'\nF() {\n    b()\n}", "import {a, b} from 'x'\nclass A {\n  F() {\n    b()\n  }\n}\n"},
		{"A.java", "class A {\n    @Override\n    int F() {\n        return 1;\n    }\n}\n", "int F() {\n        return 2;\n    }", "class A {\n    @Override\n    int F() {\n        return 2;\n    }\n}\n"},
		{"a.sh", "#!/bin/sh\nF() {\n  echo a\n}\nF\n", "F() {\n\tcat <<E\n\tb\nE\n}\nF", "#!/bin/sh\nF() {\n  cat <<E\n\tb\nE\n}\nF\n"},
	} {
		w := newWorkspace(t)
		w.put(c[0], c[1])
		w.succeeds("edit_function", function(c[0], "F", c[2]))
		w.holds(c[0], c[3])
	}
}

func TestAFunctionEditSaysWhatIsWrong(t *testing.T) {
	w := newWorkspace(t)
	w.put("cart.py", cartSource)
	w.put("notes.txt", "a\n")
	w.fails("edit_function", function("cart.py", "sum", "def sum(): pass"), "tax, total")
	w.fails("edit_function", function("cart.py", "tax", "return 2"), "starting from: def tax(x):")
	w.fails("edit_function", function("cart.py", "tax", "def tax(x):\nreturn 2"), "indented")
	w.fails("edit_function", function("cart.py", "tax", "def tax(x):\n    return (2"), "do not pair up")
	w.fails("edit_function", function("cart.py", "tax", "import os\ndef tax(x):\n\n  return 0\nprint(1)"), "that is the same code as before")
	w.fails("edit_function", function("notes.txt", "a", "a"), "Use edit_file")
	w.fails("edit_function", function("new.py", "a", "a"), "write_file")
	w.holds("cart.py", cartSource)
}

func TestOnlyAFunctionThatWasShownIsReplaced(t *testing.T) {
	w := newModelsWorkspace(t)
	w.put("cart.py", cartSource)
	total := function("cart.py", "total", "def total(self):\n    return 2")
	w.fails("edit_function", total, "you have not read total")
	w.succeeds("read_file", args{"path": "cart.py", "limit": 13})
	w.fails("edit_function", total, "you have not read total")
	w.succeeds("edit_function", function("cart.py", "tax", "def tax(x):\n    return 2"))
	w.succeeds("read_file", args{"path": "cart.py"})
	w.put("cart.py", cartSource)
	w.fails("edit_function", total, "has changed since")
}
