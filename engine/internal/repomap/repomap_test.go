package repomap_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine/internal/repomap"
)

func put(t testing.TB, workspace, name, content string) {
	t.Helper()
	name = filepath.Join(workspace, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// filled returns a workspace of files that have nothing to do with any request.
func filled(t testing.TB, files, functions int) string {
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for i := range files {
		put(t, workspace, fmt.Sprintf("lib/part%d/unit%d.py", i/20, i), strings.Repeat(fmt.Sprintf("def the_step%d(a):\n    # Fix the value in a.\n    return [b + 1 for b in a if b is not None]\n\n", i), functions))
	}
	return workspace
}

func TestRareWordsComeFirst(t *testing.T) {
	workspace := filled(t, 100, 1)
	put(t, workspace, "shop/money.py", "class Cart:\n    def apply_discount(self): pass\n    def other(self): pass\n")
	put(t, workspace, "shop/Größe.js", "function 计算运费() {\n}\n")
	for request, want := range map[string]string{
		"Fix the rounding in applyDiscount": "shop/money.py: Cart.apply_discount",
		"the discounts are wrong":           "shop/money.py: Cart.apply_discount",
		"Ändere die größe":                  "shop/Größe.js",
		"请修复运费":                             "shop/Größe.js: 计算运费",
		"Look at lib/part2/unit41.py":       "lib/part2/unit41.py",
	} {
		if got := repomap.Map(t.Context(), workspace, request, 700); got != "At the top: lib/, shop/\nMay bear on the request:\n"+want {
			t.Errorf("%q gave:\n%s", request, got)
		}
	}
	for room := range 30 {
		if got := repomap.Map(t.Context(), workspace, "unit1 unit2 unit3", room*7); len(got) > room*7 {
			t.Errorf("%d bytes in room for %d", len(got), room*7)
		}
	}
}

func TestIgnoredFilesSecretsAndLinksAreLeftOut(t *testing.T) {
	workspace, outside := filled(t, 3, 1), t.TempDir()
	const code = "def discount(): pass\n"
	put(t, workspace, ".gitignore", "build/\n")
	put(t, workspace, "build/a.py", code)
	put(t, workspace, ".env.sh", "discount=1\n")
	put(t, outside, "a.py", code)
	for name, target := range map[string]string{"out.py": filepath.Join(outside, "a.py"), "out": outside, "in.sh": ".env.sh"} {
		if err := os.Symlink(target, filepath.Join(workspace, name)); err != nil {
			t.Skip(err)
		}
	}
	if got := repomap.Map(t.Context(), workspace, "discount", 700); got != "At the top: lib/" {
		t.Errorf("got:\n%s", got)
	}
}

func BenchmarkMapOf20000Files(b *testing.B) {
	workspace := filled(b, 20_000, 40)
	put(b, workspace, "lib/z/z/last.py", "def apply_discount(): pass\n")
	for b.Loop() {
		if got := repomap.Map(b.Context(), workspace, "Fix the rounding in apply_discount", 700); !strings.Contains(got, "last.py") {
			b.Errorf("ran out of time:\n%s", got)
		}
	}
}
