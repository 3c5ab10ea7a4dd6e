package termtest

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

// stillFor is how long a screen must stay the same to be recorded.
const stillFor = time.Second

// masks hide what differs from one run to the next.
var masks = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`(/private)?` + regexp.QuoteMeta(filepath.Clean(os.TempDir())) + `/[^/\s]+(/\d{3})?`), "<tmp>"},
	{regexp.MustCompile(`(127\.0\.0\.1|localhost):\d+`), "<server>"},
	{regexp.MustCompile(`\b\d{4}-\d\d-\d\d\b`), "<date>"},
	{regexp.MustCompile(`\b\d\d?:\d\d(:\d\d)?\b`), "<clock>"},
	{regexp.MustCompile(`\bjust now\b|\b(\d+m)?\d+(\.\d+)?m?s\b( ago)?|\b\d+[mhd] ago\b`), "<time>"},
	{regexp.MustCompile(`[\d.]+[kM]? tok/s`), "<rate> tok/s"},
	{regexp.MustCompile(`\b[0-9a-f]{8,}\b`), "<id>"},
	{regexp.MustCompile(`[⠀-⣿]`), "⠿"},
}

var gap = regexp.MustCompile(`(\S) {2,}`)

// Golden waits until the screen is the one in testdata/screens/NAME.txt. With -update, it records the screen there.
// Times, IDs and temporary paths are masked, and so is whatever the further patterns match.
func (t *Terminal) Golden(name string, further ...string) {
	t.t.Helper()
	path := filepath.Join("testdata", "screens", name+".txt")
	if *update {
		t.check(os.MkdirAll(filepath.Dir(path), 0o755))
		t.check(os.WriteFile(path, []byte(t.still(further)), 0o644))
		return
	}
	recorded, err := os.ReadFile(path)
	t.check(err)
	want := strings.ReplaceAll(string(recorded), "\r\n", "\n")
	t.Until(path+" (-update records it anew):\n"+want, func(screen string) bool { return masked(screen, further) == want })
}

func (t *Terminal) still(further []string) (last string) {
	t.t.Helper()
	since := time.Now()
	t.Until("the screen to be still", func(screen string) bool {
		if now := masked(screen, further); now != last {
			last, since = now, time.Now()
		}
		return time.Since(since) > stillFor
	})
	return last
}

// masked also narrows the gaps in a line that has a mask, as they depend on the width of what was masked.
func masked(screen string, further []string) string {
	var out strings.Builder
	for original := range strings.SplitSeq(screen, "\n") {
		line := original
		for _, pattern := range further {
			line = regexp.MustCompile(pattern).ReplaceAllString(line, "<masked>")
		}
		for _, mask := range masks {
			line = mask.pattern.ReplaceAllString(line, mask.with)
		}
		if line != original {
			line = gap.ReplaceAllString(line, "$1  ")
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}
