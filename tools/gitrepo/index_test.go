//go:build unix

package gitrepo_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

func TestTheStagedHashIgnoresOnlyTheStat(t *testing.T) {
	stored := map[string]string{ // as stored snapshots have them
		"sha1--index-version=2":   "e70ba4465b98ce336a31c10940bb04acd97e046c4db19520186d0b7aae85c529",
		"sha1--index-version=4":   "26976e10ce1fa81ea60c6bdddfe13de322a2328bf7366d7b6fe6ae448e0f2b77",
		"sha256--index-version=2": "58234286a279be79139f9927f1e4fd81bcacae9709215eabe0c1977c1fd414c1",
		"sha256--index-version=4": "e366353f0fa9c1832204cc7edf3203792c95d21153d12e7c1940cc6ef87ef292",
	}
	for _, format := range []string{"sha1", "sha256"} {
		for _, version := range []string{"--index-version=2", "--index-version=4"} {
			h := newHome(t)
			hashAfter := func(args ...string) (hash, file string) {
				h.git("r", args...)
				index, err := os.ReadFile(filepath.Join(h.dir, "r", ".git", "index"))
				if err != nil {
					t.Fatal(err)
				}
				return gitrepo.HashStaged(index), string(index)
			}
			h.git(".", "init", "--object-format="+format, "r")
			for _, name := range []string{"a", "folder/one", "folder/other", "later"} {
				h.put("r/"+name, "")
			}
			h.git("r", "add", "a", "folder")
			h.git("r", "update-index", version)
			first, before := hashAfter("add", "--intent-to-add", "later")
			if want := stored[format+version]; first != want {
				t.Errorf("with %s and %s, the hash is %q", format, version, first)
			}
			if err := os.Chtimes(filepath.Join(h.dir, "r", "a"), time.Time{}, time.Unix(1e9, 0)); err != nil {
				t.Fatal(err)
			}
			if refreshed, after := hashAfter("status"); refreshed != first || after == before {
				t.Errorf("with %s and %s: %q, then %q", format, version, first, refreshed)
			}
			h.put("r/a", "1")
			seen := map[string]bool{"": true, first: true}
			for _, change := range []string{"add a", "update-index --chmod=+x a", "mv folder/other folder/ozzer", "update-index --skip-worktree a"} {
				now, _ := hashAfter(strings.Fields(change)...)
				if seen[now] {
					t.Errorf("with %s and %s, it missed %s", format, version, change)
				}
				seen[now] = true
			}
			if split, _ := hashAfter("update-index", "--split-index"); split != "" {
				t.Errorf("with %s and %s, it hashed a part of a split index", format, version)
			}
		}
	}
}

func FuzzOnlyAnIndexIsHashed(f *testing.F) {
	entry := strings.Repeat("\x00", 60) + "\x00\x01a\x00"
	for _, start := range []string{"DIRC\x00\x00\x00\x02", "DIRC\x00\x00\x00\x04", "DIRT\x00\x00\x00\x02"} {
		f.Add([]byte(start + "\x00\x00\x00\x01" + entry + strings.Repeat("\x00", 20)))
	}
	f.Fuzz(func(t *testing.T, index []byte) {
		if hash := gitrepo.HashStaged(index); hash != "" && string(index[:4]) != "DIRC" {
			t.Errorf("took %q for an index", index)
		}
	})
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
		if gitrepo.HashStaged([]byte("DIRC"+index)) != "" && len(index) < 8 {
			t.Error("it hashed an index with no header")
		}
	})
}
