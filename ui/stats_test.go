package ui_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/worktree"
)

type statsDocument struct {
	Total               object
	Days, Models, Tools []object
}

func (u *user) stats(args ...string) (document statsDocument) {
	u.t.Helper()
	if err := json.Unmarshal([]byte(u.run(append([]string{"stats", "--json"}, args...)...).expect(0).stdout), &document); err != nil {
		u.t.Fatal(err)
	}
	return document
}

// past stores a session of one task, whose figures follow from its seed.
func (u *user) past(at time.Time, workspace, model string, seed uint64) {
	u.t.Helper()
	dice, id := rand.New(rand.NewPCG(seed, 8)), fmt.Sprintf("%012x", seed)
	var events []journal.Event
	round := 0
	write := func(bodies ...journal.Body) {
		for _, body := range bodies {
			events = append(events, journal.Event{Seq: len(events) + 1, Time: at, Task: id, Round: round, Call: "c", Body: body})
		}
	}
	write(journal.Opened{Workspace: workspace}, journal.Started{Goal: "Work"}, journal.Prefix{Model: model})
	for range 2 + dice.IntN(20) {
		round++
		call := journal.Call{ID: "c", Name: []string{"read_file", "read_file", "read_file", "shell", "shell", "edit_file"}[dice.IntN(6)]}
		usage := journal.Usage{Prompt: 900 * round, Completion: 40 + dice.IntN(90), FirstToken: time.Duration(1+seed%5) * time.Second, Writing: time.Duration(2+seed%3) * time.Second}
		result := journal.Result{Outcome: journal.OK}
		if luck := dice.IntN(12); luck == 0 {
			call.Repairs = "quotes"
		} else if luck == 1 {
			result.Outcome = journal.Errored
		}
		write(journal.Moved{To: journal.Planning}, journal.Reply{Calls: []journal.Call{call}, Usage: usage}, result)
	}
	end := journal.Moved{To: journal.Completed}
	if round > 18 {
		end = journal.Moved{To: journal.Paused, Reason: journal.Guarded}
	}
	if round > 15 {
		write(journal.Compacted{})
	}
	write(end)
	stored, err := store.Open(u.home)
	if err == nil {
		err = stored.Append(journal.Summary{Session: id, Task: id, Workspace: workspace, State: end.To, Updated: at}, events)
	}
	if err != nil {
		u.t.Fatal(err)
	}
}

func TestStatsCountWhatTasksDid(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("stats").expect(0, "nothing to count")
	contains(t, u.run("stats", "--json").expect(0).stdout, `"tool_success":null`, `"days":[],"models":[],"tools":[]`)

	id := u.shop()
	u.write("other/a.txt", "plums")
	u.model.Script(fakemodel.Use("read_file", `{'path': 'a.txt'}`), fakemodel.Use("read_file", `{"path": "absent.txt"}`))
	u.run("run", "-C", "other", "--max-rounds", "2", "Look around").expect(3)

	all := u.stats()
	has(t, all.Total, object{"tasks": 3.0, "completed": 2.0, "rounds": 5.0, "guard_stops": 1.0, "calls": 3.0, "calls_ok": 2.0, "repairs": 1.0})
	has(t, all.Tools[0], object{"tool": "read_file", "calls": 2.0, "calls_failed": 1.0, "tool_success": 0.5})
	if speed, _ := all.Total["tokens_per_second"].(float64); speed <= 0 || all.Total["prompt_tokens"] == 0.0 {
		t.Errorf("no usage in %v", all.Total)
	}
	has(t, u.stats("-C", "other").Total, object{"tasks": 1.0, "completed": 0.0})
	model := all.Models[0]["model"].(string)
	has(t, u.stats("--model", model, "--since", "1h").Total, all.Total)
	has(t, u.stats("--until", "1d").Total, object{"rounds": 0.0})
	contains(t, strings.Join(strings.Fields(u.run("stats").expect(0).stdout), " "), "total 3 2 5 ", model+" 3 2 5 ", "read_file 2 50% 1 1")
	u.run("stats", "--model", "absent").expect(0, "there are for "+model)

	fork := strings.TrimSpace(u.run("sessions", "fork", id).expect(0).stdout)
	has(t, u.stats().Total, all.Total)
	u.run("run", "--session", fork, "Thanks").expect(0)
	u.run("sessions", "rm", id).expect(0)
	has(t, u.stats("-C", ".").Total, object{"tasks": 1.0, "completed": 1.0, "rounds": 1.0, "calls": 0.0})

	u.run("stats", "--since", "lately").expect(2, "neither an age")
	u.run("stats", "--since", "1d", "--until", "2d").expect(2, "not before")
	u.run("stats", "--all", "--since", "1d").expect(2, "--all")
}

func TestAFoldersStatsIncludeItsWorktrees(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	for i, origin := range []string{u.work, u.path("other")} {
		tree := filepath.Join(u.home, "worktrees", fmt.Sprint("tree", i))
		record, _ := json.Marshal(worktree.Tree{Origin: origin, Workspace: tree})
		u.write(tree+".json", string(record))
		u.past(time.Now(), tree, fmt.Sprint("in-tree", i), uint64(i))
	}
	u.past(time.Now(), u.work, "at-home", 2)
	has(t, u.stats("-C", ".").Total, object{"tasks": 2.0})
	has(t, u.stats("-C", ".", "--model", "in-tree0").Total, object{"tasks": 1.0})
	has(t, u.stats("-C", "other").Models[0], object{"model": "in-tree1", "tasks": 1.0})
}

func TestStatsAreByTheUsersOwnDays(t *testing.T) {
	t.Parallel()
	if _, err := time.LoadLocation("Asia/Kathmandu"); err != nil || runtime.GOOS == "windows" {
		t.Skip("TZ cannot set the zone here")
	}
	u := newUser(t, fakemodel.OpenAI)
	midnight := time.Date(2026, 1, 1, 18, 15, 0, 0, time.UTC) // at +05:45
	u.past(midnight.Add(-time.Second), u.work, "m", 1)
	u.past(midnight, u.work, "m\x1b]0;taken\x07", 2)
	u.env = append(u.env, "TZ=UTC")
	has(t, u.stats("--all").Days[0], object{"day": "2026-01-01", "tasks": 2.0})
	u.env = append(u.env, "TZ=Asia/Kathmandu")
	has(t, u.stats("--until", "2026-01-02").Total, object{"tasks": 1.0})
	has(t, u.stats("--since", "2026-01-02").Days[0], object{"day": "2026-01-02", "tasks": 1.0})
	if text := u.run("stats", "--all").expect(0).stdout; strings.Contains(text, "\x1b") {
		t.Errorf("a name reached the terminal as it was: %q", text)
	}
}
