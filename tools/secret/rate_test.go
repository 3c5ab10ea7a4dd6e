//go:build realrepos

package secret_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestHowMuchOrdinaryTextIsHidden reads every text file below the folders in REINS_TEST_REPOS, and lists the lines that change.
func TestHowMuchOrdinaryTextIsHidden(t *testing.T) {
	for _, root := range filepath.SplitList(os.Getenv("REINS_TEST_REPOS")) {
		mask, lines, changed := newMask(), 0, 0
		mask.FindFiles(t.Context(), root, t.TempDir())
		err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			content, _ := os.ReadFile(name)
			if err != nil || !entry.Type().IsRegular() || bytes.IndexByte(content, 0) >= 0 {
				return err
			}
			plain := strings.Split(string(content), "\n")
			for i, line := range strings.Split(mask.In(name).Hide(string(content)), "\n") {
				if lines++; line != plain[i] {
					changed++
					t.Logf("%s:%d: %.160s", name, i+1, strings.TrimSpace(plain[i]))
				}
			}
			return nil
		})
		if t.Logf("TOTAL %s: %d of %d lines", root, changed, lines); err != nil || changed*100 > lines {
			t.Errorf("%s: over 1%% is hidden, or it cannot be read (%v)", root, err)
		}
	}
}
