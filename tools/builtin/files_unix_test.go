//go:build unix

package builtin_test

import (
	"os"
	"syscall"
	"testing"
)

func TestAChangeKeepsTheModeAndTheLink(t *testing.T) {
	w := newWorkspace(t)
	w.put("real.sh", "echo 1\n")
	w.must(os.Chmod(w.path("real.sh"), 0o775))
	w.link("a.txt", "real.sh")
	w.succeeds("edit_file", edit("1", "2"))
	w.holds("real.sh", "echo 2\n")
	target, _ := os.Readlink(w.path("a.txt"))
	if info, err := os.Stat(w.path("real.sh")); err != nil || info.Mode() != 0o775 || target != "real.sh" {
		t.Errorf("%v, %v; the link leads to %q", info, err, target)
	}

	w.must(os.Chmod(w.path("real.sh"), 0o444))
	w.fails("edit_file", edit("2", "3"), "read-only")
	w.fails("write_file", write("x"), "read-only")
	w.holds("real.sh", "echo 2\n")
}

func TestPipesAndDevicesNeverHang(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", "secret\n")
	for _, name := range []string{"pipe", ".gitignore", "../outside/pipe"} {
		w.must(syscall.Mkfifo(w.path(name), 0o644))
	}
	for path, want := range map[string]string{"pipe": "not a file", "../outside/pipe": "not a file", "pipe/x": "not a directory", "../outside/pipe/x": "not a directory"} {
		for tool, arguments := range callsOn(path) {
			if tool != "list_files" {
				w.fails(tool, arguments, want)
			}
		}
	}
	w.fails("read_file", args{"path": "/dev/zero"}, "not a file")
	w.gives("search", args{"pattern": "secret"}, "a.txt:1: secret")
	w.succeeds("shell", args{"command": "echo pipe/*"}, "pipe/*")
}

func TestAChangeReachesEveryHardLinkAndAsksIfOneIsElsewhere(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", "short\n")
	w.must(os.Link(w.path("a.txt"), w.path("b.txt")))
	for _, content := range []string{"much longer\n", "x\n"} {
		w.succeeds("write_file", write(content))
		w.holds("b.txt", content)
	}
	for _, elsewhere := range []string{"../outside/c.txt", ".reins"} {
		if why := w.mustPrepare("write_file", write("y")).Why; why != "" {
			t.Errorf("it asks: %s", why)
		}
		w.must(os.Link(w.path("a.txt"), w.path(elsewhere)))
		if w.mustPrepare("write_file", write("y")).Why == "" {
			t.Errorf("%s would change unasked", elsewhere)
		}
		w.must(os.Remove(w.path(elsewhere)))
	}
}
