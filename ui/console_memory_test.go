//go:build linux

package ui_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

// BenchmarkALongDay gives the console's resident memory after its first 10 messages, and its growth by the last of them all.
func BenchmarkALongDay(b *testing.B) {
	const reply = "Shop %[1]d holds **each price** before the `total%[1]d` is sent, and checks the stock after every order.\n\n" +
		"- one item\n- another\n\n```go\ntotal := price(%[1]d, \"basket\") // rounds\n```\n\nEnd of %[1]d."
	u := newUser(b, fakemodel.OpenAI, fakemodel.WithWindow(32768))
	answered := 0
	u.model.Each(func(request fakemodel.Request) fakemodel.Step {
		if u.model.Forget(); request.IsSummary {
			return fakemodel.Say("The shops hold prices.")
		}
		answered++
		return fakemodel.Say(fmt.Sprintf(reply, answered))
	})
	cmd := u.command()
	screen := termtest.Start(b, cmd, 100, 30)
	screen.WaitFor("? help")
	resident := func() (megabytes float64) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, rest, _ := strings.Cut(string(status), "VmRSS:")
		_, _ = fmt.Sscan(rest, &megabytes)
		return megabytes / 1024
	}
	sent, first := 0, 0.0
	for b.Loop() {
		sent++
		send(screen, fmt.Sprint("Describe shop ", sent))
		screen.Until("the answer", func(s string) bool { return strings.Contains(s, fmt.Sprintf("End of %d.\n   └", sent)) })
		if sent == 10 {
			first = resident()
		}
	}
	b.ReportMetric(first, "MB-at-first")
	b.ReportMetric(resident()-first, "MB-more")
}
