// Package spelling finds the name that a mistyped word was meant to be.
package spelling

import "strings"

// Nearest returns the first of the names closest to word, or "" if none is close: within one slip for
// every four letters. A slip is a letter added, dropped, changed or swapped with the next. Case is ignored.
func Nearest(word string, names []string) string {
	typed := []rune(strings.ToLower(word))
	nearest, fewest := "", 0
	for _, name := range names {
		meant := []rune(strings.ToLower(name))
		allowed := max(1, len(meant)/4)
		if len(typed) > len(meant)+allowed {
			continue
		}
		if n := slips(typed, meant); n <= allowed && (nearest == "" || n < fewest) {
			nearest, fewest = name, n
		}
	}
	return nearest
}

// slips is the optimal string alignment distance.
func slips(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-2][j-2])
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
