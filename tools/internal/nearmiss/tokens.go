package nearmiss

import "strings"

// blanks is ASCII only, as the file may not be UTF-8.
const blanks = " \t\n"

// tokens is a text as gaps and words in turn. It starts and ends with a gap, which may be empty.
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

func breaks(gap string) bool { return strings.Contains(gap, "\n") }

func indentOf(gap string) string { return gap[strings.LastIndexByte(gap, '\n')+1:] }

func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\n' }
