package worktree_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent/reins/ui/internal/worktree"
)

const poem = "one\ntwo\nthree\nfour\nfive\n"

// folder is a checkout that a test works in.
type folder struct {
	t    *testing.T
	path string
}

func emptyFolder(t *testing.T) folder {
	path, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(path))
	return folder{t, path}
}

func repository(t *testing.T) folder {
	f := emptyFolder(t)
	f.git("init", "--quiet")
	f.write("poem.txt", poem)
	f.write("docs/old.txt", "old\n")
	f.commit()
	return f
}

func (f folder) git(args ...string) string {
	f.t.Helper()
	output, err := exec.Command("git", append([]string{"-C", f.path, "-c", "user.name=Ann", "-c", "user.email=ann@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return string(output)
}

func (f folder) commit() {
	f.git("add", "--all")
	f.git("commit", "--quiet", "-m", "Work")
}

func (f folder) write(name, text string) {
	check(f.t, os.MkdirAll(filepath.Dir(filepath.Join(f.path, name)), 0o700))
	check(f.t, os.WriteFile(filepath.Join(f.path, name), []byte(text), 0o600))
}

func (f folder) holds(name, want string) {
	f.t.Helper()
	if text, _ := os.ReadFile(filepath.Join(f.path, name)); string(text) != want {
		f.t.Errorf("%s holds %q, want %q", name, text, want)
	}
}

func (f folder) branchOff() (worktree.Tree, folder) {
	tree, err := worktree.In(f.t.TempDir()).Add(f.t.Context(), f.path)
	check(f.t, err)
	return tree, folder{f.t, tree.Workspace}
}

func changes(t *testing.T, tree worktree.Tree) worktree.Changes {
	t.Helper()
	c, err := tree.Changes(t.Context())
	check(t, err)
	return c
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want an error with %q", err, phrase)
	}
}

func TestEveryKindOfChangeComesBackAndMergesWithTheUsersOwn(t *testing.T) {
	original := repository(t)
	original.write("draft.txt", "not committed\n")
	tree, task := original.branchOff()
	task.holds("draft.txt", "not committed\n")

	task.write("poem.txt", strings.Replace(poem, "one", "ONE", 1))
	task.git("mv", "docs/old.txt", "docs/新 name.txt")
	task.commit()
	task.write("picture.bin", "\x00\x01\xff")
	task.write("dos.txt", "a \r\nb")
	original.write("poem.txt", strings.Replace(poem, "three", "THREE", 1))
	original.git("add", "poem.txt")
	staged := original.git("diff", "--cached")

	reviewed := changes(t, tree)
	var listed []string
	for _, f := range reviewed.Files {
		listed = append(listed, fmt.Sprintf("%s +%d -%d %s", f.Path, f.Added, f.Removed, f.Note))
	}
	want := []string{"docs/新 name.txt +0 -0 renamed from docs/old.txt", "dos.txt +2 -0 new", "picture.bin +0 -0 new, binary", "poem.txt +1 -1 "}
	if !slices.Equal(listed, want) {
		t.Errorf("the changes are %q, want %q", listed, want)
	}
	check(t, tree.Apply(t.Context(), reviewed))
	original.holds("poem.txt", "ONE\ntwo\nTHREE\nfour\nfive\n")
	original.holds("docs/old.txt", "")
	original.holds("docs/新 name.txt", "old\n")
	original.holds("picture.bin", "\x00\x01\xff")
	original.holds("dos.txt", "a \r\nb")
	if original.git("diff", "--cached") != staged || changes(t, tree).Files != nil {
		t.Error("what the user had staged has changed, or the changes could be applied twice")
	}
}

func TestAConflictChangesNothingUntilItIsSettled(t *testing.T) {
	for file, theirs := range map[string]string{"poem.txt": "uno\n", "both-new.txt": "new\n", "ignored.txt": "kept\n"} {
		original := repository(t)
		tree, task := original.branchOff()
		task.write("another.txt", "harmless\n")
		task.write(file, theirs)
		original.write(".gitignore", "ignored.txt\n")
		original.write(file, "mine\n")

		err := tree.Apply(t.Context(), changes(t, tree))
		refused(t, err, "conflict: "+file)
		original.holds(file, "mine\n")
		original.holds("another.txt", "")
		task.holds(file, theirs)

		if file != "ignored.txt" {
			task.write(file, "mine\n")
			check(t, tree.Apply(t.Context(), changes(t, tree)))
			original.holds("another.txt", "harmless\n")
		}
	}
}

func TestAFileThatBecomesALinkKeepsTheOthersNames(t *testing.T) {
	tree, task := repository(t).branchOff()
	check(t, os.Remove(filepath.Join(task.path, "docs", "old.txt")))
	if err := os.Symlink("../poem.txt", filepath.Join(task.path, "docs", "old.txt")); err != nil {
		t.Skip(err)
	}
	task.write("poem.txt", poem+"diff --git a/x b/x\n")
	files := changes(t, tree).Files
	if len(files) != 3 || files[1].Path != "docs/old.txt" || files[1].Note != "new link" || files[2].Path != "poem.txt" || files[2].Added != 1 {
		t.Errorf("got %+v", files)
	}
}

func TestOnlyWhatWasReviewedIsApplied(t *testing.T) {
	original := repository(t)
	tree, task := original.branchOff()
	task.write("a.txt", "seen\n")
	reviewed := changes(t, tree)
	task.write("a.txt", "late\n")
	refused(t, tree.Apply(t.Context(), reviewed), "changed since")
	original.holds("a.txt", "")
}

func TestARemovedWorktreeCanBeRecovered(t *testing.T) {
	original := repository(t)
	tree, task := original.branchOff()
	task.write("a.txt", "second thoughts\n")
	ref, err := tree.Remove(t.Context())
	check(t, err)
	task.holds("a.txt", "")
	if kept := original.git("show", ref+":a.txt"); kept != "second thoughts\n" || strings.Count(original.git("worktree", "list"), "\n") != 1 {
		t.Errorf("kept %q, and git lists:\n%s", kept, original.git("worktree", "list"))
	}
	_, err = tree.Changes(t.Context())
	refused(t, err, ref)
}

func TestASubfolderKeepsItsPlaceAndItsOrigin(t *testing.T) {
	docs, dir := filepath.Join(repository(t).path, "docs"), worktree.In(t.TempDir())
	tree, err := dir.Add(t.Context(), docs)
	check(t, err)
	folder{t, tree.Workspace}.holds("old.txt", "old\n")
	if dir.Origin(tree.Workspace) != docs || dir.Origin(docs) != docs {
		t.Errorf("its origin is %s, want %s", dir.Origin(tree.Workspace), docs)
	}
}

func TestAFolderThatCanHaveNoWorktreeSaysWhy(t *testing.T) {
	f, dir := emptyFolder(t), worktree.In(t.TempDir())
	add := func() error {
		_, err := dir.Add(t.Context(), f.path)
		return err
	}
	refused(t, add(), "not in a git repository")
	f.git("init", "--quiet")
	refused(t, add(), "no commit yet")
	f.write("data.bin", "")
	f.git("commit", "--quiet", "--allow-empty", "-m", "Begin")
	check(t, os.Truncate(filepath.Join(f.path, "data.bin"), 300<<20))
	refused(t, add(), ".gitignore")
	t.Setenv("PATH", "")
	refused(t, add(), "needs git")
}
