//go:build unix

package engine_test

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store"
	"agent/reins/store/journal"
)

// randomCommand has a few operations on so few names that they meet. Some fail, as a model's do.
func randomCommand(dice *rand.Rand) string {
	name := func() string {
		parts := make([]string, 1+dice.IntN(3))
		for i := range parts {
			parts[i] = []string{"a", "b", `"c d"`, "é"}[dice.IntN(4-i)]
		}
		return strings.Join(parts, "/")
	}
	var command strings.Builder
	for range 1 + dice.IntN(6) {
		operations := []string{
			"echo N > X", "echo N >> X", `printf '\0N\377\r\n' > X`, "true > X", "mkdir -p X", "mkdir -p X; echo N > X/a", "rm -rf X", "rm -rf X; echo N > X",
			"mv X Y", "cp -R X Y", "chmod 700 X", "chmod 755 X", "ln -sfn Y X", "rm -rf X; mkdir X", "mv X t; mv Y X; mv t Y",
		}
		command.WriteString(strings.NewReplacer("X", name(), "Y", name(), "N", fmt.Sprint(dice.IntN(4))).Replace(operations[dice.IntN(len(operations))]) + "; ")
	}
	return "{ " + command.String() + "} 2>/dev/null; true"
}

// randomTask fills the workspace, and scripts a task that is sure to change it.
func (r *rig) randomTask(dice *rand.Rand) {
	for range 8 {
		r.sh("set +e; " + randomCommand(dice))
	}
	r.server.Script(shell("echo 1 > begun"))
	for n := range 6 {
		if dice.IntN(4) == 0 {
			r.server.Script(write(fmt.Sprintf("%c/new/%d", 'a'+dice.IntN(2), n), "written"))
		} else {
			r.server.Script(shell(randomCommand(dice)))
		}
	}
}

func TestAnyTaskIsUndoneAndRedone(t *testing.T) {
	for seed := range uint64(*undoTrials) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, unguarded)
			r.randomTask(rand.New(rand.NewPCG(seed, 13)))
			before := r.tree()
			r.run("Work.", journal.Completed)
			after := r.tree()
			for _, want := range []map[string]string{before, after, before} {
				r = r.elsewhere()
				r.Log(r.undo(""))
				r.hasTree(want)
			}
		})
	}
}

var undoTrials = flag.Int("undo-trials", 16, "how many random tasks are undone, and half as many after a kill")

// TestVictim is the process that TestATaskOrItsUndoIsKilledAtAnyPoint kills. It prints a line at each event.
func TestVictim(t *testing.T) {
	job := strings.Split(os.Getenv("VICTIM"), "\n")
	if len(job) != 3 {
		t.Skip("only as a child")
	}
	r := &rig{T: t, workspace: job[2], config: testConfig(t, engine.ModelConfig{BaseURL: job[0], Name: "m"})}
	r.config.DataDir, r.config.Guards = job[1], engine.Guards{}
	r.start()
	r.watch(r.engine.NewSession(r.workspace))
	go func() {
		for cursor := r.session.Watch(); ; {
			update, _ := cursor.Next(context.Background()) // it cannot end
			for _, event := range update.Events {
				switch event.Body.(type) {
				case journal.Reply, journal.Intent, journal.Undone:
					fmt.Println()
				}
			}
		}
	}()
	r.run("Work.", journal.Completed)
	r.undo("")
}

func TestATaskOrItsUndoIsKilledAtAnyPoint(t *testing.T) {
	for seed := range uint64(*undoTrials / 2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, dice := newRig(t, fakemodel.OpenAI), rand.New(rand.NewPCG(seed, 31))
			r.randomTask(dice)
			before := r.tree()
			victim := exec.Command(os.Args[0], "-test.run=^TestVictim$")
			victim.Env = append(os.Environ(), "TMPDIR="+t.TempDir(), "VICTIM="+r.server.URL+"\n"+r.config.DataDir+"\n"+r.workspace)
			output, err := victim.StdoutPipe()
			r.must(errors.Join(err, victim.Start()))
			const undoBegins = 16
			for lines, events := bufio.NewScanner(output), min(3+dice.IntN(18), undoBegins); events > 0 && lines.Scan(); {
				events--
			}
			time.Sleep(time.Duration(dice.IntN(8000)) * time.Microsecond)
			_, _ = victim.Process.Kill(), victim.Wait()
			time.Sleep(500 * time.Millisecond) // for its command to be ended

			stored, err := store.Open(r.config.DataDir)
			r.must(err)
			rows, err := stored.Sessions()
			r.must(err)
			r.watch(r.engine.Open(rows[0].Session))
			_, err = r.session.Files().Undo(engine.UndoOptions{Unsure: true}) // on a busy machine, a command may outlast reins
			r.must(err)
			r.hasTree(before)
		})
	}
}
