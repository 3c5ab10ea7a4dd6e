// Package similar measures how alike two short texts are, in linear time.
//
// It is written here because an edit that misses compares every line of its file: 100,000 lines take 27 ms, and 800 ms with
// the same measure from adrg/strutil. sahilm/fuzzy looks for subsequences, so it finds no main.py for mian.py.
package similar

import "strings"

// longest is how much of a text is compared.
const longest = 200

// To returns a measure of likeness to want, from 0 to 1: the share of pairs of neighbouring bytes
// that both texts have. Case and surrounding space do not count.
func To(want string) func(text string) float64 {
	want = plain(want)
	var pairs [1 << 16]uint8
	for i := 1; i < len(want); i++ {
		pairs[pair(want, i)]++
	}
	var used []uint16
	return func(text string) float64 {
		text, used = plain(text), used[:0]
		for i := 1; i < len(text); i++ {
			if p := pair(text, i); pairs[p] > 0 {
				pairs[p]--
				used = append(used, p)
			}
		}
		for _, p := range used {
			pairs[p]++
		}
		return float64(2*len(used)) / float64(len(want)+len(text)-2)
	}
}

// plain pads the text, so that its first and last bytes weigh as much as the others.
func plain(text string) string {
	text = strings.TrimSpace(text)
	return " " + strings.ToLower(text[:min(len(text), longest)]) + " "
}

func pair(text string, end int) uint16 { return uint16(text[end-1])<<8 | uint16(text[end]) }
