//go:build unix

package term

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"agent/reins/ui/internal/tui/termtest"
)

func TestExecLendsTheTerminalAndEveryKey(t *testing.T) {
	terminal := start(t, "run")
	terminal.Until("the mouse", func(string) bool { return terminal.Mode(ansi.ModeMouseExtSgr) })
	for _, round := range []struct{ status, shown string }{{"0", "keys [<<nil>>]"}, {"42", "keys [<<nil>><exit status 42>]"}} {
		terminal.Press(termtest.Ctrl('e'))
		terminal.WaitFor("editing")
		if !terminal.Restored() {
			t.Error("the editor did not get the terminal as it was")
		}
		terminal.Type(round.status + "\r")
		terminal.WaitFor(round.shown)
		terminal.Type("a")
	}
	terminal.WaitFor("text [aa]")
	terminal.Press(termtest.Ctrl('e'))
	terminal.WaitFor("editing")
	terminal.Signal(syscall.SIGTERM)
	if status := terminal.Wait(); status != interrupted || !terminal.Restored() {
		t.Errorf("status %d; restored: %v", status, terminal.Restored())
	}
}

func TestCopyReachesTheTerminalAndTmux(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "tmux"), []byte("#!/bin/sh\necho \"$* $(cat)\" >\"$0.got\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	terminal := termtest.Start(t, command("run", "TMUX=yes", "PATH="+folder+":"+os.Getenv("PATH")), 80, 24)
	terminal.WaitFor("80x24")
	terminal.Type("缰绳")
	terminal.Press(termtest.Ctrl('y'))
	terminal.Until("OSC 52", func(string) bool { return strings.Contains(terminal.Output(), "\x1b]52;c;57yw57uz\a") })
	if got, _ := os.ReadFile(filepath.Join(folder, "tmux.got")); string(got) != "load-buffer -w - 缰绳\n" {
		t.Errorf("tmux got %q", got)
	}
}

func TestNoticesSuitTheTerminal(t *testing.T) {
	for _, test := range []struct {
		how, env       string
		bells, notices int // a notice ends with a bell character too
	}{
		{"off", "TERM_PROGRAM=WezTerm", 0, 0},
		{"bell", "TERM_PROGRAM=WezTerm", 1, 0},
		{"auto", "TERM_PROGRAM=WezTerm", 1, 1},
		{"auto", "TERM_PROGRAM=other", 1, 0},
		{"desktop", "TERM_PROGRAM=other", 1, 1},
		{"desktop", "TMUX=yes", 2, 1},
	} {
		t.Run(test.how+" "+test.env, func(t *testing.T) {
			t.Parallel()
			terminal := termtest.Start(t, command("run", test.env), 80, 24)
			terminal.WaitFor("80x24")
			terminal.Type(test.how)
			terminal.Press(termtest.Ctrl('n'))
			terminal.Until("the notice", func(string) bool { return strings.Contains(terminal.Output(), "<nil>") })
			sent := terminal.Output()
			if strings.Count(sent, "\a") != test.bells || strings.Count(sent, "\x1b]9;reins: done") != test.notices || strings.Contains(sent, "\x1b]0") {
				t.Errorf("it sent %q", sent)
			}
		})
	}
}
