package engine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store"
	"agent/reins/store/journal"
)

func TestAMessageJoinsTheRunningTask(t *testing.T) {
	for name, step := range map[string]fakemodel.Step{"after a call": write("a", "x"), "after an answer": {}} {
		t.Run(name, func(t *testing.T) {
			r, more := newRig(t, fakemodel.OpenAI), make(chan struct{})
			step.Text, step.Hold = "Working", more
			r.server.Script(step)
			r.send("The goal.")
			r.until(func() bool { return r.latest.Draft.Text != "" })
			r.send("And this.")
			close(more)
			r.ends(journal.Completed)
			equal(r, r.lastRequest().News(), "And this.")
			equal(r, len(all[journal.Started](r)), 1)
		})
	}
}

func TestAnInterruptedReplyIsKept(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.server.Script(hanging("Once upon"))
		r.send("A story.")
		r.until(func() bool { return r.latest.Draft.Text == "Once upon" })
		r.must(r.session.Pause())
		r.run("Shorter.", journal.Completed) // with no wait for the pause to land
		r.contains(r.lastRequest().Text(), "Once upon", "Shorter.")
		equal(r, r.latest.Task.Goal, "A story.")
	})
}

func TestACancelledTaskIsOver(t *testing.T) {
	for _, pauseFirst := range []bool{false, true} {
		t.Run(fmt.Sprint("paused ", pauseFirst), func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
			r.server.Script(write("a", "x"))
			r.send("First.")
			r.asked()
			r.send("And this.")
			if pauseFirst {
				r.must(r.session.Pause())
			}
			r.must(r.session.Cancel())
			r.ends(journal.Cancelled)
			equal(r, r.session.Send(""), engine.ErrNothingToResume)
			r.run("Second.", journal.Completed)
			equal(r, r.latest.Task.Goal, "Second.")
			equal(r, r.file("a"), "")
			equal(r, strings.Contains(r.lastRequest().Text(), "And this."), false)
		})
	}
}

func TestAnotherEngineWatchesButCannotTakeOver(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.server.Script(shell("echo > started; until test -e go; do sleep 0.01; done"))
	r.send("First.")
	r.awaitFile("started")

	other := r.elsewhere()
	equal(r, other.latest.Elsewhere, true)
	equal(r, other.latest.Task.State, journal.Executing)
	equal(r, errors.Is(other.session.Call("shell", `{"command": "ls"}`), store.ErrOwned), true)

	r.put("go", "")
	r.ends(journal.Completed)
	other.until(func() bool { return other.latest.Task.State == journal.Completed && !other.latest.Elsewhere })
	other.run("Second.", journal.Completed)
	r.run("Third.", journal.Completed) // from a copy that is now stale
	r.contains(r.lastRequest().Text(), "First.", "Second.", "Third.")
}

func TestAfterACrashACommandIsNotRunAgain(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.server.Script(together(write("label", "x"), shell("echo sent >> ledger; sleep 600"), write("later", "x")))
		r.send("Ship it.")
		r.awaitFile("ledger")
		r.send("And be quick.")

		crashed := *r // the disk as it is now, with no owner
		crashed.config.DataDir = r.TempDir()
		r.must(os.RemoveAll(filepath.Join(r.config.DataDir, "sockets"))) // which cannot be copied
		r.must(os.CopyFS(crashed.config.DataDir, os.DirFS(r.config.DataDir)))
		after := crashed.elsewhere()
		equal(r, after.latest.Task.State, journal.Paused)
		equal(r, after.latest.Task.Reason, journal.Interrupted)

		after.run("", journal.Completed)
		equal(r, after.outcomes(), "ok unknown skipped")
		equal(r, r.file("ledger"), "sent\n")
		r.contains(r.lastRequest().Text(), "Ship it.", "And be quick.")
	})
}

func TestAStoreFaultPausesAndLosesNothing(t *testing.T) {
	r, more := newRig(t, fakemodel.OpenAI), make(chan struct{})
	step := write("a", "x")
	step.Text, step.Hold = "Writing.", more
	r.server.Script(step)
	r.send("Work.")
	r.until(func() bool { return r.latest.Draft.Text != "" })

	database := filepath.Join(r.config.DataDir, "reins.db")
	r.must(errors.Join(os.Rename(database, database+".aside"), os.Mkdir(database, 0o700)))
	close(more)
	r.ends(journal.Paused)
	equal(r, r.latest.Task.Reason, journal.StoreFault)
	equal(r, r.file("a"), "")

	r.must(errors.Join(os.Remove(database), os.Rename(database+".aside", database)))
	r.run("", journal.Completed)
	equal(r, len(r.elsewhere().events), len(r.events))
}

func TestWhatSendRefuses(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	equal(r, r.session.Send(" \n"), engine.ErrNothingToResume)
	r.contains(fmt.Sprint(r.session.Send(strings.Repeat("x", engine.MaxMessage+1))), "limit")
	r.must(os.Remove(r.workspace))
	r.contains(fmt.Sprint(r.session.Send("Hello.")), r.workspace)
	equal(r, r.storedTasks(), 0)
}

// The fake server refuses any history that is badly paired, which would fail a task.
func TestRandomSteeringLeavesAWholeJournal(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRig(t, fakemodel.Wires[seed%2], approving(engine.ApproveAsk))
			dice := rand.New(rand.NewPCG(seed, 1))
			steps := []fakemodel.Step{fakemodel.Say("Done."), {}, read("missing"), together(write("a", "x"), shell("ls"), shell("touch b"))}
			for range 60 {
				r.server.Script(steps[dice.IntN(len(steps))])
			}
			var sent []string
			var steering sync.WaitGroup
			for n := range 30 {
				sent = append(sent, fmt.Sprint("Message ", n))
				r.send(sent[n])
				r.until(func() bool { return dice.IntN(4) == 0 || !r.latest.Running || r.latest.Task.State == journal.Waiting })
				call, approve := len(r.events), dice.IntN(2) == 0
				steering.Go([]func(){
					func() { _ = r.session.Pause() },
					func() { _ = r.session.Answer(call, map[bool]engine.Answer{true: yes, false: no}[approve]) },
					func() { _ = r.session.Answer(call, map[bool]engine.Answer{true: yes, false: no}[approve]) },
					func() { _ = r.session.Cancel() },
				}[dice.IntN(4)])
				if dice.IntN(2) == 0 {
					steering.Wait()
				}
			}
			steering.Wait()
			r.must(r.engine.Close())
			r.elsewhere().isWhole(sent)
		})
	}
}

func (r *rig) isWhole(sent []string) {
	var session journal.Session
	results := map[string]int{}
	var heard []string
	for _, event := range r.events {
		waiting := session.Queued
		session.Apply(event)
		switch body := event.Body.(type) {
		case journal.Reply:
			for _, call := range body.Calls {
				results[call.ID] = 0
			}
		case journal.Result:
			results[event.Call]++
		case journal.Message:
			heard = append(heard, body.Text)
		case journal.Moved:
			if body.To == journal.Cancelled {
				heard = append(heard, waiting...) // dropped with their task
			}
			if body.To == journal.Failed {
				r.Errorf("a task failed: %s", body.Detail)
			}
		}
	}
	for call, count := range results {
		if count != 1 {
			r.Errorf("call %s has %d results", call, count)
		}
	}
	equal(r, fmt.Sprint(append(heard, session.Queued...)), fmt.Sprint(sent))
	equal(r, r.storedTasks(), len(all[journal.Started](r)))
}

func (r *rig) storedTasks() int {
	stored, err := store.Open(r.config.DataDir)
	r.must(err)
	tasks, err := stored.Tasks(1000)
	r.must(err)
	return len(tasks)
}

func TestALongSessionIsWholeThoughItsStartHasLeftMemory(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Guards = engine.Guards{} })
	r.put("a.txt", "first\n")
	r.server.Script(shell("rm a.txt"))
	r.run("Remove it.", journal.Completed)
	lagging := r.session.Watch()
	start, err := lagging.Next(t.Context())
	r.must(err)
	for len(r.events) < 4200 {
		r.server.Script(together(slices.Repeat([]fakemodel.Step{read("none")}, 150)...)) // many events for one commit
		r.run("Go on.", journal.Completed)
	}
	rest, err := lagging.Next(t.Context())
	r.must(err)
	for i, event := range slices.Concat(start.Events, rest.Events) {
		equal(r, event.Seq, i+1)
	}
	equal(r, len(start.Events)+len(rest.Events), len(r.events))
	_, err = r.session.Files().Undo(engine.UndoOptions{})
	r.must(err)
	equal(r, r.file("a.txt"), "first\n")
}
