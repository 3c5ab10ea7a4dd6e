// Package secret notices keys, tokens and passwords in text. It goes by their look, so it can miss one.
package secret

import (
	"regexp"
	"slices"
	"strings"
)

// shape is one look that a secret has.
type shape struct {
	kind    string
	clues   string // one of these words is in any match, in small letters: most text is spared the pattern
	pattern string // its group is the secret itself
	loose   bool   // words and names in code fit the pattern too, so the secret must have a digit
}

// given is what comes between a name and its value, in code, in a config file or in a sentence.
const given = `["']?(?:[ \t]*(?::=|=>|[:=])|[ \t]is:?)[ \t]*["'\x60]?`

var shapes = []shape{
	{"private key", "-----begin", `-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.{0,200}?)([A-Za-z0-9+/]{20,})`, false},
	{"AWS access key", "akia asia", `\b(?:AKIA|ASIA)([A-Z0-9]{16})\b`, false},
	{"GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `\b(?:gh[pousr]|github_pat)_(\w{30,})`, false},
	{"Slack token", "xox", `\bxox[abeprs]-([\w-]{20,})`, false},
	{"API key", "sk- sk_ rk_ aiza", `\b(?:sk-|[sr]k_(?:live|test)_|gsk_|AIza)([\w-]{20,})`, true},
	{"access token", "glpat- pypi-", `\b(?:glpat-|pypi-AgE)([\w-]{20,})`, false},
	{"access token", "hf_ npm_", `\b(?:hf|npm)_([A-Za-z0-9]{30,})`, false},
	{"access token", "eyj", `\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.([\w-]{16,})`, false},
	{"access token", "bearer basic", `(?i)\b(?:bearer|authorization: basic) ([\w.~+/=-]{16,})`, true},
	{"password", "://", `://[^\s:/@]*:([^\s/@]{6,})@\w`, true},
	{"password", "pass", `(?i)pass(?:word|wd|phrase)(?: (?:for|to|of)(?: [\w.@-]+){1,4})?` + given + `([^\s"'\x60]{6,})`, true},
	{"password", "pass", `(?i)pass(?:word|wd|phrase)(?: is|["']?[ \t]*[:=])[ \t]*["']([^\s"']{8,})["']`, false},
	{"key or token", "key secret token", `(?i)(?:(?:api|access|secret|private)[ _-]?key|secret|token)` + given + `([\w.~+/=-]{16,})`, true},
}

// Find returns the kind of secret that the text seems to hold, such as "private key", or "".
func Find(text string) (kind string) {
	small := strings.ToLower(text)
	for _, s := range shapes {
		if !slices.ContainsFunc(strings.Fields(s.clues), func(clue string) bool { return strings.Contains(small, clue) }) {
			continue
		}
		for _, match := range regexp.MustCompile(s.pattern).FindAllStringSubmatch(text, -1) {
			if !isStandIn(match[1]) && (!s.loose || strings.ContainsAny(match[1], "0123456789")) {
				return s.kind
			}
		}
	}
	return ""
}

func isStandIn(value string) bool {
	has := func(mark string) bool { return strings.Contains(strings.ToLower(value), mark) }
	return strings.HasPrefix(value, "$") || slices.ContainsFunc([]string{"example", "xxxx", "your", "...", "(", "[", "{", "<"}, has)
}
