package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	maxJobs    = 8                      // running at once in a session
	jobSilence = 2 * time.Second        // how long a new job is watched if it prints nothing
	jobSettle  = 500 * time.Millisecond // and how long once it has, since a failure often follows a banner
)

// job is a command that runs in the background. It has the number of its kept output.
type job struct {
	number  int
	command string
	stop    context.CancelFunc
	poll    poll
	spoke   <-chan struct{}
	done    chan struct{}
	outcome Outcome // these two are set once done is closed
	err     error
}

func (c shellCall) runInBackground(ctx context.Context) Result {
	if err := ctx.Err(); err != nil {
		return c.result(ctx, Outcome{}, err)
	}
	output := c.env.newCapture()
	defer output.hide()
	j, err := c.startJob(ctx, output)
	if err != nil {
		return failure("did not start", "The command did not start: %v.", err)
	}
	j.watch(ctx, j.spoke, jobSilence)
	j.watch(ctx, nil, jobSettle)
	if ctx.Err() != nil {
		stopAll([]*job{j})
	}
	select {
	case <-j.done:
		return c.result(ctx, j.outcome, j.err)
	default:
	}
	text, kept := output.soFar()
	return Result{Note: fmt.Sprintf("running as %%%d", j.number), Kept: kept, Job: j.done, Output: footed(text,
		"Running in the background. For its output, use read_file with path %s. To stop it, run: kill %%%d", kept, j.number)}
}

// watch waits for an event, unless the job or the call ends first.
func (j *job) watch(ctx context.Context, event <-chan struct{}, atMost time.Duration) {
	select {
	case <-event:
	case <-j.done:
	case <-ctx.Done():
	case <-time.After(atMost):
	}
}

func (c shellCall) startJob(ctx context.Context, output *capture) (*job, error) {
	s := c.env.Shells
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.jobs) >= maxJobs {
		return nil, fmt.Errorf("the limit is %d background commands. Stop one first, with kill and its number. %s", maxJobs, listJobs(s.jobs))
	}
	if err := output.spill(); err != nil {
		return nil, fmt.Errorf("its output cannot be kept: %w", err)
	}
	j := &job{number: output.file.Number, command: c.Command, spoke: output.spoke, done: make(chan struct{})}
	if c.Timeout > 0 {
		ctx, j.stop = context.WithTimeout(context.WithoutCancel(ctx), c.timeout())
	} else {
		ctx, j.stop = context.WithCancel(context.WithoutCancel(ctx))
	}
	s.jobs = append(s.jobs, j)
	go c.runJob(ctx, j, output)
	return j, nil
}

func (c shellCall) runJob(ctx context.Context, j *job, output *capture) {
	defer close(j.done)
	defer j.stop()
	exit, err := runInto(ctx, c.command, c.limits, output)
	j.outcome, j.err = outcomeOf(exit, c.limits, output), err
	s := c.env.Shells
	s.mu.Lock()
	defer s.mu.Unlock()
	output.close(j.ending())
	j.outcome.Output, j.outcome.kept = output.soFar()
	s.jobs = slices.DeleteFunc(s.jobs, func(other *job) bool { return other == j })
}

// ending is the last line of the job's output.
func (j *job) ending() string {
	switch {
	case errors.Is(j.err, context.Canceled):
		return "Stopped."
	case errors.Is(j.err, context.DeadlineExceeded):
		return "Timed out and was stopped."
	case j.err != nil:
		return "It did not start."
	case j.outcome.Blocked:
		return fmt.Sprintf("Exit status %d. %s", j.outcome.Status, blockedNote)
	}
	return fmt.Sprintf("Exit status %d.", j.outcome.Status)
}

// running returns the jobs that have not ended.
func (s *Shells) running() []*job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.jobs)
}

// job is nil unless one with this number runs.
func (s *Shells) job(number int) *job {
	for _, j := range s.running() {
		if j.number == number {
			return j
		}
	}
	return nil
}

func stopAll(jobs []*job) {
	for _, j := range jobs {
		j.stop()
	}
	for _, j := range jobs {
		<-j.done
	}
}

func listJobs(jobs []*job) string {
	var names []string
	for _, j := range jobs {
		names = append(names, fmt.Sprintf("%%%d %.40q", j.number, j.command))
	}
	if names == nil {
		return "Nothing runs in the background"
	}
	return "Still running: " + strings.Join(names, ", ")
}

// jobsToKill is nil unless the whole command is a kill of jobs, such as "kill %1" or "kill -9 %1 %2".
func jobsToKill(command string) (numbers []int) {
	words := strings.Fields(strings.TrimSuffix(strings.TrimSpace(command), ";"))
	if len(words) == 0 || words[0] != "kill" {
		return nil
	}
	endings := strings.Fields("-2 -9 -15 -INT -KILL -TERM -SIGINT -SIGKILL -SIGTERM")
	for _, word := range words[1:] {
		if slices.Contains(endings, word) {
			continue
		}
		number := outputNumber(strings.Replace(word, "%", outputPrefix, 1))
		if number <= 0 {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// killing needs no approval, as it can end only what this session started.
func (s *Shells) killing(command string, numbers []int) Action {
	return Action{Effect: Read, Subject: command, Command: true, Run: func(context.Context) Result {
		var jobs []*job
		for _, number := range numbers {
			if j := s.job(number); j != nil {
				jobs = append(jobs, j)
			}
		}
		if jobs == nil {
			return failure("not running", "%%%d is not running. %s.", numbers[0], listJobs(s.running()))
		}
		stopAll(jobs)
		return Result{Note: "stopped", Output: footed("", "Stopped. %s.", listJobs(s.running()))}
	}}
}
