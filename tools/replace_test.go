package tools_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"agent/reins/tools"
)

func TestReplaceActsOnlyOnWhatItExpects(t *testing.T) {
	w := newWorkspace(t)
	for _, path := range []string{"deep/a.bin", w.path("../outside/a.bin")} {
		replace := func(expect, content string, remove bool, want error) {
			t.Helper()
			if err := tools.Replace(w.env.Workspace, path, expect, []byte(content), remove); !errors.Is(err, want) {
				t.Fatalf("%s to %q: %v, want %v", path, content, err, want)
			}
		}
		replace(hash(""), "x", false, tools.ErrChanged)
		replace("", "\x00\r\n", false, nil)
		replace("", "x", false, tools.ErrChanged)
		replace(hash("other"), "", true, tools.ErrChanged)
		replace(hash("\x00\r\n"), "", false, nil)
		replace(hash(""), "", true, nil)
		replace("", "back", false, nil)
	}
	w.holds("deep/a.bin", "back")
	w.link("link", "deep/a.bin")
	for _, path := range []string{"link", "deep"} {
		if err := tools.Replace(w.env.Workspace, path, hash("back"), nil, true); !errors.Is(err, tools.ErrChanged) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestDraftsThatAKillLeftAreHiddenAndThenSwept(t *testing.T) {
	w := newWorkspace(t)
	const own, old, inUse = ".reins-draft-c1ebf7ba-X", ".reins-draft-00000000-OLD", ".reins-draft-00000000-NEW"
	for _, name := range []string{"a.txt", own, old, inUse} {
		w.put(name, "x")
	}
	w.must(os.Chtimes(w.path(old), time.Time{}, time.Now().Add(-time.Hour)))
	w.gives("list_files", args{}, "a.txt")
	w.succeeds("write_file", write("y"))
	if left, _ := filepath.Glob(w.path(".reins*")); len(left) != 1 || left[0] != w.path(inUse) {
		t.Errorf("left: %v", left)
	}
}
