package command

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"agent/reins/tools/internal/process"
)

const (
	maxJobs       = 8                      // running at once in a session
	startupWait   = 2 * time.Second        // for a new job's first output
	settleWait    = 500 * time.Millisecond // after output, since a job often ends just after it prints
	firstPollWait = 5 * time.Second
)

// Jobs is the commands that run in the background of one session. The zero value is ready, and safe for concurrent use.
type Jobs struct {
	mu      sync.Mutex
	running []*Job // oldest first
}

// Job is a command that runs in the background.
type Job struct {
	Number  int // also the number of its kept output
	Command string
	Started time.Time

	output  *capture
	stop    context.CancelFunc
	done    chan struct{}
	outcome Outcome // outcome and err are set before done is closed
	err     error

	pollMu   sync.Mutex
	lastRead string        // what the last Poll read
	lastWait time.Duration // how long it waited in vain
}

// Start runs cmd, whose command line is text, in the background. It returns once the job has ended or seems to be up.
// The job is stopped if ctx ends before then, and otherwise outlives ctx. A timeout of 0 is none.
func (js *Jobs) Start(ctx context.Context, l Launcher, text string, cmd *exec.Cmd, timeout time.Duration) (*Job, error) {
	j := &Job{Command: text, Started: time.Now(), output: newCapture(l.runner), done: make(chan struct{})}
	defer j.output.stopLive()
	var life context.Context
	if timeout > 0 {
		life, j.stop = context.WithTimeout(context.WithoutCancel(ctx), timeout)
	} else {
		life, j.stop = context.WithCancel(context.WithoutCancel(ctx))
	}
	if err := js.add(j); err != nil {
		j.stop()
		return nil, err
	}
	go js.run(life, j, l, cmd)
	j.waitForOutput(ctx, startupWait)
	if ctx.Err() != nil {
		Stop(j)
	}
	return j, nil
}

// add gives the job its output file and number, and lists it as running.
func (js *Jobs) add(j *Job) error {
	js.mu.Lock()
	defer js.mu.Unlock()
	if len(js.running) >= maxJobs {
		return fmt.Errorf("the limit is %d background commands. Stop one first, with kill and its number. %s", maxJobs, Describe(js.running))
	}
	if err := j.output.openFile(); err != nil {
		return fmt.Errorf("its output cannot be kept: %w", err)
	}
	j.Number = j.output.file.number
	js.running = append(js.running, j)
	return nil
}

func (js *Jobs) run(ctx context.Context, j *Job, l Launcher, cmd *exec.Cmd) {
	defer close(j.done)
	defer j.stop()
	cmd.Stdout, cmd.Stderr = j.output, j.output
	exit, err := process.Run(ctx, cmd, l.start)
	j.outcome, j.err = l.outcome(exit, j.output), err
	js.mu.Lock()
	defer js.mu.Unlock()
	j.output.close(j.lastLine())
	j.outcome.Output, j.outcome.Kept = j.output.snapshot()
	js.running = slices.DeleteFunc(js.running, func(other *Job) bool { return other == j })
}

// Running returns the jobs that have not ended, oldest first.
func (js *Jobs) Running() []*Job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return slices.Clone(js.running)
}

// Find returns the running job with this number, or nil.
func (js *Jobs) Find(number int) *Job {
	for _, j := range js.Running() {
		if j.Number == number {
			return j
		}
	}
	return nil
}

// Stop stops jobs, and waits for them to end.
func Stop(jobs ...*Job) {
	for _, j := range jobs {
		j.stop()
	}
	for _, j := range jobs {
		<-j.done
	}
}

// Describe lists running jobs for the model.
func Describe(jobs []*Job) string {
	var names []string
	for _, j := range jobs {
		names = append(names, fmt.Sprintf("%%%d %.40q", j.Number, j.Command))
	}
	if names == nil {
		return "Nothing runs in the background"
	}
	return "Still running: " + strings.Join(names, ", ")
}

// Done is closed when the job has ended.
func (j *Job) Done() <-chan struct{} { return j.done }

// Wait waits for the job to end, and returns what Launcher.Run would.
func (j *Job) Wait() (Outcome, error) {
	<-j.done
	return j.outcome, j.err
}

// Output returns the output so far, cut as in an Outcome, and the name under which all of it is kept.
func (j *Job) Output() (text, kept string) { return j.output.snapshot() }

// Poll calls read, which reads some of the job's output. If that gives the same text as in the last Poll, it waits for
// more output and reads again. Each wait in vain doubles the next, up to longest. It returns how long it waited in vain.
func (j *Job) Poll(ctx context.Context, read func() string, longest time.Duration) (waited time.Duration) {
	j.pollMu.Lock()
	defer j.pollMu.Unlock()
	select {
	case <-j.output.printed: // this output is about to be read, so it must not end the wait
	default:
	}
	text := read()
	if text == j.lastRead {
		waited = min(max(2*j.lastWait, firstPollWait), longest)
		j.waitForOutput(ctx, waited)
		if text = read(); text != j.lastRead {
			waited = 0
		}
	}
	j.lastRead, j.lastWait = text, waited
	return waited
}

// waitForOutput waits up to limit for new output, and then for settleWait. It returns early if the job or ctx ends.
func (j *Job) waitForOutput(ctx context.Context, limit time.Duration) {
	wait := func(event <-chan struct{}, limit time.Duration) {
		select {
		case <-event:
		case <-j.done:
		case <-ctx.Done():
		case <-time.After(limit):
		}
	}
	wait(j.output.printed, limit)
	wait(nil, settleWait)
}

// lastLine says how the job ended. It is added to the job's output.
func (j *Job) lastLine() string {
	switch {
	case errors.Is(j.err, context.Canceled):
		return "Stopped."
	case errors.Is(j.err, context.DeadlineExceeded):
		return "Timed out and was stopped."
	case j.err != nil:
		return "It did not start."
	case j.outcome.Blocked:
		return fmt.Sprintf("Exit status %d. %s", j.outcome.Status, BlockedNote)
	}
	return fmt.Sprintf("Exit status %d.", j.outcome.Status)
}
