package dialect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// turnMarkers are the markers around a turn that passSpecialToken would miss, or would leave a word of.
var turnMarkers = []string{
	"<|im_start|>assistant", "<|start_header_id|>assistant", "<|start_of_role|>assistant",
	"<start_of_turn>model", "<start_of_turn>", "<end_of_turn>", "<|turn>model", "<turn|>", "<eos>",
	"[INST]", "[/INST]", "<tool_response>", "</tool_response>",
}

// passStray passes a marker that is no part of a call.
func passStray(c *cursor) (step, bool) {
	start := c.at
	switch {
	case !c.seesByte("<["):
		return words, false
	case !passFiller(c) && !passCallMarker(c) && !passSpecialToken(c):
		return words, false
	case isMentioned(c, start):
		return words, true
	}
	return markup, true
}

// passFiller passes a dialect's filler, or a marker around a turn.
func passFiller(c *cursor) bool {
	// Anywhere but at the end, </s> is HTML.
	return passDialectFiller(c) || c.eat(turnMarkers...) || c.try(func() bool { return c.pass("</s>") && c.ended() })
}

func passDialectFiller(c *cursor) bool {
	return slices.ContainsFunc(dialects, func(d dialect) bool { return c.eat(d.fillers...) })
}

// passCallMarker passes a marker that opens a call or belongs inside one.
func passCallMarker(c *cursor) bool {
	return slices.ContainsFunc(dialects, func(d dialect) bool { return c.eat(d.opens...) || c.eat(d.inner...) })
}

// passSpecialToken passes any special token of the form <|name|>.
func passSpecialToken(c *cursor) bool {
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

// isMentioned reports whether the tag just passed is used as a word in a sentence. A special token never is.
func isMentioned(c *cursor, start int) bool {
	before := strings.TrimRight(c.text[:start], " ")
	if before == "" || strings.ContainsAny(c.text[start:c.at], "|｜") {
		return false
	}
	last := before[len(before)-1]
	spaced := len(before) < start && (isWord(last) || last == ',') && last != '.'
	return (spaced || strings.IndexByte(`("'*`, last) >= 0) && sentenceGoesOn(c)
}

// sentenceGoesOn reports whether punctuation comes next, or on this line a letter that is not a capital.
func sentenceGoesOn(c *cursor) bool {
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

// passCloser passes a closing tag, if only white space comes before it.
func passCloser(c *cursor, tag string) {
	c.try(func() bool { c.space(); return c.eat(tag) })
}
