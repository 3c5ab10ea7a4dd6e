package fuzzyedit

import (
	"strings"
)

// blanks is ASCII only, as the file may not be UTF-8.
const blanks = " \t\n"

// tokens is a text split into alternating gaps (white space) and words. It starts and ends with a gap, which may be empty.
type tokens []string

func split(text string) tokens {
	var all tokens
	for {
		rest := strings.TrimLeft(text, blanks)
		all = append(all, text[:len(text)-len(rest)])
		if rest == "" {
			return all
		}
		end := strings.IndexAny(rest, blanks)
		if end < 0 {
			end = len(rest)
		}
		all, text = append(all, rest[:end]), rest[end:]
	}
}

// inner runs from the first word to the last.
func (t tokens) inner() []string { return t[1 : len(t)-1] }

func (t tokens) last() string { return t[len(t)-1] }

// words is the text with one space for each gap between words.
func (t tokens) words() string {
	var words []string
	for i := 1; i < len(t); i += 2 {
		words = append(words, t[i])
	}
	return strings.Join(words, " ")
}

func hasNewline(gap string) bool { return strings.Contains(gap, "\n") }

func indentOf(gap string) string { return gap[strings.LastIndexByte(gap, '\n')+1:] }

func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\n' }

// maxTries limits how many matches are examined that turn out not to be whole words or lines.
const maxTries = 1000

// locate finds the one part of text with the words of from. It takes in the indentation of its first line,
// and as many line breaks at each end as from has.
func locate(text string, from tokens) (start, end int, err error) {
	words := from.words()
	if words == "" {
		return 0, 0, ErrNoPlace
	}
	lines := collapseSpace(text)
	flat, at := strings.ReplaceAll(lines, "\n", " "), -1
	for next, tries := 0, 0; ; next, tries = next+1, tries+1 {
		gap := strings.Index(flat[next:], words)
		if gap < 0 {
			break
		}
		next += gap
		fits := isEdge(from[0], lines[next-1], words[0]) && isEdge(from.last(), lines[next+len(words)], words[len(words)-1])
		if fits && at >= 0 || tries == maxTries {
			return 0, 0, ErrManyPlaces
		}
		if fits {
			at = next
		}
	}
	if at < 0 {
		return 0, 0, ErrNoPlace
	}
	start, end = originalOffset(text, flat[:at]), originalOffset(text, flat[:at+len(words)-1])+1
	if lines[at-1] == '\n' {
		start = widenLeft(text, start, strings.Count(from[0], "\n"))
	}
	if from.last() != "" {
		end = widenRight(text, end, strings.Count(from.last(), "\n"))
	}
	return start, end, nil
}

// collapseSpace replaces each run of white space with one space, or one newline if it has any, and adds a newline at each
// end.
func collapseSpace(text string) string {
	out := append(make([]byte, 0, len(text)+2), '\n')
	for _, b := range []byte(text + "\n") {
		switch last := len(out) - 1; {
		case !isBlank(b):
			out = append(out, b)
		case !isBlank(out[last]):
			out = append(out, ' ')
			fallthrough
		default:
			if b == '\n' {
				out[len(out)-1] = b
			}
		}
	}
	return string(out)
}

// originalOffset maps the end of a prefix of the collapsed text to an offset in text.
func originalOffset(text, prefix string) int {
	at := 0
	for left := len(prefix) - strings.Count(prefix, " "); left > 0 || isBlank(text[at]); at++ {
		if !isBlank(text[at]) {
			left--
		}
	}
	return at
}

// isEdge reports whether a match may end between two bytes: at the end of a line if from has a gap there,
// and otherwise anywhere but in a name.
func isEdge(gap string, outside, inside byte) bool {
	return outside == '\n' || gap == "" && (!isNameByte(outside) || !isNameByte(inside))
}

func isNameByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

func widenLeft(text string, start, lineBreaks int) int {
	for ; start > 0 && isBlank(text[start-1]) && (text[start-1] != '\n' || lineBreaks > 0); start-- {
		if text[start-1] == '\n' {
			lineBreaks--
		}
	}
	return start
}

func widenRight(text string, end, lineBreaks int) int {
	after := text[end:]
	gap := after[:len(after)-len(strings.TrimLeft(after, blanks))]
	if lineBreaks == 0 {
		return end + len(gap) - len(strings.TrimLeft(gap, " \t"))
	}
	for line := range strings.Lines(gap) {
		if lineBreaks--; lineBreaks >= 0 && hasNewline(line) {
			end += len(line)
		}
	}
	return end
}
