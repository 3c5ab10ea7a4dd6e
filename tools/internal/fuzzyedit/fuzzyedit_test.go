package fuzzyedit_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agent/reins/tools/internal/fuzzyedit"
)

const python = "class A:\n    def f():\n        x()\n        y()\n"

func TestNearMissesThatAreForgiven(t *testing.T) {
	for name, c := range map[string]struct{ text, from, to, want string }{
		"a tab short":          {"if a:\n\t\tx()\n\t\ty()\n", "\tx()\n\ty()", "\tx()\n\tz()", "if a:\n\t\tx()\n\t\tz()\n"},
		"too deep":             {"a\nb\n", "  a\n  b\n", "  a\n  c\n  b\n", "a\nc\nb\n"},
		"spaces for tabs":      {"{\n\tx()\n}", "    x()", "    if a {\n        x()\n    }", "{\n\tif a {\n\t\tx()\n\t}\n}"},
		"tabs for spaces":      {python, "\t\ty()", "\t\ty()\n\tdef g():", python + "    def g():\n"},
		"half the width":       {python, "    x()\n    y()", "    x()\n    y()\n  z = 1", python + "    z = 1\n"},
		"no indentation":       {python, "x()\ny()", "x()\nif a:\n  y()", "class A:\n    def f():\n        x()\n        if a:\n            y()\n"},
		"starts at the word":   {python, "x() \n        y()", "x()\n        y()\n    z = 1", python + "    z = 1\n"},
		"nested in a tab file": {"a  = 1\nif b:\n\tc\n", "a = 1", "if d:\n    a = 1", "if d:\n\ta  = 1\nif b:\n\tc\n"},
		"flattened":            {python, "def f():\nx()", "def g():\nx()", strings.Replace(python, "f()", "g()", 1)},
		"aligned columns":      {"a   = 1\nbcd = 2\n", "a = 1\nbcd = 2", "a = 3\nbcd = 4", "a   = 3\nbcd = 4\n"},
		"tabs between columns": {"a\t1\nb\t2\n", "a 1", "a 5", "a\t5\nb\t2\n"},
		"collapsed lines":      {python, "x() y()", "x() z()", strings.Replace(python, "y()", "z()", 1)},
		"only old collapsed":   {python, "x() y()", "x()\n        y()\n        z()", python + "        z()\n"},
		"a lost blank line":    {"a\n\nb\n", "a\nb", "a\nc", "a\n\nc\n"},
		"trailing blanks":      {"a  \nb\t\nc\n", "a\nb\n", "a\nB\n", "a  \nB\t\nc\n"},
		"added blanks":         {"a\nb", "a \nb \n", "a \nc \n", "a\nc"},
		"a deletion":           {python, "\tx()\n", "", "class A:\n    def f():\n        y()\n"},
		"backslash n":          {"a\n\tb\n", `a\n\tb`, `a\n\tsay("c")`, "a\n\tsay(\"c\")\n"},
		"only in the old":      {"a\nb\n", `a\nb`, "a\nsay(\"\\n\")", "a\nsay(\"\\n\")\n"},
		"whole names only":     {"max  = 1\nx  = 10\nx  = 1\n", "x = 1", "x = 2", "max  = 1\nx  = 10\nx  = 2\n"},
		"within a line":        {"f(a,  b)\n", "a, b", "a, c", "f(a,  c)\n"},
	} {
		if got, err := fuzzyedit.Replace(c.text, c.from, c.to); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestNearMissesThatAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		text, from, to string
		want           error
	}{
		"other words":            {python, "x()\nz()", "a", fuzzyedit.ErrNoPlace},
		"only blanks":            {python, "\t\n", "a", fuzzyedit.ErrNoPlace},
		"not the line's start":   {"# x()\n", "    x()", "    y()", fuzzyedit.ErrNoPlace},
		"too long":               {python, "x() y()", strings.Repeat("z", 1<<17), fuzzyedit.ErrNoPlace},
		"two places":             {"\ta\n\t\ta\n", "  a", "  b", fuzzyedit.ErrManyPlaces},
		"white space alone":      {python, "\tx()", "\t\tx()", fuzzyedit.ErrLayout},
		"a line into flat text":  {python, "def f():\nx()", "def f():\nw()\nx()", fuzzyedit.ErrLayout},
		"a line into one line":   {python, "x() y()", "x() w() y()", fuzzyedit.ErrLayout},
		"a row without its tabs": {"a\t1\n", "a 1", "a 1\nb 2", fuzzyedit.ErrLayout},
		"left of the margin":     {"a\nb\n", "\ta\n\tb", "\ta\nc", fuzzyedit.ErrLayout},
		"nested or level":        {"if a:\n    x  = 1\n", "x = 1", "x = 1\n    y = 2", fuzzyedit.ErrLayout},
		"half a level":           {"a\n\tb\n", "a\n    b", "a\n    b\n  c", fuzzyedit.ErrLayout},
		"the next line":          {python, "\tx()\n\t", "\tx()\n\tawait ", fuzzyedit.ErrLayout},
		"backslash n in quotes":  {"a\nb\n", `a\nb`, `a\nsay("\n")`, fuzzyedit.ErrLayout},
	} {
		if got, err := fuzzyedit.Replace(c.text, c.from, c.to); !errors.Is(err, c.want) {
			t.Errorf("%s: got %q, %v; want %v", name, got, err, c.want)
		}
	}
}

type line struct {
	depth int
	text  string
}

func render(lines []line, step string, shift int, gap, end string) string {
	var out strings.Builder
	for _, l := range lines {
		out.WriteString(strings.Repeat(step, l.depth+shift) + strings.ReplaceAll(l.text, " ", gap) + end)
	}
	return out.String()
}

// The file and the edit each have their own style. The outcome must be the edit as meant, or, seldom, a refusal.
func TestAForgivenEditIsTheEditThatWasMeant(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	const trials = 5000
	refused := 0
	for range trials {
		lines := []line{{0, "top"}, {1, "second"}}
		for i := range 8 {
			lines = append(lines, line{max(lines[i+1].depth+random.IntN(3)-1, 0), fmt.Sprintf("v%d = %d", i, random.IntN(2))})
		}
		start := 2 + random.IntN(5)
		end := start + 1 + random.IntN(3)
		changed := slices.Clone(lines[start:end])
		at := random.IntN(len(changed))
		changed = slices.Insert(changed, at+1, line{max(changed[at].depth+random.IntN(3)-1, 0), "new = 1"})
		changed[random.IntN(len(changed))].text = "other = 0"

		shallowest := slices.MinFunc(changed, func(a, b line) int { return a.depth - b.depth }).depth
		step, theirs, shift := pick("\t", "  ", "    "), pick("\t", "  ", "    "), max(random.IntN(3)-1, -shallowest)
		text, lineEnd := render(lines, step, 0, " ", "\n"), pick("\n", " \n", `\n`)
		from, to := render(lines[start:end], theirs, shift, pick(" ", "  "), lineEnd), render(changed, theirs, shift, " ", lineEnd)
		want := render(slices.Concat(lines[:start], changed, lines[end:]), step, 0, " ", "\n")

		if len(theirs) > len(step) && render(lines[end-1:end], theirs, shift, "", "") == render(lines[end-1:end], step, 0, "", "") {
			continue // its indentation is right by chance, so its wider steps are taken as written
		}
		got, err := fuzzyedit.Replace(text, from, to)
		if errors.Is(err, fuzzyedit.ErrLayout) {
			refused++
		} else if strings.ReplaceAll(got, " \n", "\n") != want {
			t.Fatalf("%q to %q in\n%s\ngave %v\n%s", from, to, text, err, got)
		}
	}
	if refused > trials/10 {
		t.Errorf("%d of %d were refused", refused, trials)
	}
}

func FuzzReplace(f *testing.F) {
	f.Add(python, "\tx()\n\ty()", "\tif a:\n\t\tz()")
	f.Add("a  b\n\n c", "\na b c\n", "a\n b")
	solid := strings.NewReplacer(" ", "", "\t", "", "\n", "").Replace
	f.Fuzz(func(t *testing.T, text, from, to string) {
		got, err := fuzzyedit.Replace(text, from, to)
		if err != nil || strings.Contains(from, `\n`) {
			return
		}
		text, from, to, got = solid(text), solid(from), solid(to), solid(got)
		for i := range len(text) {
			if rest, ok := strings.CutPrefix(text[i:], from); ok && got == text[:i]+to+rest {
				return
			}
		}
		t.Errorf("more than white space was forgiven: %q", got)
	})
}

func TestAWordAddedToACollapsedListIsNotGuessedAt(t *testing.T) {
	if got, err := fuzzyedit.Replace("ash\nelm\noak\n", "ash elm", "ash elm fir"); !errors.Is(err, fuzzyedit.ErrLayout) {
		t.Errorf("got %q, %v", got, err)
	}
}
