package model

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// headSize is how far into a guided reply its tool's name and the start of an answer are looked for.
const headSize = 1024

var guidedHead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*\{\s*"name"\s*:\s*"([^"]*)"(\s*,\s*"arguments"\s*:\s*\{\s*"text"\s*:\s*")?`)
})

// answerStream decodes the answer in a guided reply as that grows, so that it streams and no JSON shows.
type answerStream struct {
	next int // where decoding goes on; 0 until the answer's string has begun
	text strings.Builder
}

// show returns the answer so far, or the name of the tool that is being called instead.
func (s *answerStream) show(soFar string) (text, calling string) {
	if s.next == 0 {
		head := guidedHead().FindStringSubmatch(soFar[:min(len(soFar), headSize)])
		switch {
		case head != nil && head[1] != answerTool.Name:
			return "", head[1]
		case head == nil || head[2] == "":
			return "", ""
		}
		s.next = len(head[0])
	}
	for {
		piece, size := nextInString(soFar[s.next:])
		if size == 0 {
			return s.text.String(), ""
		}
		s.text.WriteString(piece)
		s.next += size
	}
}

// nextInString decodes one character of a JSON string. The size is 0 at its end, or if more must come first.
func nextInString(rest string) (piece string, size int) {
	switch {
	case !utf8.FullRuneInString(rest) || rest[0] == '"':
		return "", 0
	case rest[0] != '\\':
		_, size = utf8.DecodeRuneInString(rest)
		return rest[:size], size
	}
	size = len(`\n`)
	if strings.HasPrefix(rest, `\u`) {
		size = len(`\u00e9`)
		if len(rest) >= size && strings.ContainsAny(rest[2:3], "dD") && strings.ContainsAny(rest[3:4], "89abAB") {
			size *= 2 // a surrogate pair
		}
	}
	if len(rest) < size {
		return "", 0
	}
	if json.Unmarshal([]byte(`"`+rest[:size]+`"`), &piece) != nil {
		return `\`, 1
	}
	return piece, size
}
