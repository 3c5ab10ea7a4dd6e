package diffview_test

import (
	"regexp"
	"strings"
	"testing"

	"agent/reins/themes"
	"agent/reins/ui/internal/tui/widgets/diffview"
)

func TestADiffMarksTheWordsThatChanged(t *testing.T) {
	marked := regexp.MustCompile("\x1b\\[7m(.*?)\x1b\\[27m")
	for diff, want := range map[string]string{
		"-total = price * count\n+total = price * amount + 1\n": "count|amount + 1",
		"-价格是五元\n+价格是六元\n":                                      "五|六",
		"-one thing entirely\n+quite another matter\n":          "",
		"+only added\n": "",
	} {
		page := diffview.NewPage(&themes.Theme{}, 80)
		page.AddDiff("a", "@@ -1 +1 @@\n"+diff)
		var words []string
		for _, match := range marked.FindAllStringSubmatch(strings.Join(page.Rows(0, page.Len()), "\n"), -1) {
			words = append(words, match[1])
		}
		if got := strings.Join(words, "|"); got != want {
			t.Errorf("%q marks %q, not %q", diff, got, want)
		}
	}
}
