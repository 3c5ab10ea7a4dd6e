package guard

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// How much repetition is babble, in bytes. Data gets more room than words, and rows the most, since a grid of zeros may be meant.
const (
	leastBlank     = 1024
	leastWords     = 2048
	leastData      = 4096
	leastRows      = 32 << 10
	leastCopies    = 4
	longestPassage = 2560
	tailSize       = leastCopies * longestPassage
	stride         = 256 // between looks at the tail, which makes the work for each byte constant

	mostBabbled = 3 // replies in a row
)

// row matches a line of a table, of delimited fields or of numbers. In prose, a space follows each comma.
var row = pattern(`^\|.*\|$|\t|^([^,;]*[,;]\S)+[^,;]*,*$|^[^\pL]*[,; ][^\pL]*$`)

// Babbling returns a watcher for one stream, or nil if the guard is off.
// It is called with all the text and reasoning so far, and reports whether either ends in repetition.
func (s *Set) Babbling() func(text, reasoning string) bool {
	if !s.config.Babble {
		return nil
	}
	var said, thought watcher
	return func(text, reasoning string) bool { return said.babbles(text) || thought.babbles(reasoning) }
}

func (s *Set) babble() Verdict {
	const key = "babble"
	switch replies := s.runs.babbled; {
	case replies == 0:
		return Verdict{}
	case replies >= mostBabbled:
		return Verdict{Guard: key, Note: fmt.Sprintf("the model repeated itself in %d replies in a row", replies), Pause: true}
	}
	return Verdict{
		Guard: key, Note: "the reply kept repeating itself, and was ended",
		Hint: "Your reply kept repeating the same text, so it was stopped. Do not go on with it. Make one tool call, or give a short answer.",
	}
}

type watcher struct {
	looked  int // the text's length at the last look
	found   bool
	borders []int
}

func (w *watcher) babbles(text string) bool {
	if len(text) >= w.looked+stride {
		w.looked, w.found = len(text), endsBlank(text) || w.endsInCopies(text)
	}
	return w.found
}

// endsBlank allows for white space that is escaped in a JSON string.
func endsBlank(text string) bool {
	if len(text) < leastBlank {
		return false
	}
	end := text[len(text)-leastBlank:]
	for i := 1; i < len(end); i++ {
		escaped := end[i-1] == '\\' && strings.IndexByte("nrt", end[i]) >= 0
		if !escaped && strings.IndexByte(" \n\r\t\\", end[i]) < 0 {
			return false
		}
	}
	return true
}

func (w *watcher) endsInCopies(text string) bool {
	span, period := w.copies(text[max(0, len(text)-tailSize):])
	if span < leastWords {
		return false
	}
	copies := text[len(text)-leastCopies*period:]
	if isRows(copies) {
		end := text[max(0, len(text)-leastRows):]
		return len(end) == leastRows && strings.HasPrefix(end, end[period:])
	}
	return span >= leastData || isWords(copies)
}

// copies finds the longest ending that repeats itself.
// It runs Knuth, Morris and Pratt's failure function backwards, which gives each suffix's shortest period.
func (w *watcher) copies(text string) (span, period int) {
	last := len(text) - 1
	w.borders = append(w.borders[:0], 0)
	border := 0
	for i := 1; i <= last; i++ {
		for border > 0 && text[last-i] != text[last-border] {
			border = w.borders[border-1]
		}
		if text[last-i] == text[last-border] {
			border++
		}
		w.borders = append(w.borders, border)
		if length := i + 1; length >= leastCopies*(length-border) {
			span, period = length, length-border
		}
	}
	return span, period
}

// isRows allows for rows in a JSON string. The first and last lines may be partial, so they do not count.
func isRows(text string) bool {
	lines := strings.Split(strings.NewReplacer(`\n`, "\n", `\r`, "", `\t`, "\t").Replace(text), "\n")
	return len(lines) > 2 && !slices.ContainsFunc(lines[1:len(lines)-1], func(line string) bool { return !row().MatchString(strings.TrimSpace(line)) })
}

func isWords(text string) bool {
	letters := 0
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters += utf8.RuneLen(r)
		}
	}
	return 2*letters > len(text)
}
