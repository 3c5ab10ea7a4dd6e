//go:build unix

package ui_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func (u *user) audit(flags ...string) (calls []object) {
	u.t.Helper()
	if err := json.Unmarshal([]byte(u.run(append([]string{"audit", "--json"}, flags...)...).expect(0).stdout), &calls); err != nil || calls == nil {
		u.t.Fatalf("not a JSON array: %v", err)
	}
	return calls
}

func TestUndoShowsTheDiffAndCanBeTakenBack(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("undo").expect(1, "nothing to undo")
	u.run("undo", "nosuch").expect(2, "reins sessions")
	u.write("a.txt", "one\n")
	u.model.Script(shell("echo two > a.txt"), writeFile("b.txt", "\x1b[2Jnew\n"), writeFile("c.txt", "new\n"))
	u.run("run", "--approve", "all", "go").expect(0)
	u.run("run", "a later talk").expect(0)
	u.write("c.txt", "mine\n")
	u.configure("not even TOML")
	holds := func(want string) {
		t.Helper()
		if got := u.read("a.txt") + u.read("b.txt") + u.read("c.txt"); got != want {
			t.Fatalf("the files hold %q", got)
		}
	}

	contains(t, u.run("undo", "--dry-run").expect(0).stdout, "-one\n+two\n", `+\x1b[2Jnew`, "Would put back a.txt", "Left c.txt: it has changed since")
	screen := termtest.Start(t, u.command("undo"), 80, 40)
	screen.WaitFor("Go ahead? [y/N]")
	screen.Press(termtest.Enter)
	screen.Wait()
	holds("two\n\x1b[2Jnew\nmine\n")

	contains(t, u.run("undo").expect(0).stdout, "Put back a.txt", "Removed b.txt", "Left c.txt")
	holds("one\nmine\n")
	screen = termtest.Start(t, u.command("undo", u.audit("--tool", "undo")[0]["task"].(string)[:12]), 80, 40)
	screen.WaitFor("Go ahead? [y/N]")
	send(screen, "y")
	screen.WaitFor("Changed again b.txt")
	holds("two\n\x1b[2Jnew\nmine\n")
}

func TestTheAuditOutlivesItsSession(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("audit").expect(0, "no calls")
	u.model.Script(writeFile("a.txt", "private words"), shell("touch b\ntouch \x1b[2Jc"), fakemodel.Use("teleport", "{}"))
	u.run("run", "--approve", "edits", "go").expect(0)
	u.run("undo").expect(0)
	id := u.sessions()[0]["id"].(string)
	u.run("sessions", "rm", id, "nosuch").expect(2, "nosuch")
	contains(t, u.run("sessions", "rm", id[:4]).expect(0).stdout, "Removed "+id)
	contains(t, u.run("sessions", "prune", "--older-than", "7d").expect(0).stdout, "Freed")
	if database := u.read(filepath.Join(u.home, "reins.db")); len(u.sessions()) > 0 || strings.Contains(database, "private words") {
		t.Error("something of the session is left")
	}

	calls := u.audit("--session", id[:4], "--since", "1h", "-C", ".")
	if len(calls) != 4 || calls[0]["user"] == "" || calls[0]["task"] == "" {
		t.Fatalf("got %v", calls)
	}
	has(t, calls[0], object{"model": "m", "tool": "write_file", "subject": "a.txt", "effect": "write", "decision": "allowed", "by": "mode", "rule": "edits", "outcome": "ok"})
	has(t, calls[1], object{"tool": "shell", "effect": "risky", "decision": "denied", "by": "unattended", "outcome": "denied"})
	has(t, calls[2], object{"tool": "teleport", "outcome": "invalid"})
	has(t, calls[3], object{"model": "", "tool": "undo", "subject": "a.txt", "by": "user", "outcome": "ok"})
	if got := fmt.Sprint(len(u.audit("--decision", "denied")), len(u.audit("--until", "1h")), u.audit("-n", "1")[0]["tool"]); got != "1 0undo" {
		t.Errorf("filters gave %s", got)
	}
	contains(t, u.run("audit").expect(0).stdout, "allowed (mode edits)", `shell touch b\ntouch \x1b[2Jc`)
	u.run("audit", "--outcome", "fine").expect(2, "ok, error")
	u.run("audit", "--since", "lately").expect(2, "7d")
}

func TestADamagedDatabaseIsToldOfOnce(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("run", "first job").expect(0)
	database := filepath.Join(u.home, "reins.db")
	damage := func() {
		file := u.read(database)
		u.write(database, strings.Repeat("?", os.Getpagesize())+file[os.Getpagesize():]) // one of bbolt's two meta pages
	}
	damage()
	contains(t, u.run("sessions").expect(0, "damaged", database+".damaged-").stdout, "first job")
	if o := u.run("sessions").expect(0); o.stderr != "" {
		t.Errorf("told again: %s", o.stderr)
	}
	damage()
	u.run("run", "-c", "and more").expect(0, "damaged")
	contains(t, u.lastRequest().Text(), "first job")
	if aside, _ := filepath.Glob(database + ".damaged-*"); len(aside) != 2 {
		t.Errorf("set aside: %v", aside)
	}
}
