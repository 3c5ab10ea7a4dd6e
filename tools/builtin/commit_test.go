//go:build unix

package builtin_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAnAppendOrEditIsMadeOnTheFileAsItIsNow(t *testing.T) {
	w := newWorkspace(t)
	first, second := w.mustPrepare("write_file", appending("one\n")), w.mustPrepare("write_file", appending("two\n"))
	w.expect(first.Run(t.Context()), false, "Created")
	edited, everywhere := w.mustPrepare("edit_file", edit("one", "1")), w.mustPrepare("edit_file", args{"path": "a.txt", "old_string": "o", "new_string": "0", "replace_all": true})
	outdated := w.mustPrepare("edit_file", edit("one", "uno"))
	w.expect(second.Run(t.Context()), false, "1 line added, 0 removed")
	w.expect(everywhere.Run(t.Context()), true, "Nothing was written", "Read it again")
	w.expect(edited.Run(t.Context()), false, "Other parts")
	w.expect(outdated.Run(t.Context()), true, "Nothing was written", "Read it again")
	w.holds("a.txt", "1\ntwo\n")
}

const writers, writesEach = 4, 25

func TestWritesFromSeveralProcessesAreAllKept(t *testing.T) {
	if writer := os.Getenv("REINS_TEST_WRITER"); writer != "" {
		w := newWorkspace(t)
		w.env.Workspace = os.Getenv("REINS_TEST_WORKSPACE")
		for n := range writesEach {
			for _, path := range []string{"new/log.txt", writer + "/linked.txt"} {
				entry := fmt.Sprintf("<%s.%d", writer, n)
				w.succeeds("write_file", args{"path": path, "content": entry + " open>\n", "append": true})
				w.succeeds("edit_file", args{"path": path, "old_string": entry + " open>", "new_string": entry + " done>"})
			}
		}
		return
	}
	w := newWorkspace(t)
	w.put("linked.txt", "")
	var running []*exec.Cmd
	for writer := range writers {
		w.must(os.Mkdir(w.path(fmt.Sprint(writer)), 0o755))
		w.must(os.Link(w.path("linked.txt"), w.path(fmt.Sprint(writer, "/linked.txt"))))
		command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		command.Env = append(os.Environ(), fmt.Sprint("REINS_TEST_WRITER=", writer), "REINS_TEST_WORKSPACE="+w.env.Workspace)
		command.Stdout = &strings.Builder{}
		w.must(command.Start())
		running = append(running, command)
	}
	for _, command := range running {
		if err := command.Wait(); err != nil {
			t.Errorf("%v: %s", err, command.Stdout)
		}
	}
	for _, path := range []string{"new/log.txt", "linked.txt"} {
		content, err := os.ReadFile(w.path(path))
		w.must(err)
		if done, lines := strings.Count(string(content), " done>\n"), strings.Count(string(content), "\n"); done != writers*writesEach || lines != done {
			t.Errorf("%s has %d lines, of which %d are edited; want %d", path, lines, done, writers*writesEach)
		}
	}
	if left, _ := filepath.Glob(w.path("new/*")); len(left) != 1 {
		t.Errorf("the folder holds %q", left)
	}
}

func TestAWriteStopsWaitingForALockedFolder(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", "one\n")
	folder, err := os.Open(w.path("."))
	w.must(err)
	defer folder.Close()
	w.must(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX))

	interrupted, cancel := context.WithCancel(t.Context())
	action := w.mustPrepare("write_file", appending("two\n"))
	go cancel()
	w.expect(action.Run(interrupted), true, "Interrupted")
	w.env.Timeout = time.Millisecond
	w.fails("write_file", appending("two\n"), "another process holds the lock")
	w.holds("a.txt", "one\n")
}
