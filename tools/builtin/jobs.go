package builtin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/tools"
	"agent/reins/tools/command"
)

// This file is how the model sees background commands: it starts one with shell, reads its output with read_file,
// and stops it with "kill %1".

func (c shellCall) runInBackground(ctx context.Context) tools.Result {
	if err := ctx.Err(); err != nil {
		return c.result(ctx, command.Outcome{}, err)
	}
	var timeout time.Duration // the default one is not for jobs
	if c.Timeout > 0 {
		timeout = c.timeout()
	}
	job, err := c.env.Session.Jobs.Start(ctx, c.launcher, c.Command, c.classified.Cmd(), timeout)
	if err != nil {
		return failure("did not start", "The command did not start: %v.", err)
	}
	select {
	case <-job.Done():
		outcome, err := job.Wait()
		return c.result(ctx, outcome, err)
	default:
	}
	text, kept := job.Output()
	return tools.Result{Note: fmt.Sprintf("running as %%%d", job.Number), Kept: kept, Job: job.Done(), Output: withNote(text,
		"Running in the background. For its output, use read_file with path %s. To stop it, run: kill %%%d", kept, job.Number)}
}

// withJobStatus wraps a read of a kept output. If the output's job still runs, the read waits until there is something
// new to show, and says that the job runs. The result names the time waited, so that the guards do not see a repeat.
func (e callEnv) withJobStatus(name string, read func(context.Context) tools.Result) func(context.Context) tools.Result {
	return func(ctx context.Context) (page tools.Result) {
		job := e.Session.Jobs.Find(command.OutputNumber(name))
		if job == nil {
			return read(ctx)
		}
		waited := job.Poll(ctx, func() string {
			page = read(ctx)
			return page.Output
		}, e.timeout())
		switch {
		case e.Session.Jobs.Find(job.Number) == nil || ctx.Err() != nil:
			return read(ctx)
		case waited > 0:
			page.Output = withNote(page.Output, "Still running, with nothing new in %v. To wait longer, read it again. To stop it, run: kill %%%d", waited, job.Number)
		default:
			page.Output = withNote(page.Output, "Still running. To stop it, run: kill %%%d", job.Number)
		}
		page.Failed = page.Failed && page.Note != notePastEnd // the job may yet print those lines
		page.Note = "still running"
		return page
	}
}

// jobsToKill returns the job numbers if the whole command is such as "kill %1" or "kill -9 %1 %2", and otherwise nil.
func jobsToKill(text string) (numbers []int) {
	words := strings.Fields(strings.TrimSuffix(strings.TrimSpace(text), ";"))
	if len(words) == 0 || words[0] != "kill" {
		return nil
	}
	signals := strings.Fields("-2 -9 -15 -INT -KILL -TERM -SIGINT -SIGKILL -SIGTERM")
	for _, word := range words[1:] {
		if slices.Contains(signals, word) {
			continue
		}
		number := command.OutputNumber(strings.Replace(word, "%", command.OutputPrefix, 1))
		if number <= 0 {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// killAction stops jobs. It needs no approval, as it can stop only what this session started.
func killAction(jobs *command.Jobs, text string, numbers []int) tools.Action {
	return tools.Action{Effect: tools.Read, Subject: text, Command: true, Run: func(context.Context) tools.Result {
		var found []*command.Job
		for _, number := range numbers {
			if job := jobs.Find(number); job != nil {
				found = append(found, job)
			}
		}
		if found == nil {
			return failure("not running", "%%%d is not running. %s.", numbers[0], command.Describe(jobs.Running()))
		}
		command.Stop(found...)
		return tools.Result{Note: "stopped", Output: withNote("", "Stopped. %s.", command.Describe(jobs.Running()))}
	}}
}
