package mention

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func FuzzANamedFileIsFoundWhateverFollows(f *testing.F) {
	workspace := f.TempDir()
	if err := os.WriteFile(filepath.Join(workspace, "a b.txt"), nil, 0o600); err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{"", `@"`, `@\`, "@\xff.", "@说明。", strings.Repeat("@. ", 20_000)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		for _, start := range []string{`@"a b.txt"`, `@'a b.txt'`, `@a\ b.txt, `} {
			if found := Attached(start+rest, workspace); len(found) == 0 || found[0].Name != "a b.txt" {
				t.Errorf("%q names %q", start+rest, found)
			}
		}
	})
}

func FuzzAMentionIsNeverBothReadAndMissing(f *testing.F) {
	workspace := f.TempDir()
	if err := os.WriteFile(filepath.Join(workspace, "a b.go"), nil, 0o600); err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{"@", `@"`, `@"a b.go" @a b.go`, `@a\ b.go, @a.go(`, "@文.md的 @\xff. @''"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message string) {
		read := Attached(message, workspace)
		for _, name := range Missing(message, workspace) {
			if slices.ContainsFunc(read, func(file File) bool { return file.Name == name }) {
				t.Errorf("%q is both", name)
			}
		}
	})
}

func TestAnAtSignInACodeBlockNamesNoFile(t *testing.T) {
	workspace := t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		if err := os.WriteFile(filepath.Join(workspace, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const message = "```@a```\n````java\n@Override\n```\n@b\n````\nand @c"
	if found := Attached(message, workspace); !slices.Equal(found, []File{{Name: "a"}, {Name: "c"}}) || len(Missing(message, workspace)) > 0 {
		t.Errorf("found %v, and missed %v", found, Missing(message, workspace))
	}
}
