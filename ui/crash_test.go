//go:build unix

package ui_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store"
	"agent/reins/store/journal"
)

var (
	kills    = flag.Int("kills", 20, "how often to kill reins in the test of kills")
	killSeed = flag.Uint64("kill-seed", 1, "the seed of those kills")
)

// job is a task of writes, edits and commands, in a folder of its own. Each of its edits can succeed only once.
type job struct {
	name  string
	steps int
}

func (j job) step(n int) fakemodel.Step {
	switch {
	case n >= j.steps:
		return fakemodel.Say("Done.")
	case n%3 == 0:
		return writeFile(fmt.Sprint(j.name, "/file", n), "written\n")
	case n%3 == 1:
		return call("edit_file", map[string]string{"path": fmt.Sprint(j.name, "/file", n-1), "old_string": "written", "new_string": "edited"})
	default:
		return shell(fmt.Sprintf("echo %d >> %s/ledger", n, j.name))
	}
}

// stepsTaken reads how far a job has got from what the model is sent, and from nothing else.
func stepsTaken(request fakemodel.Request) (results []string) {
	for _, message := range request.Messages {
		if message.Role == "tool" && !strings.Contains(message.Content, "was not run") {
			results = append(results, message.Content)
		}
	}
	return results
}

// check requires every step's effect, once. Only a command whose outcome was told as unknown may have had none.
func (j job) check(u *user, results []string) (unknown int) {
	u.t.Helper()
	if len(results) != j.steps {
		u.t.Fatalf("%s took %d steps: %q", j.name, len(results), results)
	}
	ledger := strings.Fields(u.read(j.name + "/ledger"))
	for n := 0; n < j.steps; n += 3 {
		if got := u.read(fmt.Sprint(j.name, "/file", n)); got != "edited\n" || !strings.Contains(results[n+1], fmt.Sprint("file", n)) {
			u.t.Errorf("%s: file %d holds %q, after %q", j.name, n, got, results[n:n+2])
		}
		runs := len(slices.DeleteFunc(slices.Clone(ledger), func(line string) bool { return line != fmt.Sprint(n+2) }))
		isUnknown := strings.Contains(results[n+2], "all, part or none")
		if runs > 1 || runs == 0 && !isUnknown {
			u.t.Errorf("%s: command %d ran %d times, and the model was told %q", j.name, n+2, runs, results[n+2])
		}
		if isUnknown {
			unknown++
		}
	}
	return unknown
}

// worker plays a job's model, and remembers the results that it has been sent.
type worker struct {
	job
	mu      sync.Mutex
	results []string
	asked   chan struct{}
}

func (w *worker) answer(request fakemodel.Request) fakemodel.Step {
	w.mu.Lock()
	defer w.mu.Unlock()
	results := stepsTaken(request)
	if len(results) > len(w.results) {
		w.results = results
	}
	select {
	case w.asked <- struct{}{}:
	default:
	}
	return w.step(len(results))
}

func (w *worker) seen() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.results
}

func TestKillsLoseNoStepAndRepeatNoCommand(t *testing.T) {
	t.Parallel()
	dice, killed, unknown, finished := rand.New(rand.NewPCG(*killSeed, 6)), 0, 0, 0
	for killed < *kills {
		t.Run(fmt.Sprint("after ", killed), func(t *testing.T) {
			u := newUser(t, fakemodel.OpenAI)
			w := &worker{job: job{"job", 24}, asked: make(chan struct{}, 1)}
			u.model.Each(w.answer)
			stored, err := store.Open(u.home)
			if err != nil {
				t.Fatal(err)
			}
			for {
				args, known := []string{"run", "--approve", "all", "Work."}, storedResults(t, stored)
				if seen := len(w.seen()); len(known) < seen {
					t.Fatalf("the model has seen %d results, but only %d are stored", seen, len(known))
				}
				if sessions, _ := stored.Sessions(); len(sessions) > 0 && sessions[0].State == journal.Completed {
					break
				} else if len(sessions) > 0 {
					args[len(args)-1] = "-c"
				}
				if killed >= *kills {
					u.run(args...).expect(0)
				} else if w.kill(u, args, dice) {
					killed++
				}
			}
			unknown += w.check(u, w.seen())
			for _, result := range storedResults(t, stored) {
				if result.Outcome == journal.Errored {
					t.Errorf("a step was taken twice: %s", result.Output)
				} else if strings.HasPrefix(result.Output, "Wrote ") {
					finished++
				}
			}
			if notice := stored.TakeNotice(); notice != "" {
				t.Errorf("a kill did damage: %s", notice)
			}
		})
		if t.Failed() {
			return
		}
	}
	t.Logf("%d kills: %d inside a command, %d inside a write", killed, unknown, finished)
}

// kill ends reins at a random instant: while it starts, or within the round after one of its first requests.
func (w *worker) kill(u *user, args []string, dice *rand.Rand) (wasRunning bool) {
	requests, fraction, cmd := dice.IntN(4), dice.Float64(), u.command(args...)
	select {
	case <-w.asked: // by the last process
	default:
	}
	wait, ended := u.start(cmd), make(chan outcome, 1)
	go func() { ended <- wait() }()
	span, last := 30*time.Millisecond, time.Now()
	for range requests {
		select {
		case <-w.asked:
			span, last = min(span, time.Since(last)), time.Now()
		case o := <-ended:
			o.expect(0)
			return false
		}
	}
	time.Sleep(time.Duration(fraction * float64(span)))
	_ = cmd.Process.Kill()
	o := <-ended
	if o.status > 0 {
		o.expect(0)
	}
	return o.status < 0
}

// storedResults returns those of the latest session's calls that ran.
func storedResults(t *testing.T, stored *store.Store) (results []journal.Result) {
	t.Helper()
	sessions, err := stored.Sessions()
	var events []journal.Event
	if len(sessions) > 0 {
		events, _, err = stored.Events(sessions[0].Session, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, event := range events {
		if result, is := event.Body.(journal.Result); is && result.Outcome != journal.Skipped {
			results = append(results, result)
		}
	}
	return results
}

func TestEightProcessesShareAStoreWithADashboard(t *testing.T) {
	t.Parallel()
	const processes, steps = 8, 12
	u := newUser(t, fakemodel.OpenAI)
	u.configure("model.max_concurrent = 8")
	var arrived atomic.Int32
	everyone := make(chan struct{})
	u.model.Each(func(request fakemodel.Request) fakemodel.Step {
		name := "job" + strings.SplitN(request.Text(), "Do job", 2)[1][:1]
		step := job{name, steps}.step(len(stepsTaken(request)))
		if step.Hold = everyone; arrived.Add(1) == processes {
			close(everyone)
		}
		return step
	})
	var waits []func() outcome
	for n := range processes {
		waits = append(waits, u.start(u.command("run", "--approve", "all", fmt.Sprint("Do job", n))))
	}
	stored, err := store.Open(u.home)
	if err != nil {
		t.Fatal(err)
	}
	followed := map[string][]journal.Event{}
	eventually(t, "all have completed", func() bool { // as a dashboard does, but without a rest
		tasks, err := stored.Tasks(processes)
		for _, task := range tasks {
			var news []journal.Event
			if err == nil {
				news, _, err = stored.Events(task.Session, len(followed[task.Session]))
			}
			if followed[task.Session] = append(followed[task.Session], news...); task.State != journal.Completed && !task.State.Active() {
				t.Fatalf("a task is %+v", task)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		return len(tasks) == processes && !slices.ContainsFunc(tasks, func(task journal.Summary) bool { return task.State.Active() })
	})
	for _, wait := range waits {
		wait().expect(0)
	}
	for _, events := range followed {
		var session journal.Session
		var results []string
		for _, event := range events {
			session.Apply(event)
		}
		for _, step := range session.Steps {
			results = append(results, step.Result.Output)
		}
		job{strings.TrimPrefix(session.Task.Goal, "Do "), steps}.check(u, results)
	}
	if calls := u.audit("--outcome", "ok"); len(calls) != processes*steps {
		t.Errorf("the audit has %d calls", len(calls))
	}
}

func TestAFullDiskPausesTheTaskUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	for _, blocks := range []string{"8", "256"} { // too few to begin, and too few to finish
		u := newUser(t, fakemodel.OpenAI)
		w := &worker{job: job{"job", 30}}
		u.model.Each(w.answer)
		args := []string{"run", "--approve", "all", "Work."}
		contains(t, u.start(u.cramped(blocks, args...))().expect(1).stdout, "Paused", "the disk is full")
		if len(w.seen()) > 0 {
			args[len(args)-1] = "-c"
		}
		if o := u.run(args...).expect(0); strings.Contains(o.stderr, "damaged") {
			t.Errorf("a full disk did damage: %s", o.stderr)
		}
		w.check(u, w.seen())
	}
}

func TestAWriteThatFindsNoRoomPausesTheTask(t *testing.T) {
	t.Parallel()
	const key = "sk-0123456789abcdefghij" // so that no copy is made, and the store itself has room
	u, text := newUser(t, fakemodel.OpenAI), "first\n"+strings.Repeat("line\n", 1<<19)+key
	u.write("large.txt", text)
	u.model.Script(call("edit_file", map[string]string{"path": "large.txt", "old_string": "first", "new_string": "1st"}))
	cramped := u.cramped("1024", "run", "--approve", "all", "Work.")
	cramped.Env = append(cramped.Env, "OPENAI_API_KEY="+key)
	contains(t, u.start(cramped)().expect(1).stdout, "Paused", "the disk is full, so large.txt")
	if u.read("large.txt") != text {
		t.Error("the file was harmed")
	}
}

// cramped returns reins, unable to make any file larger than so many blocks.
func (u *user) cramped(blocks string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), "sh", append([]string{"-c", "ulimit -f " + blocks + `; exec "$0" "$@"`, binary}, args...)...)
	cmd.Dir, cmd.Env = u.work, u.env
	return cmd
}

func TestPruneOnAFullDiskSaysWhatToDo(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	// Unlike a full disk, the limit also refuses a write inside the file. A removed session
	// leaves free pages below it, so that only the shrinking runs out of room.
	write := func(name string) {
		u.run("tools", "write_file", "path="+name, "content="+strings.Repeat(name+"\n", 1<<14)).expect(0)
	}
	write("spare")
	spare := u.sessions()[0]["id"].(string)
	for n := range 8 {
		write(fmt.Sprint(n, ".txt"))
	}
	u.run("sessions", "rm", spare).expect(0)
	contains(t, u.start(u.cramped("1024", "sessions", "prune"))().expect(1).stderr, "too full to shrink", "--older-than")
	u.run("undo").expect(0)
}
