package tools

import (
	"context"
	_ "embed" // for the description
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

//go:embed plan.md
var planDescription string

const (
	maxSteps      = 30
	maxStepLength = 300 // characters
)

type planArguments struct {
	Steps string `json:"steps" jsonschema:"One step a line. Start a finished one with [x]"`
}

// stepForm takes a step with or without a bullet, a number and a box, which may also come last.
var stepForm = sync.OnceValue(func() *regexp.Regexp {
	const box = `(\[[ xX✓✔]?\]|[✓✔✅])`
	return regexp.MustCompile(`^(?:[-*•]\s+|\d+[.)]\s+)?` + box + `?\s*(.*?)(?:\s+` + box + `)?$`)
})

func preparePlan(_ context.Context, _ Env, args planArguments) (Action, error) {
	plan := []PlanItem{}
	for line := range strings.Lines(args.Steps) {
		if line = strings.TrimSpace(line); utf8.RuneCountInString(line) > maxStepLength {
			return Action{}, fmt.Errorf("A step can have at most %d characters. Put each on its own line, in a few words.", maxStepLength)
		}
		if parts := stepForm().FindStringSubmatch(line); parts[2] != "" {
			plan = append(plan, PlanItem{Text: parts[2], Done: strings.Trim(parts[1]+parts[3], "[ ]") != ""})
		}
		if len(plan) > maxSteps {
			return Action{}, fmt.Errorf("A plan can have at most %d steps. Join the small ones.", maxSteps)
		}
	}
	return Action{Effect: Read, Subject: counted(len(plan), "step", "steps"), Run: func(context.Context) Result { return progress(plan) }}, nil
}

func progress(plan []PlanItem) Result {
	if len(plan) == 0 {
		return Result{Plan: plan, Output: "The plan is cleared.", Note: "cleared"}
	}
	open := slices.DeleteFunc(slices.Clone(plan), func(item PlanItem) bool { return item.Done })
	note := fmt.Sprintf("%d of %d done", len(plan)-len(open), len(plan))
	if len(open) == 0 {
		return Result{Plan: plan, Output: note + ".", Note: note}
	}
	return Result{Plan: plan, Output: fmt.Sprintf("%s. Now do: %s", note, open[0].Text), Note: note}
}
