package filenames_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/ui/internal/tui/widgets/filenames"
)

func always() bool { return true }

func workspace(t testing.TB, names ...string) *filenames.Index {
	root, err := filepath.EvalSymlinks(t.TempDir())
	for _, name := range names {
		if err == nil {
			err = os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(root, name), []byte("build/\n"), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return &filenames.Index{Workspace: root}
}

func TestTheLikeliestFileComesFirst(t *testing.T) {
	index := workspace(t, ".gitignore", "build/cart.go", "cart/total.go", "shop/cart.go", "shop/old_cart.go", "Chart Notes.md", "文档/年度报告.md")
	for query, want := range map[string]string{
		"cart":       "shop/cart.go, shop/old_cart.go, cart/total.go, Chart Notes.md",
		"CHARTNO":    "Chart Notes.md",
		"./cart/tot": "cart/total.go",
		"文报告":        "文档/年度报告.md",
		"build":      "",
		"":           "Chart Notes.md, cart/total.go, shop/cart.go, shop/old_cart.go, 文档/年度报告.md, .gitignore",

		index.Workspace + "/sho": index.Workspace + "/shop/",
	} {
		if got := strings.Join(index.Find(t.Context(), query, always), ", "); got != want {
			t.Errorf("%q finds %q; want %q", query, got, want)
		}
	}
}

func TestTheBestIsFoundBehindManyOthers(t *testing.T) {
	names := []string{"z/deep/main.go"}
	for i := range 200 {
		names = append(names, fmt.Sprintf("domain%d.go", i))
	}
	if found := workspace(t, names...).Find(t.Context(), "main", always); len(found) != 50 || found[0] != names[0] {
		t.Errorf("found %q", found)
	}
}

func BenchmarkAHundredThousandFiles(b *testing.B) {
	var names []string
	for i := range 100_000 {
		names = append(names, fmt.Sprintf("service%d/package%d/handler_%d.go", i%50, i%2000, i))
	}
	index := workspace(b, names...)
	b.Run("the first key", func(b *testing.B) {
		for b.Loop() {
			(&filenames.Index{Workspace: index.Workspace}).Find(b.Context(), "", always)
		}
	})
	b.Run("each later one", func(b *testing.B) {
		index.Find(b.Context(), "", always)
		for b.Loop() {
			index.Find(b.Context(), "pkghand12", always)
		}
	})
}
