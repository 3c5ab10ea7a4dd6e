package nearmiss

import "strings"

// maxTries bounds the places that hold the right words, but not as whole words or lines.
const maxTries = 1000

// locate finds the one part of text with the words of from. It takes in the indentation of its first line,
// and as many line breaks at each end as from has.
func locate(text string, from tokens) (start, end int, err error) {
	words := from.words()
	if words == "" {
		return 0, 0, ErrNoPlace
	}
	lines := squash(text)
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
	start, end = unsquash(text, flat[:at]), unsquash(text, flat[:at+len(words)-1])+1
	if lines[at-1] == '\n' {
		start = widenLeft(text, start, strings.Count(from[0], "\n"))
	}
	if from.last() != "" {
		end = widenRight(text, end, strings.Count(from.last(), "\n"))
	}
	return start, end, nil
}

// squash makes each gap one space, or one line break if it holds any, and puts a line break at each end.
func squash(text string) string {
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

// unsquash returns where, in text, the first word after a flat prefix goes on.
func unsquash(text, prefix string) int {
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
	return outside == '\n' || gap == "" && (!inName(outside) || !inName(inside))
}

func inName(b byte) bool {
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
		if lineBreaks--; lineBreaks >= 0 && breaks(line) {
			end += len(line)
		}
	}
	return end
}
