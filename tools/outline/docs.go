package outline

import (
	"slices"
	"strings"
)

// DocstringEnd returns the last line of a Python function's docstring, or 0.
func (f *File) DocstringEnd(s Statement) int {
	if s.Body == 0 {
		return 0
	}
	last := s.Body
	for last < s.Last && f.InString[last] {
		last++
	}
	if code := strings.TrimLeft(strings.TrimSpace(strings.Join(f.Code[s.Body-1:last], "")), "ru"); code == "" || strings.Trim(code, `"`) != "" {
		return 0
	}
	return last
}

// WithoutBody returns a text with "..." for the body of one function. It returns "" unless a comment or a docstring
// is left to say what the function does.
func WithoutBody(path, text, name string) string {
	f, err := Parse(path, text)
	if err != nil {
		return ""
	}
	found := f.Find(name)
	if len(found) != 1 || !found[0].Sure {
		return ""
	}
	s := found[0]
	before, after := f.aroundBody(s)
	if s.Comment == s.First && f.DocstringEnd(s) == 0 || before == 0 || after-before < 2 {
		return ""
	}
	return strings.Join(slices.Concat(f.Lines[:before], []string{Indent(f.Lines[s.Head-1]) + "    ..."}, f.Lines[after-1:]), "\n")
}

// aroundBody returns the last line before a function's body, or 0, and the first line after it.
func (f *File) aroundBody(s Statement) (before, after int) {
	if f.Language == Python {
		return max(s.Body-1, f.DocstringEnd(s)), s.Last + 1
	}
	open := 0 // parentheses, as a signature may span lines and hold braces
	for line := s.Head; line < s.Last; line++ {
		code := strings.TrimSpace(f.Code[line-1])
		if open += strings.Count(code, "(") - strings.Count(code, ")"); open == 0 && (f.Language == Ruby || strings.HasSuffix(code, "{")) {
			return line, s.Last
		}
	}
	return 0, s.Last
}
