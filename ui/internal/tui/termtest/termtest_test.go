package termtest_test

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"agent/reins/ui/internal/tui/termtest"
)

func shell(t *testing.T, script string, options ...termtest.Option) *termtest.Terminal {
	t.Helper()
	return termtest.Start(t, exec.Command("sh", "-c", script), 20, 5, options...)
}

func TestScreenIsPlainTextByCells(t *testing.T) {
	terminal := shell(t, `printf '\n  \033[31m你好\033[m, world  \n一二三四五六七八九十!二三四五六七八九十百'; exit 3`)
	if status := terminal.Wait(); status != 3 {
		t.Errorf("status %d, want 3", status)
	}
	if got, want := terminal.Screen(), "\n  你好, world\n一二三四五六七八九十\n!二三四五六七八九十\n百"; got != want {
		t.Errorf("screen %q, want %q", got, want)
	}
	if x, y := terminal.Cursor(); x != 2 || y != 4 {
		t.Errorf("cursor at %d,%d, want 2,4", x, y)
	}
}

func TestRestoredNoticesWhatIsLeftOn(t *testing.T) {
	for script, want := range map[string]bool{
		`printf '\033[?1049h\033[?25l\033[?1049l\033[?25h'`: true,

		`stty -echo`:           false,
		`printf '\033[?1049h'`: false,
		`printf '\033[?25l'`:   false,
		`printf '\033[?2004h'`: false,
		`printf '\033[?1002h'`: false,
		`printf '\033[6 q'`:    false,
	} {
		terminal := shell(t, script)
		terminal.Wait()
		if got := terminal.Restored(); got != want {
			t.Errorf("after %s: Restored is %v", script, got)
		}
	}
}

func TestQueriesAreAnswered(t *testing.T) {
	const ask = `printf '\033]11;?\007'; read line` // the pty echoes the answer
	shell(t, ask).WaitFor("rgb:0000")
	shell(t, ask, termtest.Light).WaitFor("rgb:ffff")

	silent := shell(t, `printf '\033]11;?\007asked'; read line; echo "got $line."`, termtest.Silent)
	silent.WaitFor("asked")
	silent.Press(termtest.Enter)
	silent.WaitFor("got .")
}

func TestHalfAFrameIsNotShown(t *testing.T) {
	terminal := shell(t, `stty -echo; printf '\033[?2026hhalf'; read line; printf ' whole\033[?2026l'`)
	terminal.Until("the first half", func(string) bool { return strings.Contains(terminal.Output(), "half") })
	if screen := terminal.Screen(); screen != "" {
		t.Errorf("the screen shows %q", screen)
	}
	terminal.Press(termtest.Enter)
	terminal.WaitFor("half whole")
}

func TestResizeAndSignal(t *testing.T) {
	terminal := shell(t, `read line; stty size; read line`)
	terminal.Resize(33, 7)
	terminal.Press(termtest.Enter)
	terminal.WaitFor("7 33")
	terminal.Signal(syscall.SIGKILL)
	if status := terminal.Wait(); status != -1 {
		t.Errorf("status %d, want -1", status)
	}
}
