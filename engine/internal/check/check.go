// Package check decides whether a task is complete, from evidence that the model cannot argue with.
// Each kind of check has a file.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

const (
	maxDetail   = 4000 // bytes, for one check
	maxFailures = 10   // in one hint
)

// Run makes every check that applies, and leaves out those that cannot be made here.
// If ctx has ended by the time it returns, the list proves nothing.
// Without copies, syntax is not checked.
func Run(ctx context.Context, session journal.Session, answer string, env tools.Env, copies Copies) []journal.Check {
	var checks []journal.Check
	for _, command := range session.Required.Commands {
		checks = append(checks, succeeds(ctx, command, env))
	}
	for _, command := range session.Required.Outputs {
		checks = append(checks, prints(ctx, command, env))
	}
	for _, path := range session.Required.Files { // after the commands, which may make them
		checks = append(checks, exists(path, env))
	}
	if schema := session.Required.Schema; len(schema) > 0 {
		checks = append(checks, fits(answer, schema))
	}
	if copies != nil {
		checks = append(checks, stillParse(ctx, session, env, copies)...)
	}
	if len(session.Plan) > 0 {
		checks = append(checks, finished(session.Plan))
	}
	return checks
}

// outcome is a check that has passed unless there is a fault.
func outcome(kind, subject, fault string) journal.Check {
	return journal.Check{Kind: kind, Subject: subject, Passed: fault == "", Detail: tools.Cap(fault, maxDetail)}
}

// Hint tells the model which checks failed, and how. It is empty if none did.
func Hint(checks []journal.Check) string {
	failed := slices.DeleteFunc(slices.Clone(checks), func(c journal.Check) bool { return c.Passed })
	if len(failed) == 0 {
		return ""
	}
	parts := []string{"The task is not done yet."}
	for _, c := range failed[:min(len(failed), maxFailures)] {
		parts = append(parts, heading(c)+": "+c.Detail)
	}
	if more := len(failed) - maxFailures; more > 0 {
		parts = append(parts, fmt.Sprintf("More checks failed: %d.", more))
	}
	if len(failed) == 1 && failed[0].Kind == "schema" {
		parts = append(parts, "Answer again with the corrected JSON and nothing else.")
	} else {
		parts = append(parts, "Fix the cause with your tools, then answer again. The same checks will run.")
	}
	return strings.Join(parts, "\n\n")
}

func heading(c journal.Check) string {
	switch c.Kind {
	case "command", "output":
		return "The check `" + c.Subject + "` failed"
	case "file":
		return "The file " + c.Subject + " is required"
	case "schema":
		return "Your answer must be JSON that fits the schema"
	case "syntax":
		return c.Subject + " now has a syntax error"
	case "test":
		return c.Subject + " is a test that the user did not ask you to change. Put it back as it was, and fix the code that it tests"
	case "plan":
		return "Finish your plan, or update it with the plan tool"
	default:
		return "The " + cmp.Or(c.Subject, c.Kind) + " disagrees"
	}
}
