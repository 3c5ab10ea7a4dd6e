package guard

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agent/reins/store/journal"
)

// How much repetition is babble, in bytes. Data gets more room than words, and rows the most, since a grid of zeros may be meant.
const (
	minBlank  = 1024
	minWords  = 2048
	minData   = 4096
	minRows   = 32 << 10
	minCopies = 4
	maxPeriod = 2560
	tailSize  = minCopies * maxPeriod
	stride    = 256 // between looks at the tail, which makes the work for each byte constant

	maxBabbled = 3 // replies in a row
)

// babble is the guard against a reply that repeats itself. A detector ends such a reply as it streams, and this counts them.
type babble struct {
	replies int // in a row
}

func (b *babble) addReply(reply journal.Reply) {
	if b.replies++; !reply.Babbled {
		b.replies = 0
	}
}

func (b *babble) judge() Verdict {
	const key = "babble"
	switch replies := b.replies; {
	case replies == 0:
		return Verdict{}
	case replies >= maxBabbled:
		return Verdict{Guard: key, Note: fmt.Sprintf("the model repeated itself in %d replies in a row", replies), Pause: true}
	}
	return Verdict{
		Guard: key, Note: "the reply kept repeating itself, and was ended",
		Hint: "Your reply kept repeating the same text, so it was stopped. Do not go on with it. Make one tool call, or give a short answer.",
	}
}

// detector looks for repetition at the end of one growing text.
type detector struct {
	looked  int // the text's length at the last look
	found   bool
	borders []int
}

func (d *detector) babbles(text string) bool {
	if len(text) >= d.looked+stride {
		d.looked, d.found = len(text), endsBlank(text) || d.endsInCopies(text)
	}
	return d.found
}

// endsBlank reports whether a text ends in a long run of white space, which may be escaped as in a JSON string.
func endsBlank(text string) bool {
	if len(text) < minBlank {
		return false
	}
	end := text[len(text)-minBlank:]
	for i := 1; i < len(end); i++ {
		escaped := end[i-1] == '\\' && strings.IndexByte("nrt", end[i]) >= 0
		if !escaped && strings.IndexByte(" \n\r\t\\", end[i]) < 0 {
			return false
		}
	}
	return true
}

func (d *detector) endsInCopies(text string) bool {
	span, period := d.copies(text[max(0, len(text)-tailSize):])
	if span < minWords {
		return false
	}
	copies := text[len(text)-minCopies*period:]
	if isRows(copies) {
		end := text[max(0, len(text)-minRows):]
		return len(end) == minRows && strings.HasPrefix(end, end[period:])
	}
	return span >= minData || isWords(copies)
}

// copies finds the longest ending that repeats itself.
// It runs Knuth, Morris and Pratt's failure function backwards, which gives each suffix's shortest period.
func (d *detector) copies(text string) (span, period int) {
	last := len(text) - 1
	d.borders = append(d.borders[:0], 0)
	border := 0
	for i := 1; i <= last; i++ {
		for border > 0 && text[last-i] != text[last-border] {
			border = d.borders[border-1]
		}
		if text[last-i] == text[last-border] {
			border++
		}
		d.borders = append(d.borders, border)
		if length := i + 1; length >= minCopies*(length-border) {
			span, period = length, length-border
		}
	}
	return span, period
}

// row matches a line of a table, of delimited fields or of numbers. In prose, a space follows each comma.
var row = lazyPattern(`^\|.*\|$|\t|^([^,;]*[,;]\S)+[^,;]*,*$|^[^\pL]*[,; ][^\pL]*$`)

// isRows reports whether a text is rows of data, perhaps inside a JSON string. The first and last lines may be partial, so they do not count.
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
