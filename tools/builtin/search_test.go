package builtin_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestASearchKeepsToAGlob(t *testing.T) {
	w := newWorkspace(t)
	for _, name := range []string{"main.go", "tax/rate.go", "tax/notes.md", "routes/[id]/page.md"} {
		w.put(name, "levy\n")
	}
	w.gives("search", args{"pattern": "levy", "glob": "*.go"}, "main.go:1: levy\ntax/rate.go:1: levy")
	w.gives("search", args{"pattern": "levy", "glob": "routes/[id]/*.md"}, "routes/[id]/page.md:1: levy")
	w.gives("list_files", args{"pattern": "routes/[id]/*"}, "routes/[id]/page.md")
	w.fails("search", args{"pattern": "levy", "glob": "[a"}, "not a usable pattern")
	w.fails("search", args{"pattern": "levy", "context": -1}, "from 0 to 20")
}

// The file is several blocks long, and the matches lie about the first boundary.
func TestASearchShowsEachLineAroundItsMatchesOnce(t *testing.T) {
	w, random := newWorkspace(t), rand.New(rand.NewPCG(3, 3))
	const lines, boundary = 5000, 64 << 10 / 32
	for range 30 {
		around, matches := random.IntN(4), map[int]bool{1 + random.IntN(3): true, boundary - 4 + random.IntN(9): true, boundary - 4 + random.IntN(9): true, lines: true}
		var file strings.Builder
		var want []string
		for n := 1; n <= lines; n++ {
			text, mark := fmt.Sprintf("hay %027d", n), ""
			for other := range matches {
				if max(n-other, other-n) <= around {
					mark = "-"
				}
			}
			if matches[n] {
				text, mark = fmt.Sprintf("pin %027d", n), ":"
			}
			if file.WriteString(text + "\n"); mark != "" {
				want = append(want, fmt.Sprintf("a%[1]s%[2]d%[1]s %[3]s", mark, n, text))
			}
		}
		w.put("a", file.String())
		w.gives("search", args{"pattern": "pin", "context": around}, strings.Join(want, "\n"))
	}
}

func TestAFileWithManyMatchesCrowdsOutNoOther(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.lock", strings.Repeat("marigold\n", 900))
	w.put("src/chart.ts", "import marigold\nmarigold()\n")
	w.succeeds("search", args{"pattern": "marigold"}, "a.lock:9:", "src/chart.ts:1:", "src/chart.ts:2:", "There are more, in a.lock.")
}

func TestASearchSaysWhatItPassedOver(t *testing.T) {
	w := newWorkspace(t)
	w.put(".gitignore", "*.csv\nbuild/\n")
	w.put("sales.csv", "Größe\n")
	w.put("build/a.txt", "Größe\n")
	w.put("old.txt", "Gr\xf6\xdfe\n")
	w.put("letter", wordFileOf(paragraph("Größe")))
	w.link("door", "../outside")
	w.succeeds("search", args{"pattern": "Größe"}, "No matches", "build/, sales.csv (ignored by git)", "door (linked)", "letter (PDF, Word or Excel)", "old.txt (not UTF-8")
	w.gives("search", args{"pattern": "Größe", "path": "build"}, "build/a.txt:1: Größe")
	w.gives("search", args{"pattern": "Größe", "path": "letter"}, "letter:1: Größe")
}

func TestTooMuchContextDoesNotHideTheMatch(t *testing.T) {
	w, wide := newWorkspace(t), strings.Repeat(strings.Repeat("x", 200)+"\n", 30)
	w.put("a", wide+"pin\n"+wide)
	w.succeeds("search", args{"pattern": "pin", "context": 20}, "a-30- x", "a:31: pin\n", "a-32- x")
}

func TestManyFilesAreSearchedInTheWalksOrder(t *testing.T) {
	w := newWorkspace(t)
	var want []string
	for i := range 600 {
		name, text := fmt.Sprintf("%02d/%03d", i/40, i), "hay"
		if i%7 == 0 {
			text, want = "Pin", append(want, name+":1: Pin")
		}
		w.put(name, text)
	}
	w.gives("search", args{"pattern": "(?i)pIN"}, strings.Join(want, "\n")+"\n[86 lines match.]")
	w.succeeds("search", args{"pattern": "pin"}, "in any case:]\n"+strings.Join(want[:5], "\n"))
}

func TestASearchOfAFolderFindsAWordWhereverItLies(t *testing.T) {
	const block = 64 << 10
	w := newWorkspace(t)
	for name, save := range forms {
		for _, before := range []string{"", strings.Repeat("x\n", block/2-2), strings.Repeat("x\n", block), strings.Repeat("x", block-3)} {
			w.put("a", save(before+"marigold"))
			if found := w.succeeds("search", args{"pattern": "marigold$"}); !strings.HasSuffix(found, "marigold") {
				t.Errorf("in %s after %d bytes: %s", name, len(before), found)
			}
		}
	}
}
