// Package spelling finds the name that a mistyped word was meant to be.
package spelling

import (
	"strings"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"
)

// Nearest returns the first of the names closest to word, or "" if none is within one edit for every four letters.
// An edit adds, drops or changes a letter, or swaps it with the next. Case is ignored.
func Nearest(word string, names []string) string {
	word = strings.ToLower(word)
	nearest, fewest, typed := "", 0, utf8.RuneCountInString(word)
	for _, name := range names {
		length := utf8.RuneCountInString(name)
		allowed := max(1, length/4)
		if typed > length+allowed { // a long paste would be slow to compare
			continue
		}
		if n := edlib.OSADamerauLevenshteinDistance(word, strings.ToLower(name)); n <= allowed && (nearest == "" || n < fewest) {
			nearest, fewest = name, n
		}
	}
	return nearest
}
