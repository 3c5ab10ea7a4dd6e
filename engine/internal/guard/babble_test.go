package guard_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
)

// endedAt streams a text, and returns how much had come when it was ended, or 0.
func endedAt(text string, asReasoning bool) int {
	babbling := guard.New(usual(), journal.Session{}).Babbling()
	for n := 1; n <= len(text); n += 7 {
		if asReasoning && babbling("", text[:n]) || !asReasoning && babbling(text[:n], "") {
			return n
		}
	}
	return 0
}

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func drawn(random *rand.Rand, n int, pieces ...string) string {
	var text strings.Builder
	for range n {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestBabbleIsEnded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	passages := []string{"Wait, let me check that once more. ", "Wait, no, that is 1,000, so again.\n", "ha", "!", "0, ", "\n", `I will fix it.\n`, "让我再检查一下。"}
	for range 20 {
		passages = append(passages, drawn(random, 1+random.IntN(600), "the ", "cat ", "sat.", "\n"))
	}
	opening := numbered(100, "Step %d is done. ")
	for i, passage := range passages {
		limit := len(opening) + max(4096, 4*len(passage)) + 300
		if at := endedAt(opening+strings.Repeat(passage, 20_000/len(passage)), i%2 == 1); at == 0 || at > limit {
			t.Errorf("%.40q, of %d bytes, was ended at %d", passage, len(passage), at)
		}
	}
	for _, padding := range []string{drawn(random, 1400, " ", "\n", "\t"), drawn(random, 1000, " ", `\n`, `\t`)} {
		if endedAt(`{"answer": "done`+padding, false) == 0 {
			t.Errorf("%.20q was not ended", padding)
		}
	}
}

func TestRepetitiveTextIsNotBabble(t *testing.T) {
	for name, text := range map[string]string{
		"a table":        "|" + strings.Repeat("---|", 30) + "\n" + numbered(400, "| %d | yes | yes | no | n/a |\n"),
		"an empty table": strings.Repeat("|          |          |          |\n", 40),
		"rules":          numbered(20, "Part %d\n"+strings.Repeat("─", 200)+"\n"),
		"padding":        numbered(40, "%d"+strings.Repeat(" ", 300)+"|\n"),
		"a counter":      numbered(2000, "Checking item %d again. "),
		"a grid":         strings.Repeat("["+strings.Repeat("0, ", 31)+"0],\n", 32),
		"code":           numbered(200, "if err := step%d(); err != nil {\n\treturn err\n}\n"),
		"a chorus":       strings.Repeat(numbered(20, "Line %d of the chorus goes on and on\n"), 3),
	} {
		want(t, name, endedAt(text, false), 0)
	}
}

func TestRowsGetMoreRoom(t *testing.T) {
	zeros := strings.Repeat("0,", 49) + "0"
	for _, row := range []string{
		"|" + strings.Repeat(strings.Repeat(" ", 20)+"|", 4) + "\n", "| unassigned | pending | unassigned |\n",
		zeros + "\r\n", zeros + `\n`, `none\tnone\n`, "todo,nobody,,\n", "[0, 0, 0],\n",
	} {
		if at := endedAt("Here:\n"+strings.Repeat(row, 34_000/len(row)), false); at < 32<<10 {
			t.Errorf("%.40q was ended at %d", row, at)
		}
	}
}

func TestBabbleHintsAndThenPauses(t *testing.T) {
	r := start(t, usual())
	babble := func() string { return mark(r.reply(journal.Reply{Babbled: true})) }
	want(t, "story", babble()+babble()+r.play(read("a", "1"))+babble()+babble()+babble(), "bb.bbB")
	want(t, "a watcher when off", guard.New(guard.Config{}, r.session).Babbling() == nil, true)
}

func BenchmarkBabbling(b *testing.B) {
	text := numbered(10_000, "Checking item %d again. ")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		endedAt(text, false)
	}
}
