// Package tokens estimates the size of text with no tokenizer: four ASCII characters, or one of any other kind, are a token.
package tokens

import "unicode/utf8"

// gap stands where Fit has taken text out.
const gap = "\n[…]\n"

// Count returns the texts' size together, rounded up.
func Count(texts ...string) int {
	total := 0
	for _, text := range texts {
		for _, r := range text {
			total += quarters(r)
		}
	}
	return (total + 3) / 4
}

// Fit keeps as much of a text's head and tail as the limit holds.
func Fit(text string, limit int) string {
	if Count(text) <= limit {
		return text
	}
	half := (limit - Count(gap)) / 2
	if half <= 0 {
		return ""
	}
	return Head(text, half) + gap + tail(text, half)
}

// Head keeps as much of a text's start as the limit holds.
func Head(text string, limit int) string {
	left := limit * 4
	for i, r := range text {
		if left -= quarters(r); left < 0 {
			return text[:i]
		}
	}
	return text
}

func tail(text string, limit int) string {
	start := len(text)
	for left := limit * 4; start > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		if left -= quarters(r); left < 0 {
			break
		}
		start -= size
	}
	return text[start:]
}

func quarters(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	return 4
}
