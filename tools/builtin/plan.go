package builtin

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"agent/reins/tools"
)

const (
	maxSteps      = 30
	maxStepLength = 300 // characters
)

type planArguments struct {
	Steps string `json:"steps" jsonschema:"One step a line. Start a finished one with [x]"`
}

// stepPattern matches a step with an optional bullet or number, and an optional checkbox before or after its text.
var stepPattern = sync.OnceValue(func() *regexp.Regexp {
	const box = `(\[[ xX✓✔]?\]|[✓✔✅])`
	return regexp.MustCompile(`^(?:[-*•]\s+|\d+[.)]\s+)?` + box + `?\s*(.*?)(?:\s+` + box + `)?$`)
})

func preparePlan(_ context.Context, _ callEnv, args planArguments) (tools.Action, error) {
	plan := []tools.PlanItem{}
	for line := range strings.Lines(args.Steps) {
		if line = strings.TrimSpace(line); utf8.RuneCountInString(line) > maxStepLength {
			return tools.Action{}, fmt.Errorf("A step can have at most %d characters. Put each on its own line, in a few words.", maxStepLength)
		}
		if parts := stepPattern().FindStringSubmatch(line); parts[2] != "" {
			plan = append(plan, tools.PlanItem{Text: parts[2], Done: strings.Trim(parts[1]+parts[3], "[ ]") != ""})
		}
		if len(plan) > maxSteps {
			return tools.Action{}, fmt.Errorf("A plan can have at most %d steps. Join the small ones.", maxSteps)
		}
	}
	return tools.Action{Effect: tools.Read, Subject: plural(len(plan), "step", "steps"), Run: func(context.Context) tools.Result { return planResult(plan) }}, nil
}

func planResult(plan []tools.PlanItem) tools.Result {
	if len(plan) == 0 {
		return tools.Result{Plan: plan, Output: "The plan is cleared.", Note: "cleared"}
	}
	open := slices.DeleteFunc(slices.Clone(plan), func(item tools.PlanItem) bool { return item.Done })
	note := fmt.Sprintf("%d of %d done", len(plan)-len(open), len(plan))
	if len(open) == 0 {
		return tools.Result{Plan: plan, Output: note + ".", Note: note}
	}
	return tools.Result{Plan: plan, Output: fmt.Sprintf("%s. Now do: %s", note, open[0].Text), Note: note}
}
