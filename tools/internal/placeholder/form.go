package placeholder

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A form is what a line's punctuation makes of it.
type form int

const (
	content form = iota
	remark       // a comment, a bare ellipsis, or in a document a line in brackets
	elision      // a remark whose words an ellipsis leads into
)

const (
	longest      = 160 // bytes; a longer line is saying something
	commentMarks = "/*#-<!>;%{}()[]（）【】 \t"
)

var (
	documents = []string{".md", ".markdown", ".txt", ".rst", ".adoc", ""}
	cFamily   = []string{".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".m", ".rs", ".css", ".scss"} // where # opens code
	dotted    = []string{".py", ".pyi", ".yaml", ".yml"}                                         // where ... is code

	commentOpeners = []string{"//", "/*", "-- ", "<!--", "; ", ";;", "% ", "{/*", "{#", "<%#", "<#", "REM ", "rem ", ":: "}

	// emptied matches code with only a comment for its body, as in "func f() { /* as before */ }".
	emptied = pattern(`^.*[{\[>]\s*(/\*.*\*/|<!--.*-->|\.\.\. .*)\s*(?:[}\]]|</\w+>)[;,)]*$|^(?:pass|.*: \.\.\.)\s+(#.*)$`)
	// bracketed matches a line that is all in one pair of brackets.
	bracketed = pattern(`^[*_]*[(\[（【][^()\[\]]*[)\]）】][*_]*$`)
	// setOff matches an ellipsis that cannot be a spread, as "...rest" is.
	setOff = pattern(`^[(\[]?(\.{3,}(\s|$|[)\]])|…)`)
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// formOf takes a line with no white space around it.
func formOf(name, line string) form {
	ext := strings.ToLower(path.Ext(name))
	if len(line) > longest || line == "..." && slices.Contains(dotted, ext) {
		return content
	}
	if strings.Contains(line, "/*") || strings.Contains(line, "...") || strings.ContainsAny(line[1:], "#!") {
		line = emptied().ReplaceAllString(line, "$1$2")
	}
	if !isRemark(ext, line) {
		return content
	}
	words := strings.Trim(line, commentMarks)
	if text := strings.TrimLeft(words, ".…"); text != "" && (strings.HasPrefix(words, "...") || strings.HasPrefix(words, "…")) {
		return elision
	}
	return remark
}

func isRemark(ext, line string) bool {
	switch line[0] {
	case '#':
		heading := ext == ".md" || ext == ".markdown"
		return !heading && !slices.Contains(cFamily, ext) && !strings.HasPrefix(line, "#!")
	case '.', '(', '[', '*', '_', "…"[0], "（"[0], "【"[0]:
		return setOff().MatchString(line) || slices.Contains(documents, ext) && bracketed().MatchString(line)
	}
	return slices.ContainsFunc(commentOpeners, func(mark string) bool { return strings.HasPrefix(line, mark) })
}
