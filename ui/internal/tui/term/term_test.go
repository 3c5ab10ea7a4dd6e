//go:build unix

package term

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"agent/reins/ui/internal/tui/termtest"
)

func TestNothingIsSentBeforeMain(t *testing.T) {
	t.Parallel()
	terminal := termtest.Start(t, command("nohup"), 80, 24, termtest.Silent)
	if status := terminal.Wait(); status != 0 || terminal.Output() != "" {
		t.Errorf("status %d, and it sent %q", status, terminal.Output())
	}
}

func TestTerminalIsRestoredOnEveryWayOut(t *testing.T) {
	press := func(letter rune) func(*termtest.Terminal) {
		return func(terminal *termtest.Terminal) { terminal.Press(termtest.Ctrl(letter)) }
	}
	panicked := []string{"panic: the probe exploded", "term.explode"}
	for name, way := range map[string]struct {
		leave  func(*termtest.Terminal)
		status int
		shows  []string
	}{
		"quit":                {press('c'), 0, []string{"typed: hello <nil>"}},
		"end of the context":  {func(t *termtest.Terminal) { t.Signal(syscall.SIGTERM) }, interrupted, []string{"typed: hello interrupted"}},
		"panic in Update":     {press('u'), 1, panicked},
		"panic in View":       {press('v'), 1, panicked},
		"panic in a command":  {press('x'), 1, panicked},
		"panic in a sequence": {press('b'), 1, panicked},
	} {
		t.Run(name, func(t *testing.T) {
			terminal := start(t, "run")
			terminal.Type("hello")
			terminal.WaitFor("[hello]")
			terminal.Until("the mouse", func(string) bool { return terminal.Mode(ansi.ModeMouseExtSgr) })
			way.leave(terminal)
			if status := terminal.Wait(); status != way.status || !terminal.Restored() {
				t.Errorf("status %d, want %d; restored: %v", status, way.status, terminal.Restored())
			}
			for _, text := range way.shows {
				terminal.WaitFor(text)
			}
		})
	}
}

func TestClosingTheTerminalEndsRun(t *testing.T) {
	terminal := start(t, "nohup run")
	terminal.HangUp()
	if status := terminal.Wait(); status != interrupted {
		t.Errorf("status %d, want %d", status, interrupted)
	}
}

func TestNoReaderIsLeftToStealKeys(t *testing.T) {
	terminal := start(t, "run run read")
	terminal.Press(termtest.Ctrl('c'))
	terminal.WaitFor("step 1")
	for i := range 5 {
		terminal.Type("k")
		terminal.WaitFor("[" + strings.Repeat("k", i+1) + "]")
	}
	terminal.Press(termtest.Ctrl('c'))
	terminal.WaitFor("typed: kkkkk")
	terminal.Type("line\r")
	terminal.WaitFor("read: line")
}

func TestSuspendLendsTheTerminalToTheShell(t *testing.T) {
	t.Parallel()
	shell := exec.Command("sh", "-mc", `"$0"; echo "at the prompt"; read line; fg`, os.Args[0])
	shell.Env = command("run").Env
	terminal := termtest.Start(t, shell, 80, 24)
	terminal.Until("the mouse", func(string) bool { return terminal.Mode(ansi.ModeMouseExtSgr) })
	terminal.Type("before")
	terminal.Press(termtest.Ctrl('z'))
	terminal.WaitFor("at the prompt")
	if !terminal.Restored() {
		t.Error("the shell did not get the terminal as it was")
	}

	terminal.Resize(60, 20)
	terminal.Press(termtest.Enter)
	terminal.WaitFor("60x20, resumed 1")
	terminal.Paste("pasted")
	terminal.Type("after")
	terminal.WaitFor("text [beforeafter]\nkeys [" + fingerprint("pasted"))
	if !terminal.Mode(ansi.ModeMouseButtonEvent) || !terminal.CursorSteady() {
		t.Error("the mouse or the steady cursor did not come back")
	}
	terminal.Press(termtest.Ctrl('c'))
	if status := terminal.Wait(); status != 0 || !terminal.Restored() {
		t.Errorf("status %d; restored: %v", status, terminal.Restored())
	}
}

func TestSuspendWithNoShellComesBack(t *testing.T) {
	terminal := start(t, "run")
	terminal.Press(termtest.Ctrl('z'))
	terminal.WaitFor("resumed 1")
}

func TestCursorFollowsTheCaret(t *testing.T) {
	terminal := start(t, "run")
	waitForCursor := func(wantX, wantY int) {
		t.Helper()
		terminal.Until(fmt.Sprintf("a steady cursor at %d,%d", wantX, wantY), func(string) bool {
			x, y := terminal.Cursor()
			return x == wantX && y == wantY && terminal.CursorVisible() && terminal.CursorSteady()
		})
	}
	terminal.Type("a你好")
	waitForCursor(11, 1)
	terminal.Press(termtest.Left) // only the caret moves
	waitForCursor(9, 1)
	terminal.Press(termtest.Up) // only another line changes
	terminal.WaitFor("<up>")
	waitForCursor(9, 1)
	terminal.Press(termtest.Tab)
	terminal.Until("no cursor", func(string) bool { return !terminal.CursorVisible() })
	terminal.Press(termtest.Tab, termtest.PageDown) // the view is too tall
	waitForCursor(9, 48)
	if strings.Contains(terminal.Output(), "caret") {
		t.Error("a mark reached the terminal")
	}
}

func TestBurstsArriveWhole(t *testing.T) {
	terminal := start(t, "run")
	chinese := strings.Repeat("缰绳在手", 75)
	terminal.Type(chinese)
	terminal.WaitFor("text [" + chinese + "]")
	terminal.Type(strings.Repeat(string(termtest.Up), 150))
	terminal.WaitFor("[" + chinese + "]\nkeys [" + strings.Repeat("<up>", 150) + "]")
}

func TestSplitInputArrivesWhole(t *testing.T) {
	terminal := start(t, "run")
	// Each letter on the screen shows that the half which came with it has been read.
	for i, part := range []string{"a\xe4\xbd", "\xa0b\x1b[1;", "5Ac\x1b[20", "0~one\x1b[A\r\x1b[201~d"} {
		terminal.Type(part)
		terminal.WaitFor(string(rune('a'+i)) + "]")
	}
	terminal.WaitFor("text [a你bcd]\nkeys [<ctrl+up>" + fingerprint("one\x1b[A\r") + "]")
}

func TestLargePasteIsOneMessage(t *testing.T) {
	terminal := start(t, "run")
	text := strings.Repeat("第一行\tline\r", 70_000)
	terminal.Paste(text)
	terminal.Press(termtest.Enter)
	terminal.WaitFor("text []\nkeys [" + fingerprint(text) + "<enter>]")
}

func TestEscIsAKeyOfItsOwn(t *testing.T) {
	terminal := start(t, "run")
	terminal.Type("\x1b")
	terminal.WaitFor("[<esc>]")
	terminal.Press(termtest.Esc, "x", termtest.AltEnter)
	terminal.WaitFor("text [x]\nkeys [<esc><esc><alt+enter>]")
}
