package guard_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
)

func usual() guard.Config {
	return guard.Config{Repeat: 3, RepeatPause: 5, Stall: 5, StallPause: 10, Breaker: 5, Corrections: 3, Babble: true, EarlyStop: 2, Damage: "on"}
}

// rig plays the engine's part: it journals a task, and asks the guards where the engine would.
type rig struct {
	tb         testing.TB
	config     guard.Config
	guards     *guard.Set
	session    journal.Session
	seq, round int
	task       string
	workspace  string
}

func start(tb testing.TB, config guard.Config) *rig {
	workspace, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	r := &rig{tb: tb, config: config, workspace: workspace}
	r.record("", journal.Opened{Workspace: workspace})
	r.record("", journal.Prefix{Mode: "native", Tools: []journal.Tool{{Name: "write_file"}, {Name: "shell"}}})
	r.nextTask("Go.")
	return r
}

func (r *rig) nextTask(message string) {
	r.task += "t"
	r.record("", journal.StartedBy(message))
	r.resume()
	r.record("", journal.Message{Text: message})
}

func (r *rig) resume() { r.guards = guard.New(r.config, r.session) }

func (r *rig) record(call string, body journal.Body) {
	r.seq++
	r.session.Apply(journal.Event{Seq: r.seq, Task: r.task, Round: r.round, Call: call, Body: body})
}

func (r *rig) put(name, content string) {
	file := filepath.Join(r.workspace, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644)); err != nil {
		r.tb.Fatal(err)
	}
}

// step is a call, and what comes of it if it is let through.
type step struct {
	name, arguments string
	intent          *journal.Intent
	outcome         journal.Outcome
	output          string
}

func read(path, output string) step {
	return step{"read_file", fmt.Sprintf(`{"path":%q}`, path), &journal.Intent{Action: journal.Action{Effect: "read"}}, journal.OK, output}
}

func run(command, output string) step {
	intent := &journal.Intent{Action: journal.Action{Effect: "risky", Subject: command, Command: true}}
	return step{"shell", fmt.Sprintf(`{"command":%q}`, command), intent, journal.OK, output}
}

func look(command, output string) step {
	s := run(command, output)
	s.intent.Effect = "read"
	return s
}

// change has contents in place of hashes.
func change(path, before, after string) journal.Change {
	file := func(content string) journal.File {
		if content == "" {
			return journal.File{}
		}
		return journal.File{Kind: journal.Regular, Size: int64(len(content)), Hash: content}
	}
	return journal.Change{Path: path, Before: file(before), After: file(after)}
}

func write(path, before, after string) step {
	intent := &journal.Intent{Action: journal.Action{Effect: "write"}, Change: new(change(path, before, after))}
	return step{"write_file", fmt.Sprintf(`{"path":%q,"content":%q}`, path, after), intent, journal.OK, "Changed " + path}
}

// changing has a command change a file.
func (s step) changing(path, before, after string) step {
	intent := *s.intent
	intent.Assumed = append(slices.Clip(intent.Assumed), change(path, before, after)) // reply makes a Changed of it
	s.intent = &intent
	return s
}

func (s step) exitCode() *int {
	switch {
	case s.intent == nil || !s.intent.Command:
		return nil
	case s.outcome == journal.OK:
		return new(0)
	}
	return new(1)
}

func (s step) failing() step {
	s.outcome = journal.Errored
	return s
}

func (s step) stopped(outcome journal.Outcome) step {
	s.intent, s.outcome, s.output = nil, outcome, string(outcome)
	return s
}

func (r *rig) reply(reply journal.Reply, steps ...step) guard.Verdict {
	r.round++
	for i, s := range steps {
		reply.Calls = append(reply.Calls, journal.Call{ID: fmt.Sprint(r.round, "-", i), Name: s.name, Arguments: s.arguments})
	}
	r.record("", reply)
	var repeat guard.Verdict
	for i, call := range reply.Calls {
		s, verdict := steps[i], r.guards.BeforeCall(r.session, call)
		if verdict.Hint != "" {
			s, repeat = s.stopped(journal.Refused), verdict
		}
		if s.intent != nil {
			intent, changes := *s.intent, s.intent.Assumed
			intent.Assumed = nil
			r.record(call.ID, intent)
			if change := intent.Change; change != nil && s.outcome == journal.OK {
				if r.put(change.Path, change.After.Hash); !change.Before.Same(change.After) {
					changes = []journal.Change{*change}
				}
			}
			r.record(call.ID, journal.Changed{Changes: changes})
		}
		r.record(call.ID, journal.Result{Outcome: s.outcome, Output: s.output, Silent: s.output == "", ExitCode: s.exitCode()})
	}
	if reply.Staged || repeat.Pause {
		return repeat
	}
	after := r.guards.AfterRound(r.session)
	if after.Pause {
		return after
	}
	return cmp.Or(repeat, after)
}

func (r *rig) calls(steps ...step) guard.Verdict { return r.reply(journal.Reply{}, steps...) }

// play gives each step a round, until a pause, and tells how they went.
func (r *rig) play(steps ...step) string {
	var story strings.Builder
	for _, s := range steps {
		verdict := r.calls(s)
		if story.WriteString(mark(verdict)); verdict.Pause {
			break
		}
	}
	return story.String()
}

// mark is a dot for no verdict, the guard's initial for a hint, and its capital for a pause.
func mark(verdict guard.Verdict) string {
	switch {
	case verdict == guard.Verdict{}:
		return "."
	case verdict.Note == "" || verdict.Hint == "" && !verdict.Pause:
		return "?"
	case verdict.Pause:
		return strings.ToUpper(verdict.Guard[:1])
	}
	return verdict.Guard[:1]
}

func times(n int, steps func(i int) []step) (all []step) {
	for i := range n {
		all = append(all, steps(i)...)
	}
	return all
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
