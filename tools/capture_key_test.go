package tools

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func TestTheKeyIsHiddenHoweverItArrives(t *testing.T) {
	const key, other = "sk-sk-0123456789abcdef", "sk-other-9876543210"
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{key, key[:3], key[:10], key[3:], "plain\n", "s", other, other[:9]}
	env := Env{Keys: []string{key, other}, MaxOutput: 600, Shells: NewShells(t.TempDir())}
	for range 100 {
		var text strings.Builder
		for range 100 {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		output := env.newCapture()
		for rest := []byte(text.String()); len(rest) > 0; {
			n, _ := output.Write(rest[:min(len(rest), 1+random.IntN(40))])
			rest = rest[n:]
		}
		output.close("")
		shown, streamed := output.soFar()
		want := strings.NewReplacer(key, hiddenKey, other, hiddenKey).Replace(text.String())
		for _, name := range []string{streamed, env.keep(text.String())} {
			file, _ := env.Shells.locate(name)
			if kept, err := os.ReadFile(file); err != nil || string(kept) != want || strings.Contains(shown, key) {
				t.Fatalf("%q was shown as %q and kept as %q (%v)", text.String(), shown, kept, err)
			}
		}
	}
}
