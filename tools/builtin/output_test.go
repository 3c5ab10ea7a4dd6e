package builtin_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"agent/reins/tools"
)

func jumble(random *rand.Rand, most int, pieces ...string) string {
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestCapKeepsBothEndsWithinTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	notice := regexp.MustCompile(`(?s)^(.*)\n\[(\d+) bytes cut\. [^\n]*\]\n(.*)$`)
	for range 2000 {
		raw, limit := jumble(random, 400, "a", "word ", "\n", "你", "🙂", "\xff"), random.IntN(600)
		text, got := strings.ToValidUTF8(raw, "\uFFFD"), tools.Cap(raw, limit)
		if len(got) > limit || !utf8.ValidString(got) || len(text) <= limit && got != text {
			t.Fatalf("Cap(%q, %d) = %q", raw, limit, got)
		}
		if len(text) <= limit || limit < 150 {
			continue
		}
		parts := notice.FindStringSubmatch(got)
		if parts == nil {
			t.Fatalf("no notice in %q", got)
		}
		head, cut, tail := parts[1], parts[2], parts[3]
		if head == "" || tail == "" || !strings.HasPrefix(text, head) || !strings.HasSuffix(text, tail) || cut != fmt.Sprint(len(text)-len(head)-len(tail)) {
			t.Fatalf("Cap(%q, %d) = %q", raw, limit, got)
		}
	}
}
