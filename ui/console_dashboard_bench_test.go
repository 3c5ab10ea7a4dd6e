//go:build linux

package ui_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

// cpuTime is what a process has used so far, in user and kernel mode.
func cpuTime(b *testing.B, pid int) (used time.Duration) {
	const tick = 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		b.Fatal(err)
	}
	_, afterName, _ := strings.Cut(string(stat), ") ")
	for _, field := range strings.Fields(afterName)[11:13] {
		ticks, _ := strconv.Atoi(field)
		used += time.Duration(ticks) * tick
	}
	return used
}

// BenchmarkDashboardCPU watches 50 workers that each finish a round every 2 s, and then the same sessions once they have
// ended. An iteration is one second, so give it -benchtime 30x.
func BenchmarkDashboardCPU(b *testing.B) {
	const workers, files, pace = 50, 500, 2 * time.Second
	u := newUser(b, fakemodel.OpenAI, fakemodel.WithModels("fake"))
	u.configure(fmt.Sprintf("[model]\nmax_concurrent = %d\n", workers))
	for i := range files {
		u.write(fmt.Sprintf("part%d.txt", i), fmt.Sprintf("Part %d\n", i))
	}
	var rounds atomic.Int64
	u.model.Each(func(request fakemodel.Request) fakemodel.Step {
		time.Sleep(pace)
		rounds.Add(1)
		u.model.Forget()
		return call("read_file", map[string]string{"path": fmt.Sprintf("part%d.txt", len(request.Messages)/2)})
	})
	var sessions []string
	for i := range workers {
		sessions = append(sessions, u.detached("--max-rounds", strconv.Itoa(files), fmt.Sprint("Read every part, reader ", i)))
	}
	dashboard := u.command("dashboard")
	screen := termtest.Start(b, dashboard, 160, 45)
	measure := func(b *testing.B) {
		used, done := cpuTime(b, dashboard.Process.Pid), rounds.Load()
		for b.Loop() {
			time.Sleep(time.Second)
		}
		b.ReportMetric(100*(cpuTime(b, dashboard.Process.Pid)-used).Seconds()/b.Elapsed().Seconds(), "%core")
		b.ReportMetric(float64(rounds.Load()-done)/b.Elapsed().Seconds(), "rounds/s")
	}

	screen.WaitFor("50 running")
	b.Run("running", measure)
	contains(b, screen.Screen(), "50 running")
	for _, session := range sessions {
		u.run("tasks", "cancel", session).expect(0)
	}
	screen.WaitGone("running")
	b.Run("idle", measure)
}
