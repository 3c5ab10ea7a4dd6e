package label

import (
	"fmt"
	"testing"

	"agent/reins/store/journal"
)

func TestTheEvidenceStaysShortAndClaimsOnlyWhatIsKnown(t *testing.T) {
	var many journal.Evidence
	for n := range 300 {
		name := fmt.Sprint(n, ".py")
		many.Files, many.Checks = append(many.Files, name), append(many.Checks, journal.Check{Kind: "syntax", Subject: name, Passed: n >= 100})
	}
	const rest = " · no commands run · not checked"
	for want, evidence := range map[string]journal.Evidence{
		"no files changed" + rest:                                       {},
		"changed git's own files" + rest:                                {Git: true},
		`unsure who changed a\n\x1b[2J` + rest:                          {Unsure: []string{"a\n\x1b[2J"}},
		"no changes seen · not covered by undo: big (too large)" + rest: {Uncovered: []string{"big (too large)"}},
		"changed 0.py, 1.py, 2.py, 3.py, 4.py and 295 more · no commands run · " +
			"checks: ✗ syntax of 0.py, ✗ syntax of 1.py, ✗ syntax of 2.py, ✗ 97 more, ✓ syntax of 200 files": many,
	} {
		if got := Evidence(evidence); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
