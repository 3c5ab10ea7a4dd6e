// Package lists words lists and counts for the engine's messages.
package lists

import (
	"fmt"
	"slices"
	"strings"
)

// MostNamed is how many items a message names, where it has room.
const MostNamed = 20

// FirstFew joins the first items, and counts the rest: "a, b and 3 more".
func FirstFew(names []string, most int) string {
	text := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// Plural is "1 round" or "2 rounds".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Distinct drops the later copies of each item, in place.
func Distinct[Item comparable](items []Item) []Item {
	seen := map[Item]bool{}
	return slices.DeleteFunc(items, func(item Item) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}
