package match_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"agent/reins/tools/internal/match"
)

func FuzzTheQuickTestNeverRulesOutAMatch(f *testing.F) {
	for _, pattern := range []string{"Ab", "(?i)aB", "x|", "(zz)*a", "(zz)?b", "zz|A(b|c)+", "zz|.", "(?i)Σ", "[Aa]b", "b(", `\bAb{1,2}`} {
		f.Add(pattern, "Ab( ς")
	}
	f.Add(`(?i)größe \w+(x|yz)$`, "GRÖẞE aYz")
	f.Add("a\uFFFD", "a\xff")
	f.Fuzz(func(t *testing.T, text, line string) {
		if text == "" || !utf8.ValidString(text) || strings.ContainsAny(line, "ſ\u212A") { // an s and a k to the expression, in any case
			return
		}
		if pattern := match.Compile(text); pattern.Index(line) >= 0 && !pattern.MayBeIn(line) {
			t.Errorf("%q is in %q", text, line)
		}
	})
}
