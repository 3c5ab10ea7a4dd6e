//go:build linux

// Other systems refuse some of these file names.

package patch_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type change struct{ before, after file }

func TestGitAppliesRandomChangesBothWays(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			var changes []change
			for n := range 40 {
				changes = append(changes, randomChange(random, n))
			}
			applyBothWays(t, changes)
		})
	}
}

func TestGitAppliesLargeFiles(t *testing.T) {
	large := strings.Repeat("text, but too much of it\n", 700_000)
	if got := written(t, file{}, file{"a", 0o644, large}); !strings.Contains(got, "GIT binary patch\nliteral 17500000\n") {
		t.Errorf("not a binary literal: %.300s", got)
	}
	applyBothWays(t, []change{
		{file{"grows", 0o644, "small\n"}, file{"grows", 0o644, large}},
		{file{"edits", 0o644, string(numbered(20_000, 0))}, file{"edits", 0o644, string(numbered(20_000, 9))}},
	})
}

func pick[T comparable](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomChange uses names that no change with another n has.
func randomChange(random *rand.Rand, n int) change {
	before := randomFile(random, fmt.Sprintf("old%d_", n))
	after := randomFile(random, fmt.Sprintf("new%d_", n))
	if random.IntN(3) > 0 {
		after.path = before.path
	}
	if before.mode != fs.ModeSymlink && after.mode != fs.ModeSymlink {
		after.content = pick(random, after.content, before.content, edit(random, before.content), edit(random, before.content))
	} else if before.mode == after.mode {
		after.content = pick(random, after.content, before.content)
	}
	return pick(random, change{after: after}, change{before: before}, change{before, after}, change{before, after}, change{before, after})
}

func randomFile(random *rand.Rand, unique string) file {
	odd := func() string {
		return pick(random, "", "", "", " ", "a b", `"`, "'", `\`, "\t", "\n", "\r", "\x01", "\x7f", "\xff", "说明", " b", "-")
	}
	f := file{
		path: pick(random, "", "", "a/", "b/", "x b/") + odd() + unique + odd() + odd(),
		mode: pick(random, 0o644, 0o644, 0o644, 0o755, fs.ModeSymlink),
	}
	switch kind := random.IntN(8); {
	case f.mode == fs.ModeSymlink:
		f.content = "target" + odd()
	case kind == 0: // empty
	case kind == 1:
		data := make([]byte, 1+random.IntN(300))
		for i := range data[1:] {
			data[i] = byte(random.Uint32())
		}
		f.content = string(data)
	default:
		for range random.IntN(pick(random, 4, 30, 600)) {
			f.content += randomLine(random)
		}
		f.content += pick(random, "", "", "no newline", "\r")
	}
	return f
}

func randomLine(random *rand.Rand) string {
	unique := fmt.Sprint(random.Uint32())
	return pick(random, unique, unique, unique, "", "}", " ", "-- a/x", "++ b/x", "@@ -1 +1 @@", `\ No newline`, "caf\xe9") + pick(random, "\n", "\n", "\r\n")
}

func edit(random *rand.Rand, text string) string {
	lines := slices.Collect(strings.Lines(text))
	for range 1 + random.IntN(1+len(lines)/3) {
		at := random.IntN(len(lines) + 1)
		end := min(at+random.IntN(3), len(lines))
		if random.IntN(4) == 0 { // a move
			moved := slices.Clone(lines[at:end])
			lines = slices.Delete(lines, at, end)
			lines = slices.Insert(lines, random.IntN(len(lines)+1), moved...)
		} else {
			lines = slices.Replace(lines, at, end, pick(random, "", randomLine(random)))
		}
	}
	return strings.Join(lines, "")
}

func applyBothWays(t *testing.T, changes []change) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	root := t.TempDir()
	var whole strings.Builder
	var before, after []file
	for _, c := range changes {
		whole.WriteString(written(t, c.before, c.after))
		before, after = append(before, c.before), append(after, c.after)
		if err := create(root, c.before); err != nil {
			t.Fatal(err)
		}
	}
	gitApply(t, root, whole.String())
	expectFiles(t, root, after)
	gitApply(t, root, whole.String(), "-R")
	expectFiles(t, root, before)
}

func create(root string, f file) error {
	if f.path == "" {
		return nil
	}
	path := filepath.Join(root, f.path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if f.mode == fs.ModeSymlink {
		return os.Symlink(f.content, path)
	}
	return os.WriteFile(path, []byte(f.content), f.mode)
}

func gitApply(t *testing.T, root, text string, flags ...string) {
	t.Helper()
	git := exec.Command("git", append([]string{"apply", "--verbose", "--whitespace=nowarn"}, flags...)...)
	git.Dir, git.Stdin = root, strings.NewReader(text)
	git.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(root)}
	// git forgives wrong line numbers, but says so.
	if output, err := git.CombinedOutput(); err != nil || strings.Contains(string(output), "(offset") {
		t.Fatalf("git apply %v: %v\n%s", flags, err, output)
	}
}

func expectFiles(t *testing.T, root string, want []file) {
	t.Helper()
	found := map[string]file{}
	err := filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		f := file{path: path[len(root)+1:], mode: 0o644}
		if info.Mode()&fs.ModeSymlink != 0 {
			f.mode = fs.ModeSymlink
			f.content, err = os.Readlink(path)
		} else {
			if info.Mode()&0o100 != 0 {
				f.mode = 0o755
			}
			var data []byte
			data, err = os.ReadFile(path)
			f.content = string(data)
		}
		found[f.path] = f
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range want {
		if got := found[f.path]; got != f {
			t.Errorf("%q: got %v %.200q, want %v %.200q", f.path, got.mode, got.content, f.mode, f.content)
		}
		delete(found, f.path)
	}
	for path := range found {
		t.Errorf("%q should not exist", path)
	}
}
