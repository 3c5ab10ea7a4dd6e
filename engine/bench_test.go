package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

// BenchmarkLateRounds gives the mean time from one request to the next, commits and compactions included,
// over the hundred rounds around round 200 and around round 2,000. The server's own time is in it too.
func BenchmarkLateRounds(b *testing.B) {
	const rounds = 2050
	for b.Loop() {
		workspace, server := b.TempDir(), fakemodel.Start(b, fakemodel.OpenAI, fakemodel.WithWindow(32768))
		for i := range rounds {
			if err := os.WriteFile(filepath.Join(workspace, fmt.Sprint(i)), []byte(strings.Repeat(fmt.Sprintln("entry", i, "has a value"), 100)), 0o600); err != nil {
				b.Fatal(err)
			}
		}
		var asked []time.Time
		server.Each(func(request fakemodel.Request) fakemodel.Step {
			server.Forget()
			if request.IsSummary {
				return fakemodel.Say("Each entry has a value.")
			}
			if asked = append(asked, time.Now()); len(asked) > rounds {
				return fakemodel.Say("All finished.")
			}
			if n := len(asked); n%10 == 0 {
				return shell(fmt.Sprintf("echo %d > log", n))
			}
			return read(fmt.Sprint(len(asked) - 1))
		})
		config := testConfig(b, engine.ModelConfig{BaseURL: server.URL, Name: "m"})
		windowOf(32768)(&config)
		complete(b, config, workspace)
		around := func(round int) float64 { return asked[round+50].Sub(asked[round-50]).Seconds() * 10 }
		b.ReportMetric(around(200), "ms/round-200")
		b.ReportMetric(around(2000), "ms/round-2000")
	}
}

func complete(b *testing.B, config engine.Config, workspace string) {
	e, err := host.New(config)
	if err != nil {
		b.Fatal(err)
	}
	defer e.Close()
	session, err := e.NewSession(workspace)
	if err == nil {
		err = session.Send(longGoal)
	}
	update := engine.Update{Running: true}
	for cursor := session.Watch(); err == nil && update.Running; {
		update, err = cursor.Next(b.Context())
	}
	if update.Task.State != journal.Completed {
		b.Fatal(update.Task, err)
	}
}
