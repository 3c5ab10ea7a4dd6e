//go:build unix

package ui_test

import (
	"fmt"
	"testing"
	"time"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestStatsAreChartedAndFiltered(t *testing.T) {
	t.Parallel()
	u, seed := newUser(t, fakemodel.OpenAI), uint64(0)
	u.env = append(u.env, fmt.Sprintf("TZ=Etc/GMT%+d", time.Now().UTC().Hour()-12)) // where it is noon, so that the day cannot turn meanwhile
	for back, tasks := range []int{3, 5, 2, 0, 0, 4, 6, 1, 3, 2, 0, 1, 2, 1} {
		for range tasks {
			seed++
			u.past(time.Now().UTC().AddDate(0, 0, -back), "/shop", []string{"qwen3:8b", "qwen3:8b", "gemma3:4b"}[seed%3], seed)
		}
	}
	u.past(time.Now().AddDate(0, 0, -20), u.work, "older:1b", 100)

	screen := u.console()
	send(screen, "/stats")
	screen.WaitFor("Tool success")
	screen.Golden("stats")
	screen.Resize(200, 50)
	screen.WaitFor("tallest")
	screen.Golden("stats-wide")

	screen.Resize(80, 24)
	screen.Type("m")
	screen.WaitFor("all folders · gemma3:4b")
	screen.WaitGone("qwen3:8b")
	screen.Type("m")
	screen.WaitFor("all folders · qwen3:8b")
	screen.Type("m")
	screen.WaitFor("all models")
	screen.Press(termtest.Tab)
	screen.WaitFor("Nothing to count")
	screen.Type("p")
	screen.WaitFor("last 30 days")
	screen.WaitFor("older:1b")

	screen.Resize(24, 8)
	screen.WaitFor("last 30 days ·…") // drawn at the new size
	screen.Press(termtest.End)
	screen.WaitFor("DAY")
	screen.Resize(80, 24)
	screen.Press(termtest.Esc)
	screen.WaitFor("? help")

	const f3 = "\x1bOR"
	send(screen, "Say hello")
	screen.WaitFor("completed")
	screen.Press(f3, termtest.Tab)
	waitForLine(screen, `^ Tasks done +Rounds.*\n 1 +1 `)
	screen.Press(f3)
	screen.WaitFor("All finished.")
	quit(t, screen)
}
