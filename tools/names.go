package tools

import (
	"path"
	"strings"
)

// IsPattern reports whether text is a tool's name, in which * may stand for any text.
func IsPattern(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !strings.ContainsRune("*_-", r) && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

// Matches reports whether a tool's name fits such a pattern.
func Matches(pattern, name string) bool {
	matches, _ := path.Match(pattern, name) // a bad pattern matches nothing
	return matches
}
