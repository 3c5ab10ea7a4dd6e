package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

const (
	leastTimeout = 10 * time.Minute // a whole test suite takes longer than one of the model's commands
	blockedNote  = ", perhaps because the sandbox keeps it from writing outside the workspace; if so, the user can add the folder to [sandbox] writable"
)

func succeeds(ctx context.Context, command string, env tools.Env) journal.Check {
	_, fault := execute(ctx, command, env)
	return outcome("command", command, fault)
}

func prints(ctx context.Context, command string, env tools.Env) journal.Check {
	output, fault := execute(ctx, command, env)
	if fault == "" && output == "" {
		fault = "it printed nothing"
	}
	return outcome("output", command, fault)
}

// execute asks no one first, since the command is the user's own. The fault's first line says how it ended.
func execute(ctx context.Context, command string, env tools.Env) (output, fault string) {
	timeout := max(env.Timeout, leastTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	env.MaxOutput = min(cmp.Or(env.MaxOutput, maxDetail), maxDetail)
	ended, err := env.Runner().Run(limited, command)
	output = strings.TrimSpace(ended.Output)
	switch {
	case err == nil && ended.Status == 0 && !ended.Cut() && foundNoTests(output):
		fault = noTests
	case err == nil && ended.Status == 0:
		return output, ""
	case err == nil && ended.Blocked:
		fault = fmt.Sprintf("exit %d", ended.Status) + blockedNote
	case err == nil:
		fault = fmt.Sprintf("exit %d", ended.Status)
	case ctx.Err() != nil:
		fault = "interrupted"
	case errors.Is(err, context.DeadlineExceeded):
		fault = fmt.Sprintf("timed out after %v", timeout)
	default:
		fault = fmt.Sprintf("it did not start: %v", err)
	}
	return output, strings.TrimSpace(fault + "\n" + output)
}

// OfResult makes a check of a command that has run as a call, whose output the model has seen.
func OfResult(command string, result journal.Result) journal.Check {
	switch {
	case result.Outcome != journal.OK:
		return outcome("command", command, cmp.Or(result.Note, "it failed"))
	case result.Kept == "" && foundNoTests(result.Output):
		return outcome("command", command, noTests)
	}
	return outcome("command", command, "")
}
