//go:build unix

package term

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"agent/reins/ui/internal/tui/termtest"
)

func TestDarkBackground(t *testing.T) {
	for name, test := range map[string]struct {
		steps, hint string
		options     []termtest.Option
		want        string
	}{
		"dark":               {"patient ask run run", "0;15", nil, "true"},
		"light":              {"patient ask run run", "15;0", []termtest.Option{termtest.Light}, "false"},
		"silent":             {"ask run run", "", []termtest.Option{termtest.Silent}, "true"},
		"silent, light hint": {"ask run run", "0;default;15", []termtest.Option{termtest.Silent}, "false"},
		"silent, dark hint":  {"ask run run", "15;0", []termtest.Option{termtest.Silent}, "true"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			terminal := termtest.Start(t, command(test.steps, "COLORFGBG="+test.hint), 80, 24, test.options...)
			for step := range 2 {
				terminal.WaitFor(fmt.Sprintf("step %d, 80x24, resumed 0, dark %s", len(strings.Fields(test.steps))-2+step, test.want))
				terminal.Press(termtest.Ctrl('c'))
			}
			terminal.Wait()
			if asked := strings.Count(terminal.Output(), ansi.RequestBackgroundColor); asked != 1 || !terminal.Restored() {
				t.Errorf("asked %d times; restored: %v", asked, terminal.Restored())
			}
		})
	}
}

func TestKeysTypedDuringTheQueryAreKept(t *testing.T) {
	t.Parallel()
	terminal := termtest.Start(t, command("patient ask run"), 80, 24, termtest.Silent)
	terminal.Until("the query", func(string) bool { return strings.Contains(terminal.Output(), ansi.RequestPrimaryDeviceAttributes) })
	terminal.Type("早\x1b[A\x1b[?62;4c上") // a terminal that ignores the first query
	terminal.WaitFor("text [早上]\nkeys [<up>]")
}

func TestLateRepliesAreHeardAndNotTyped(t *testing.T) {
	t.Parallel()
	terminal := termtest.Start(t, command("ask run"), 80, 24, termtest.Silent)
	terminal.WaitFor("80x24")
	terminal.Type("a\x1b]11;rgb:ffff/")
	terminal.WaitFor("[a]")
	terminal.Type("ffff/ffff\x1b\\\x1b[?62;4cb")
	terminal.WaitFor("dark false\ntext [ab]\nkeys []")
}
