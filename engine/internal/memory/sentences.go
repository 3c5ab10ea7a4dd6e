package memory

import (
	"regexp"
	"strings"
)

// mostHeard is how much of a message can be the user's own words, in bytes.
const mostHeard = 4096

var (
	// opaque is where neither a cue nor a full stop counts.
	opaque      = pattern(`"[^"]*"|“[^”]*”|「[^」]*」|` + "`[^`]*`" + `|\B'[^']*'\B|\b(e\.g|i\.e|vs|mrs?|ms|dr)\.`)
	sentenceEnd = pattern(`[.!?]+(\s+|$)|[。！？\n]+\s*`)
	materialAt  = pattern("(?m)\n[ \t\r]*\n|^[ \t]*(>|```|~~~|---)")
	// handingOver ends where a text begins that the user wants worked on.
	handingOver = pattern(`(\b(translate|summari[sz]e|proofread|rewrite|rephrase|review|explain|classify|check|read|following|below|here is|here's|` +
		`says?|said|wrote|reads|contains?)\b|翻译|总结|润色|解释|如下|以下|下面|写道|说)[^\n:：]*?(: |[:：]?\r?\n|：)|\bthis( \w+)?: `)
	// vouching looks like that, but what follows is the user's own fact.
	vouching     = pattern(`\b` + remembering + `( (this|these|the following)( \w+)?)?` + forLater + `?: `)
	handingFacts = pattern(`^\s*(please |请|帮我)*((remember|memori[sz]e)( this| these| the following)?( \w+)?|记住(这些|以下|下面的)?(内容|几点)?)[:：.。]?[ \t\r]*\n\s*`)
	bullet       = pattern(`^([-*•]|\d+[.)]) +`)
)

// sentence is a piece of text, and a copy of the same length in which quotations are blanked.
type sentence struct{ text, plain string }

func (s sentence) slice(from, to int) sentence {
	return sentence{s.text[from:to], s.plain[from:to]}
}

func (s sentence) from(start int) sentence {
	return s.slice(start, len(s.text))
}

func masked(text string) sentence {
	return sentence{text, blanked(text, opaque())}
}

func blanked(text string, parts *regexp.Regexp) string {
	return parts.ReplaceAllStringFunc(text, func(part string) string { return strings.Repeat("_", len(part)) })
}

func (s sentence) split() (sentences []sentence) {
	start := 0
	for _, end := range append(sentenceEnd().FindAllStringIndex(s.plain, -1), []int{0, len(s.plain)}) {
		piece := s.slice(start, end[1])
		piece = piece.slice(0, len(strings.TrimRight(piece.plain, " \t\r\n")))
		if start = end[1]; piece.text != "" {
			piece = piece.from(len(piece.plain) - len(strings.TrimLeft(piece.plain, " \t")))
			sentences = append(sentences, piece.from(len(bullet().FindString(piece.plain))))
		}
	}
	return sentences
}

// ownWords parts what the user wrote from what they piped, pasted or quoted. Nothing marks the join,
// so their words end with the first paragraph, or sooner where they hand a text over.
func ownWords(message string) (own []sentence, material string) {
	message = strings.TrimSpace(message)
	end := min(len(message), mostHeard)
	if at := materialAt().FindStringIndex(message[:end]); at != nil {
		end = at[0]
	}
	whole := masked(message[:end])
	if at := handingOver().FindStringIndex(blanked(whole.plain, vouching())); at != nil {
		end = at[1]
	}
	own = whole.slice(0, end).split()
	if end == mostHeard && len(own) > 0 { // the last was cut short
		own = own[:len(own)-1]
	}
	return own, message[end:]
}

// listedFacts returns the sentences under a line such as "Remember these:". The user vouches for those, wherever they came from.
func listedFacts(message string) []sentence {
	lead := handingFacts().FindString(message[:min(len(message), mostHeard)])
	if lead == "" || len(message) > mostHeard {
		return nil
	}
	return masked(message[len(lead):]).split()
}
