package dialect

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// turnMarks are the markers around a turn that token would miss, or would leave a word of.
var turnMarks = []string{
	"<|im_start|>assistant", "<|start_header_id|>assistant", "<|start_of_role|>assistant",
	"<start_of_turn>model", "<start_of_turn>", "<end_of_turn>", "<|turn>model", "<turn|>", "<eos>",
	"[INST]", "[/INST]", "<tool_response>", "</tool_response>",
}

// stray passes a marker that is no part of a call.
func (c *cursor) stray() (step, bool) {
	start := c.at
	switch {
	case !c.seesByte("<["):
		return words, false
	case !c.mark() && !c.eat(c.callMarker()...) && !c.token():
		return words, false
	case c.mentioned(start):
		return words, true
	}
	return markup, true
}

func (c *cursor) mark() bool {
	for i := range dialects {
		if c.eat(dialects[i].marks...) {
			return true
		}
	}
	// Anywhere but at the end, </s> is HTML.
	return c.eat(turnMarks...) || c.try(func() bool { return c.pass("</s>") && c.ended() })
}

// callMarker returns the marker that comes next, if it opens a call or belongs inside one.
func (c *cursor) callMarker() []string {
	for i := range dialects {
		for _, markers := range [][]string{dialects[i].opens, dialects[i].inner} {
			if marker := c.match(markers...); marker != "" {
				return []string{marker}
			}
		}
	}
	return nil
}

// token passes any special token of the form <|name|>.
func (c *cursor) token() bool {
	return c.try(func() bool {
		if !c.eat("<|", "<｜") || c.word() == "" {
			return false
		}
		for c.eat("▁") {
			c.word()
		}
		return c.eat("|>", "｜>")
	})
}

// mentioned reports whether the tag just passed is a word in a sentence. A special token never is.
func (c *cursor) mentioned(start int) bool {
	before := strings.TrimRight(c.text[:start], " ")
	if before == "" || strings.ContainsAny(c.text[start:c.at], "|｜") {
		return false
	}
	last := before[len(before)-1]
	spaced := len(before) < start && (isWord(last) || last == ',') && last != '.'
	return (spaced || strings.IndexByte(`("'*`, last) >= 0) && c.sentenceGoesOn()
}

// sentenceGoesOn reports whether punctuation comes next, or on this line a letter that is not a capital.
func (c *cursor) sentenceGoesOn() bool {
	return c.seesByte(`.,)?"'*`) || c.ahead(func() bool {
		spaced := c.eat(" ")
		if c.ended() {
			return false
		}
		if !utf8.FullRuneInString(c.rest()) {
			c.short = true
		}
		next, _ := utf8.DecodeRuneInString(c.rest())
		// Scripts with no capitals may also have no spaces.
		return spaced && unicode.IsLower(next) || unicode.Is(unicode.Lo, next) || next >= utf8.RuneSelf && unicode.IsPunct(next)
	})
}
