package patch_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"agent/reins/engine/internal/workspace/patch"
)

type file struct {
	path    string
	mode    fs.FileMode
	content string
}

func (f file) side() patch.Side {
	if f.path == "" {
		return patch.Side{}
	}
	return patch.Side{Path: f.path, Mode: f.mode, Size: int64(len(f.content)), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(f.content)), nil
	}}
}

func written(t *testing.T, before, after file) string {
	t.Helper()
	var out strings.Builder
	if err := patch.Write(&out, before.side(), after.side()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAPatchReadsAsGitWritesIt(t *testing.T) {
	for name, c := range map[string]struct {
		before, after file
		want          string
	}{
		"no file":                    {},
		"a mode that git cannot see": {file{"a", 0o644, "x"}, file{"a", 0o600, "x"}, ""},
		"a mode":                     {file{"a", 0o644, "\x00"}, file{"a", 0o700, "\x00"}, "diff --git a/a b/a\nold mode 100644\nnew mode 100755\n"},
		"a rename": {file{"a", 0o644, "x"}, file{"é\t", 0o644, "x"},
			`diff --git a/a "b/\303\251\t"` + "\nsimilarity index 100%\nrename from a\n" + `rename to "\303\251\t"` + "\n"},
		"a new file": {file{}, file{"a b", 0o644, "hello\n"}, "diff --git a/a b b/a b\nnew file mode 100644\n" +
			"index 0000000000000000000000000000000000000000..ce013625030ba8dba906f756967f9e9ca394464a\n" +
			"--- /dev/null\n+++ b/a b\t\n@@ -0,0 +1 @@\n+hello\n"},
	} {
		if got := written(t, c.before, c.after); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

// numbered has lines that all differ. Each one whose number divides by every is edited.
func numbered(lines, every int) []byte {
	var text []byte
	for n := 1; n <= lines; n++ {
		if every > 0 && n%every == 0 {
			text = append(text, "edited "...)
		}
		text = fmt.Appendf(text, "line %d\n", n)
	}
	return text
}

func TestCount(t *testing.T) {
	for name, c := range map[string]struct {
		before, after  string
		added, removed int
	}{
		"the same":         {"a\n", "a\n", 0, 0},
		"new":              {"", "a\nb", 2, 0},
		"emptied":          {"a\nb\n", "", 0, 2},
		"a last newline":   {"a\nb", "a\nb\n", 1, 1},
		"line endings":     {"a\nb\n", "a\r\nb\r\n", 2, 2},
		"not UTF-8":        {"a\n", "a\n\xff\n", 1, 0},
		"binary":           {"a\n", "a\n\x00", 0, 0},
		"many small edits": {string(numbered(10_000, 0)), string(numbered(10_000, 10)), 1000, 1000},
		"wholly different": {string(numbered(10_000, 0)), string(numbered(9000, 1)), 9000, 10_000},
	} {
		if added, removed := patch.Count([]byte(c.before), []byte(c.after)); added != c.added || removed != c.removed {
			t.Errorf("%s: got +%d -%d, want +%d -%d", name, added, removed, c.added, c.removed)
		}
	}
}

func noise(size int64, seed byte) patch.Side {
	return patch.Side{Path: "big", Size: size, Open: func() (io.ReadCloser, error) {
		return io.NopCloser(io.LimitReader(rand.NewChaCha8([32]byte{seed}), size)), nil
	}}
}

func TestALargeFileIsNotHeldInMemory(t *testing.T) {
	const size = 17 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := patch.Write(io.Discard, patch.Side{}, noise(size, 0))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || used > size/3 {
		t.Errorf("allocated %d bytes, with error %v", used, err)
	}
}

func TestAFileThatChangesMeanwhileIsAnError(t *testing.T) {
	grown := file{"a", 0o644, "longer"}.side()
	grown.Size = 2
	rewritten, opened := noise(17<<20, 0), byte(0)
	rewritten.Open = func() (io.ReadCloser, error) {
		opened++
		return noise(rewritten.Size, opened).Open()
	}
	for _, side := range []patch.Side{grown, rewritten} {
		if err := patch.Write(io.Discard, patch.Side{}, side); err == nil || !strings.Contains(err.Error(), side.Path+" changed") {
			t.Errorf("%s: got %v", side.Path, err)
		}
	}
}

func TestErrorsOfReadingAndWritingAreReturned(t *testing.T) {
	gone := patch.Side{Path: "a", Open: func() (io.ReadCloser, error) { return nil, fs.ErrNotExist }}
	if err := patch.Write(io.Discard, gone, patch.Side{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading: got %v", err)
	}
	reader, closed := io.Pipe()
	reader.Close()
	for _, side := range []patch.Side{file{"a", 0o644, "text"}.side(), noise(1<<20, 0)} {
		if err := patch.Write(closed, side, patch.Side{}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("writing %s: got %v", side.Path, err)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	for _, c := range []struct {
		name          string
		before, after []byte
	}{
		{"one edit in 1,000 lines", numbered(1000, 0), numbered(1000, 600)},
		{"a tenth of a million lines", numbered(1e6, 0), numbered(1e6, 10)},
		{"all of a million lines", numbered(1e6, 0), numbered(1e6, 1)},
		{"a million repeated lines", bytes.Repeat([]byte("a\nb\n"), 5e5), bytes.Repeat([]byte("a\na\nb\n"), 3e5)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				patch.Count(c.before, c.after)
			}
		})
	}
}
