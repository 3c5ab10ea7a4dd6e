// Package elision detects a comment, such as "// the rest is unchanged", that a model has written in place of real content.
// It looks at the comment's punctuation and at the lines that are lost, never at its words. Start at [Find].
package elision

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"
)

// minLostLines is how many lines of content must be lost for a comment without an ellipsis to count.
const minLostLines = 3

// Find returns a comment that is new in after and stands where content of before has gone. name gives the file's language.
func Find(name, before, after string) (line string, found bool) {
	was, now := nonBlankLines(before), nonBlankLines(after)
	gone := map[string]int{} // below zero for a new line
	for _, line := range was {
		gone[line]++
	}
	for _, line := range now {
		gone[line]--
	}
	isNewComment := func(line string) bool { return gone[line] < 0 && kindOf(name, line) != content }
	if !slices.ContainsFunc(now, isNewComment) {
		return "", false
	}
	old := strings.Join(was, "\n") + "\n"
	for _, edit := range udiff.Lines(old, strings.Join(now, "\n")+"\n") {
		// A line that has only moved is not lost, and nor is one that has been commented out.
		added := nonBlankLines(edit.New)
		lost := slices.DeleteFunc(nonBlankLines(old[edit.Start:edit.End]), func(line string) bool {
			return gone[line] <= 0 || kindOf(name, line) != content
		})
		for i, line := range added {
			if !isNewComment(line) || slices.ContainsFunc(lost, func(was string) bool { return commentsOut(line, was) }) {
				continue
			}
			shortfall := len(lost) - (len(added) - 1)
			// A comment that new content follows is about that content.
			if kindOf(name, line) == ellipsisComment && shortfall > 0 || i == len(added)-1 && shortfall >= minLostLines {
				return line, true
			}
		}
	}
	return "", false
}

func commentsOut(comment, line string) bool {
	return strings.Trim(comment, commentMarks) == strings.Trim(line, commentMarks)
}

func nonBlankLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// lineKind classifies a line by its punctuation.
type lineKind int

const (
	content         lineKind = iota
	comment                  // a comment, a bare ellipsis, or in a document a line in brackets
	ellipsisComment          // a comment whose text starts with an ellipsis
)

const (
	maxCommentLength = 160 // bytes; a longer comment is real content
	commentMarks     = "/*#-<!>;%{}()[]（）【】 \t"
)

var (
	documents      = []string{".md", ".markdown", ".txt", ".rst", ".adoc", ""}
	cFamily        = []string{".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".m", ".rs", ".css", ".scss"} // where # opens code
	ellipsisIsCode = []string{".py", ".pyi", ".yaml", ".yml"}                                         // where ... is code

	commentOpeners = []string{"//", "/*", "-- ", "<!--", "; ", ";;", "% ", "{/*", "{#", "<%#", "<#", "REM ", "rem ", ":: "}

	// commentOnlyBody matches code with only a comment for its body, as in "func f() { /* as before */ }".
	commentOnlyBody = pattern(`^.*[{\[>]\s*(/\*.*\*/|<!--.*-->|\.\.\. .*)\s*(?:[}\]]|</\w+>)[;,)]*$|^(?:pass|.*: \.\.\.)\s+(#.*)$`)
	// bracketed matches a line that is all in one pair of brackets.
	bracketed = pattern(`^[*_]*[(\[（【][^()\[\]]*[)\]）】][*_]*$`)
	// leadingEllipsis matches an ellipsis that cannot be a spread, as "...rest" is.
	leadingEllipsis = pattern(`^[(\[]?(\.{3,}(\s|$|[)\]])|…)`)
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// kindOf classifies a line that has been trimmed of white space.
func kindOf(name, line string) lineKind {
	ext := strings.ToLower(path.Ext(name))
	if len(line) > maxCommentLength || line == "..." && slices.Contains(ellipsisIsCode, ext) {
		return content
	}
	if strings.Contains(line, "/*") || strings.Contains(line, "...") || strings.ContainsAny(line[1:], "#!") {
		line = commentOnlyBody().ReplaceAllString(line, "$1$2")
	}
	if !isComment(ext, line) {
		return content
	}
	words := strings.Trim(line, commentMarks)
	if text := strings.TrimLeft(words, ".…"); text != "" && (strings.HasPrefix(words, "...") || strings.HasPrefix(words, "…")) {
		return ellipsisComment
	}
	return comment
}

func isComment(ext, line string) bool {
	switch line[0] {
	case '#':
		heading := ext == ".md" || ext == ".markdown"
		return !heading && !slices.Contains(cFamily, ext) && !strings.HasPrefix(line, "#!")
	case '.', '(', '[', '*', '_', "…"[0], "（"[0], "【"[0]:
		return leadingEllipsis().MatchString(line) || slices.Contains(documents, ext) && bracketed().MatchString(line)
	}
	return slices.ContainsFunc(commentOpeners, func(mark string) bool { return strings.HasPrefix(line, mark) })
}
