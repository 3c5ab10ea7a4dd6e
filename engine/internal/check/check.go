// Package check decides from evidence whether a task is complete: commands, files, the answer's schema, syntax and the plan.
//
// Start at Run, which makes the checks when the model answers, and Hint, which tells the model what failed.
// AlteredTests finds a check that passes only because its test was changed.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
// failures is the commands' [Failures].
func Run(ctx context.Context, session journal.Session, answer string, env tools.Env, copies Copies) (checks []journal.Check, failures []string) {
	for _, command := range session.Required.Commands {
		c, failed := checkCommand(ctx, command, env)
		checks, failures = append(checks, c), append(failures, failed...)
	}
	for _, command := range session.Required.Outputs {
		checks = append(checks, checkOutput(ctx, command, env))
	}
	for _, path := range session.Required.Files { // after the commands, which may make them
		checks = append(checks, checkFile(path, env))
	}
	if schema := session.Required.Schema; len(schema) > 0 {
		checks = append(checks, checkAnswer(answer, schema))
	}
	if copies != nil {
		checks = append(checks, checkSyntax(ctx, session, env, copies)...)
	}
	if len(session.Plan) > 0 {
		checks = append(checks, checkPlan(session.Plan))
	}
	return checks, failures
}

// newCheck returns a check that has passed if fault is empty.
func newCheck(kind, subject, fault string) journal.Check {
	return journal.Check{Kind: kind, Subject: subject, Passed: fault == "", Detail: tools.Cap(fault, maxDetail)}
}

func checkFile(path string, env tools.Env) journal.Check {
	var fault string
	switch info, err := os.Stat(absolute(env.Workspace, path)); {
	case errors.Is(err, fs.ErrNotExist):
		fault = "it does not exist"
	case err != nil:
		fault = errors.Unwrap(err).Error()
	case info.IsDir():
		fault = "it is a folder"
	case info.Size() == 0:
		fault = "it is empty"
	}
	return newCheck("file", path, fault)
}

func absolute(workspace, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(workspace, path)
}

func checkPlan(plan []journal.PlanItem) journal.Check {
	var open []string
	for _, item := range plan {
		if !item.Done {
			open = append(open, "\n- "+item.Text)
		}
	}
	if len(open) == 0 {
		return newCheck("plan", "", "")
	}
	return newCheck("plan", "", fmt.Sprintf("%d of %d still open%s", len(open), len(plan), strings.Join(open, "")))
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

// BaselineHint tells the model how the commands among the checks fail before it has changed anything. It is empty if none does.
func BaselineHint(checks []journal.Check) string {
	var parts []string
	for _, c := range checks {
		if !c.Passed && (c.Kind == "command" || c.Kind == "output") {
			parts = append(parts, "Before any change, `"+c.Subject+"` fails: "+c.Detail)
		}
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
