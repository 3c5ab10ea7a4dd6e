//go:build unix

package gitrepo_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agent/reins/tools/gitrepo"
)

// home is a user's home folder, with a repository in repo/.
type home struct {
	*testing.T
	dir string
}

func newHome(t *testing.T) home {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	h := home{t, dir}
	h.must(err)
	t.Setenv("HOME", dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range []string{"XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"} {
		t.Setenv(name, "")
		h.must(os.Unsetenv(name))
	}
	h.git(".", "init", "repo")
	return h
}

func (h home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h home) put(name, content string) {
	h.Helper()
	path := filepath.Join(h.dir, name)
	h.must(os.MkdirAll(filepath.Dir(path), 0o755))
	h.must(os.WriteFile(path, []byte(content), 0o644))
}

func (h home) git(dir string, args ...string) string {
	h.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = filepath.Join(h.dir, dir)
	output, err := cmd.CombinedOutput()
	if args[0] != "check-ignore" || cmd.ProcessState.ExitCode() != 1 { // 1 says that nothing is ignored
		if err != nil {
			h.Fatalf("git %q: %v: %s", args, err, output)
		}
	}
	return string(output)
}

// ignored returns the files that the rules ignore in a repository, and fails unless git says the same.
func (h home) ignored(repo string, files ...string) string {
	h.Helper()
	var ours []string
	for _, file := range files {
		folder := filepath.Join(h.dir, repo)
		rules, parts := gitrepo.RulesAbove(h.dir, folder), strings.Split(file, "/")
		for i, part := range parts {
			rules, folder = rules.Enter(folder), filepath.Join(folder, part)
			if rules.Ignores(folder, i < len(parts)-1) {
				ours = append(ours, file)
				break
			}
		}
	}
	if gits := strings.Fields(h.git(repo, append([]string{"check-ignore", "--"}, files...)...)); !slices.Equal(ours, gits) {
		h.Errorf("in %s we ignore %q, and git %q", repo, ours, gits)
	}
	return strings.Join(ours, " ")
}

func (h home) ignoresOnly(repo, want string) {
	h.Helper()
	if got := h.ignored(repo, "a", "b", "c", "d"); got != want {
		h.Errorf("in %s %q is ignored, want %q", repo, got, want)
	}
}

func TestTheGlobalFileIsTheOneThatGitUses(t *testing.T) {
	h := newHome(t)
	h.put(".config/git/ignore", "a\n")
	h.ignoresOnly("repo", "a")
	h.put("mine", "b\n")
	h.put(".gitconfig", "[alias]\n\tl = \"!git log | head\" # short\n[Core]\n\texcludesFile = ~/mine\n")
	h.ignoresOnly("repo", "b")
	h.put("other one", "c\n")
	h.put("more", "[core]\nexcludesfile = \"~/other one\"\n")
	h.put(".gitconfig", "[include]\npath = more\n")
	h.ignoresOnly("repo", "c")
	h.put("repo/own", "d\n")
	h.git("repo", "config", "core.excludesFile", "own")
	h.ignoresOnly("repo", "d")
}

func TestAWorktreeSharesItsRepositorysExcludeFile(t *testing.T) {
	h := newHome(t)
	h.git("repo", "-c", "user.name=n", "-c", "user.email=n@example.com", "commit", "--allow-empty", "-m", "first")
	h.git("repo", "worktree", "add", "../tree")
	h.put("repo/.git/info/exclude", "b\n")
	h.ignoresOnly("tree", "b")
}

func TestANestedRepositoryStartsAfresh(t *testing.T) {
	h := newHome(t)
	h.git("repo", "init", "inner")
	h.put(".config/git/ignore", "a\n")
	h.put("repo/.gitignore", "b\n")
	h.put("repo/.git/info/exclude", "c\n")
	h.put("repo/inner/.git/info/exclude", "d\n")
	h.ignoresOnly("repo", "a b c")
	h.ignoresOnly("repo/inner", "a d")
}

func TestAnIgnoreFileThatIsAPipeIsNotWaitedFor(t *testing.T) {
	h := newHome(t)
	repo := filepath.Join(h.dir, "repo")
	h.must(syscall.Mkfifo(filepath.Join(repo, ".gitignore"), 0o644))
	h.must(syscall.Mkfifo(filepath.Join(h.dir, ".gitconfig"), 0o644))
	if (gitrepo.IgnoreRules{}).Enter(repo).Ignores(repo+"/a", false) {
		t.Error("it is ignored")
	}
}

func TestRandomRulesMeanWhatTheyDoToGit(t *testing.T) {
	h := newHome(t)
	var files []string
	for _, folder := range []string{"", "a/", "a/b/", "b/", "b/a/", "b/a/b/"} {
		for _, name := range []string{"x.c", "y.h", "{z}", "1.c", "#a"} {
			files = append(files, folder+name)
			h.put("repo/"+folder+name, "")
		}
	}
	random := rand.New(rand.NewPCG(7, 7))
	patterns := strings.Fields(`* */ a b/ /a a/b a/* a/** **/b **/a/*.c b/**/x.c *.c ?.h *.[ch] [!x].* /x.c x.c/ {z} a/**/ #a \#a [[:digit:]].c [^y].? x** [a b/a/ b/*/b *.c/ \x.c x\.c b/a/**/ [ab]/x.c /**`)
	pick := func() string {
		return []string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))] + []string{"\n", " \n", "\r\n"}[random.IntN(3)]
	}
	for range 150 {
		var written []string
		for _, name := range []string{".config/git/ignore", "repo/.git/info/exclude", "repo/.gitignore", "repo/b/.gitignore"} {
			rules := pick() + pick()
			h.put(name, rules)
			written = append(written, rules)
		}
		if h.ignored("repo", files...); t.Failed() {
			t.Fatalf("the rules were %q", written)
		}
	}
}
