package snapshot

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func indexAfter(tb testing.TB, dir, script string) []byte {
	tb.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if output, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("%s: %v: %s", script, err, output)
	}
	index, err := os.ReadFile(filepath.Join(dir, ".git", "index"))
	if err != nil {
		tb.Fatal(err)
	}
	return index
}

func TestStagedIgnoresOnlyTheStat(t *testing.T) {
	for _, start := range []string{"git init -q", "git init -q; git config index.version 4", "git init -q --object-format=sha256"} {
		dir := t.TempDir()
		first := indexAfter(t, dir, start+"; mkdir folder; touch a folder/one folder/other later; git add a folder; git add -N later")
		refreshed := indexAfter(t, dir, "touch -t 202001010000 a folder/*; git status")
		if staged(first) == "" || staged(first) != staged(refreshed) || string(first) == string(refreshed) {
			t.Errorf("%s: %q, then %q", start, staged(first), staged(refreshed))
		}
		seen := map[string]bool{"": true, staged(first): true}
		for _, change := range []string{"echo 1 > a; git add a", "git update-index --chmod=+x a", "git mv folder/other folder/ozzer", "git update-index --skip-worktree a"} {
			now := staged(indexAfter(t, dir, change))
			if seen[now] {
				t.Errorf("%s: missed %s", start, change)
			}
			seen[now] = true
		}
	}
}

func FuzzStaged(f *testing.F) {
	f.Add(indexAfter(f, f.TempDir(), "git init -q; touch a ab; git add ."))
	f.Add(indexAfter(f, f.TempDir(), "git init -q; touch a ab; git -c index.version=4 add ."))
	f.Fuzz(func(t *testing.T, index []byte) {
		if hash := staged(index); hash != "" && string(index[:4]) != "DIRC" {
			t.Errorf("took %q for an index", index)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(append([]byte("\x02\x04\x00a\x00\x02\x02\x02\x02\x02\x02\x00\x02"), make([]byte, 32)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		const leastEntry = 1 + fieldCount + 32
		if l, valid := decode(data); valid && len(l.entries)*leastEntry > len(data) {
			t.Errorf("%d entries in %d bytes", len(l.entries), len(data))
		}
	})
}
