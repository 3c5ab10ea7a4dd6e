//go:build unix

package gitrepo_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/tools/gitrepo"
)

func TestEveryFormOfIndexSaysWhatIsTracked(t *testing.T) {
	deep := strings.Repeat("long-name/", 30) + "f"
	for _, format := range []string{"sha1", "sha256"} {
		for _, change := range []string{"--index-version=2", "--index-version=4", "--split-index"} {
			h := newHome(t)
			h.git(".", "init", "--object-format="+format, "r")
			for _, name := range []string{"a.b", "a/x", "a0", deep, "m", "new", "other"} {
				h.put("r/"+name, "")
			}
			h.git("r", "add", "a.b", "a", "a0", deep, "m")
			h.git("r", "update-index", change)
			for _, want := range []string{"a a/x a0 long-name m", "a a/x a0 long-name m new"} {
				top := filepath.Join(h.dir, "r")
				rules := gitrepo.IgnoreRules{}.Enter(top)
				var got []string
				for name := range strings.FieldsSeq("a a/x a/y a. a0 long long-name m new other") {
					if rules.Tracks(top + "/" + name) {
						got = append(got, name)
					}
				}
				if strings.Join(got, " ") != want {
					t.Errorf("with %s and %s, it tracks %q", format, change, got)
				}
				h.git("r", "add", "--intent-to-add", "new") // which takes extended flags
			}
		}
	}
}

func TestAWorktreeHasItsOwnIndex(t *testing.T) {
	h := newHome(t)
	h.git("repo", "-c", "user.name=n", "-c", "user.email=n@example.com", "commit", "--allow-empty", "-m", "first")
	h.git("repo", "worktree", "add", "../tree")
	h.put("tree/a", "")
	h.git("tree", "add", "a")
	for name, want := range map[string]bool{"tree": true, "repo": false} {
		if top := filepath.Join(h.dir, name); (gitrepo.IgnoreRules{}).Enter(top).Tracks(top+"/a") != want {
			t.Errorf("in %s, a is not tracked as git has it", name)
		}
	}
}

func FuzzADamagedIndexTracksNothingNew(f *testing.F) {
	entry := strings.Repeat("\x00", 60)
	f.Add("\x00\x00\x00\x02\x00\x00\x00\x01" + entry + "\x00\x01a\x00link\x00\x00\x00\x14" + entry)
	f.Add("\x00\x00\x00\x04\xff\xff\xff\xff" + entry + "\x40\x01\x00\x00\x80\x01a\x00")
	top := f.TempDir()
	if err := os.Mkdir(filepath.Join(top, ".git"), 0o700); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, index string) {
		if err := os.WriteFile(filepath.Join(top, ".git", "index"), []byte("DIRC"+index), 0o600); err != nil {
			t.Fatal(err)
		}
		if (gitrepo.IgnoreRules{}).Enter(top).Tracks(top+"/z") && !strings.Contains(index, "z") {
			t.Error("it tracks a name that it does not hold")
		}
	})
}
