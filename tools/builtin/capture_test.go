//go:build unix

package builtin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"agent/reins/tools"
	"agent/reins/tools/secret"
)

func newSession(t testing.TB) *tools.SessionState {
	session := tools.NewSessionState(filepath.Join(t.TempDir(), "output"))
	t.Cleanup(session.Close)
	return session
}

func TestWhatWasCutCanBeReadAfterARestart(t *testing.T) {
	w := newWorkspace(t)
	folder := w.path("../kept")
	w.env.Session = tools.NewSessionState(folder)
	if result := w.call("shell", run("seq 3")); result.Kept != "" {
		t.Errorf("got %+v", result)
	}
	w.lacks("../kept")
	result := w.call("shell", run("seq 50000"))
	marker := regexp.MustCompile(`(\d+)\n\[\d+ bytes cut.* read_file with path output:1 and offset (\d+)`).FindStringSubmatch(result.Output)
	if result.Kept != "output:1" || marker == nil {
		t.Fatalf("got %+v", result)
	}
	last, _ := strconv.Atoi(marker[1])
	if marker[2] != strconv.Itoa(last+1) {
		t.Errorf("the head ends at line %d, and the marker says %s", last, marker[2])
	}

	w.env.Session = tools.NewSessionState(folder)
	w.succeeds("read_file", args{"path": "output:1", "offset": last + 1, "limit": 1}, marker[2]+"\n", "of 50000")
	w.succeeds("search", args{"path": "output:1", "pattern": "^31415$"}, "31415")
	w.succeeds("shell", run(`head -c 1000 /dev/zero | LC_ALL=C tr '\0' '\377' | LC_ALL=C fold -b -w 1 | head -c 1600`), "path output:2")
	if paths := w.env.Session.Paths(); !slices.Equal(paths, []string{"output:1", "output:2"}) {
		t.Errorf("got %q", paths)
	}
	for _, name := range []string{"../kept", "../kept/1.txt"} {
		if info, err := os.Stat(w.path(name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("others can use %s, or: %v", name, err)
		}
	}
}

func TestACutOutputWithNowhereToKeepIt(t *testing.T) {
	w := newWorkspace(t)
	w.put("file", "")
	w.env.Session = tools.NewSessionState(w.path("file/kept"))
	w.succeeds("shell", run("seq 50000"), "ask for less", "50000\n")
	w.fails("shell", args{"command": "touch ran", "background": true}, "cannot be kept")
	w.lacks("ran")
}

func TestAHugeOutputCostsNoMemory(t *testing.T) {
	w := newWorkspace(t)
	w.env.Session, w.env.Mask = tools.NewSessionState(w.path("../kept")), secret.NewMask(func() []byte { return nil })
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	w.succeeds("shell", run("yes 0123456789abcdef | head -c 100000000; echo LAST"), "LAST")
	runtime.ReadMemStats(&after)
	if used := int64(after.HeapSys) - int64(before.HeapSys); used > 40<<20 {
		t.Errorf("the heap grew by %d bytes", used)
	}
	w.succeeds("search", args{"path": "output:1", "pattern": "kept"}, "Only the first 64 MB were kept")
}

func TestLiveOutput(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	calls := 0
	w.env.Live = func(tail string) {
		if calls++; len(tail) > 4096 || !utf8.ValidString(tail) {
			t.Errorf("got %d bytes: %q", len(tail), tail)
		}
		if strings.HasSuffix(tail, "你好 20000\nwaiting\n") {
			_ = os.WriteFile(w.path("seen"), nil, 0o644)
		}
	}
	began := time.Now()
	w.succeeds("shell", run("for i in $(seq 20000); do echo 你好 $i; done; echo waiting; until test -e seen; do sleep 0.01; done"))
	if most := int(time.Since(began) / (50 * time.Millisecond)); calls > most {
		t.Errorf("%d calls, in time for %d", calls, most)
	}
}

func BenchmarkACommand(b *testing.B) {
	for _, mode := range []string{"auto", "off"} {
		for _, command := range []string{"true", ": > a"} {
			b.Run(fmt.Sprint(mode, " ", command), func(b *testing.B) {
				w := newWorkspace(b)
				w.env.Sandbox.Mode, w.env.Environ = mode, os.Environ()
				for b.Loop() {
					w.call("shell", run(command))
				}
			})
		}
	}
}
