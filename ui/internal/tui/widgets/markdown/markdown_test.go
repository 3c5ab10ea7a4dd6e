package markdown

import (
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
)

func newRenderer(t testing.TB, name string, profile termenv.Profile) *Renderer {
	t.Helper()
	theme, err := themes.Catalog{}.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	lipgloss.SetColorProfile(profile)
	return New(theme)
}

func TestLayout(t *testing.T) {
	r := newRenderer(t, "dark", termenv.TrueColor)
	for name, c := range map[string]struct {
		width    int
		in, want string
	}{
		"nothing":       {20, " \n\n", ""},
		"heading":       {20, "\n## Plan\n\n\n\none\r\ntwo  \n\n", "Plan\n\none\ntwo"},
		"spans":         {40, "**a** *b* ***c*** `d` **注意：**这是", "a b c d 注意：这是"},
		"links":         {60, "[the `sum`](cart/total.go) [up](#top \"Top\")", "the sum (cart/total.go) up (#top Top)"},
		"lists":         {14, "- one two three four\n  * five six seven\n7. eight nine ten", "• one two\n  three four\n  • five six\n    seven\n7. eight nine\n   ten"},
		"Chinese":       {12, "- 这是一个很长的列表项", "• 这是一个很\n  长的列表项"},
		"quote":         {12, "> one two three\n>\n> - four", "│ one two\n│ three\n│\n│ • four"},
		"rule":          {5, "a\n---\nb", "a\n─────\nb"},
		"code":          {40, "```rust\nlet v: Vec<T> = a &amp; **b**;\n\n\t# x\n```\nafter", "  rust\n  let v: Vec<T> = a &amp; **b**;\n\n      # x\nafter"},
		"unclosed code": {8, "```\nabcd efghi", "  abcd\n  efghi"},
		"code in list":  {20, "1. Run:\n   ```\n   a *b*\n   ```\n2. Done", "1. Run:\n     a *b*\n2. Done"},
		"code in quote": {20, "> ```\n> > a\n> ```\nb", "│   > a\nb"},
		"nested fences": {20, "````\n```\na\n```\n````", "  ```\n  a\n  ```"},
		"table":         {30, "| Name | N |\n|---|--:|\n| `a|b` | 1 |\n| 中文 | 200 | extra |", "Name    N\n────  ───  ─────\na|b     1\n中文  200  extra"},
		"squeezed":      {16, "k | v\n-|-\na | one two three four<br>five", "k   v\n──  ────────────\na   one two\n    three four\n    five"},
		"stacked":       {16, "File | Why\n-|-\ncart/a.go | it was wrong\nb.go | new", "File: cart/a.go\nWhy: it was\nwrong\n\nFile: b.go\nWhy: new"},
	} {
		if got := cells.Clean(strings.Join(r.Render(c.in, c.width), "\n")); got != c.want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, c.want)
		}
	}
}

func TestWhatIsNotMarkupStaysAsWritten(t *testing.T) {
	r := newRenderer(t, "dark", termenv.Ascii)
	for _, text := range []string{
		"Vec<T> and <div>x</div>", "<think>", "<!-- note -->", "&#27;[2J &#x9b; &lt; ?a=1&copy=2", "`Vec<T> &lt; \\* a`",
		`C:\Users\me\.config \\host\share \d+\.\d+ ends\`, "__init__.py and snake_case_name", "2*3*4 and a * b * c",
		"*.go, src/**/*.ts and *.md", "handlers[i](x) m[a][b](c)", "[1]: https://example.com", "1~5 or 6~10", ">= 5",
		">>> print(1)", "#include", "    # a comment", "+ added", ":smile:", "a | b", "**unfinished", "[ ] to do",
	} {
		if got := strings.Join(r.Render(text, 80), "\n"); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestColoursFollowTheTerminal(t *testing.T) {
	const text = "# Title\n`span` **bold**\n```diff\n-old\n+new\n```\n```go\nfunc f() { ? }\n```"
	for _, name := range []string{"dark", "light"} {
		for profile, c := range map[termenv.Profile]struct{ want, never string }{
			termenv.TrueColor: {"\x1b[38;2;", "[48;"},
			termenv.ANSI256:   {"\x1b[38;5;", "38;2;"},
			termenv.ANSI:      {"\x1b[", "38;"},
			termenv.Ascii:     {"", "\x1b"},
		} {
			lines := newRenderer(t, name, profile).Render(text, 40)
			for _, line := range []string{lines[1], lines[3], lines[6]} {
				if !strings.Contains(line, c.want) || strings.Contains(line, c.never) {
					t.Errorf("%s, %s: %q", name, profile.Name(), line)
				}
			}
			if bold := strings.HasPrefix(lines[0], "\x1b[1m"); bold == (profile == termenv.Ascii) {
				t.Errorf("%s, %s: the heading is %q", name, profile.Name(), lines[0])
			}
		}
	}
}

func TestEachThemeHighlightsInItsOwnColours(t *testing.T) {
	const text = "```go\nfunc\n```"
	r := newRenderer(t, "dark", termenv.TrueColor)
	dark := r.Render(text, 40)[1]
	*r.theme = *newRenderer(t, "light", termenv.TrueColor).theme
	if light := r.Render(text, 40)[1]; light == dark {
		t.Errorf("both are %q", dark)
	}
}

func TestCodeBlocksComeOutAsWritten(t *testing.T) {
	got := CodeBlocks("1. Run:\n   ```go\n   if a {\n   \tb()\x1b[2J\n   }\n   ```\n`span`\n````\n```\n````\n~~~\nunclosed")
	if want := "if a {\n\tb()\n}|```|unclosed"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func TestAFileIsHighlightedByItsName(t *testing.T) {
	theme := newRenderer(t, "dark", termenv.TrueColor).theme
	for file, want := range map[string]bool{"a/b.PY": true, "Makefile": true, "x.yml": true, "notes.txt": false, "README": false} {
		if got := strings.Contains(Highlight(theme, "# a note", LanguageOf(file)), "\x1b"); got != want {
			t.Errorf("%s: highlighted is %t", file, got)
		}
	}
}
