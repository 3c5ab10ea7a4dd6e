// Package placeholder spots a line such as "// the rest is unchanged" that a model has put in place of real content.
package placeholder

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	longest     = 160 // bytes; a longer line is saying something
	doubtfulCut = 3   // the lines that a text must lose before a doubtful line counts
)

type likelihood int

const (
	no likelihood = iota
	doubtful
	sure
)

// Find returns a placeholder that is new in after, if content of before has gone with its coming. The file's name tells its language.
func Find(name, before, after string) (line string, found bool) {
	gone, shorter := map[string]int{}, 0
	for line := range strings.Lines(before) {
		if line = strings.TrimSpace(line); line != "" {
			gone[line]++
			shorter++
		}
	}
	var added []string
	for line := range strings.Lines(after) {
		if line = strings.TrimSpace(line); line != "" {
			shorter--
			if gone[line]--; gone[line] < 0 {
				added = append(added, line)
			}
		}
	}
	for _, line := range added {
		if l := judge(name, line); l == sure || l == doubtful && shorter >= doubtfulCut {
			return line, holdsContent(name, gone)
		}
	}
	return "", false
}

func holdsContent(name string, gone map[string]int) bool {
	for line, times := range gone {
		if times > 0 && judge(name, line) == no {
			return true
		}
	}
	return false
}

// emptied matches code with only a remark for its body, as in "func f() { /* as before */ }".
var emptied = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^.*[{\[>]\s*(/\*.*\*/|<!--.*-->|\.\.\. .*)\s*(?:[}\]]|</\w+>)[;,)]*$|^(?:pass|.*: \.\.\.)\s+(#.*)$`)
})

func judge(name, line string) likelihood {
	if len(line) > longest {
		return no
	}
	if strings.ContainsAny(line[1:], "*#!.") {
		line = emptied().ReplaceAllString(line, "$1$2")
	}
	if line == "..." && slices.Contains([]string{".py", ".pyi", ".yaml", ".yml"}, path.Ext(name)) { // it is part of these languages
		return no
	}
	dots := strings.Contains(line, "...") || strings.Contains(line, "…")
	aside := slices.ContainsFunc(asides, func(mark string) bool { return strings.HasPrefix(strings.TrimLeft(line, ".… "), mark) })
	w := tally(line)
	switch {
	case w == words{} && dots && !strings.ContainsAny(line, "=:,|"):
		return doubtful
	case dots && aside && w.unknown <= 3 && (w.same || (w.rest || w.others) && !w.startsUnknown),
		w.unknown == 0 && w.same && (w.rest || dots || w.others && (aside || w.part)),
		w.unknown == 0 && w.part && (w.rest && (aside || dots) || w.others && dots || w.same && aside),
		w.unknown <= 2 && w.rest && w.same && (aside || dots):
		return sure
	case aside && (w.unknown <= 2 && w.same || w.unknown == 0 && w.others && w.here):
		return doubtful
	}
	return no
}

// asides are the ways to open a comment or a remark.
var asides = []string{"//", "/*", "#", "--", "<!--", ";", "%", "'", `"""`, "{/*", "{#", "{{", "<%", "<#", "(", "[", "<.", "*", "_", "!", "REM ", "rem ", "::", "（", "【"}
