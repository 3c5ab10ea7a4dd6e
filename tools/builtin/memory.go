package builtin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agent/reins/tools"
)

type memoryArguments struct {
	Action     string `json:"action,omitempty" jsonschema:"recall, remember or forget"`
	Text       string `json:"text"`
	Everywhere bool   `json:"everywhere,omitempty" jsonschema:"in all projects"`
}

func prepareMemory(ctx context.Context, env callEnv, args memoryArguments) (tools.Action, error) {
	if env.Memory == nil {
		return tools.Action{}, errors.New("Memory is turned off. Go on without it.")
	}
	switch strings.ToLower(strings.TrimSpace(args.Action)) {
	case "recall", "search", "":
		run := func(ctx context.Context) tools.Result {
			facts, err := env.Memory.Recall(ctx, args.Text)
			return factsResult("Recalled", facts, err)
		}
		return tools.Action{Effect: tools.Read, Subject: fmt.Sprintf("recall %.200s", args.Text), Run: run}, nil
	case "remember", "save", "add":
		change, err := env.Memory.Remember(ctx, args.Text, args.Everywhere)
		return memoryAction(change, "remember", "Remembered"), err
	case "forget", "remove", "delete":
		change, err := env.Memory.Forget(ctx, args.Text)
		return memoryAction(change, "forget", "Forgotten"), err
	default:
		return tools.Action{}, tools.InvalidCall(fmt.Errorf("There is no action %.40q. Use recall, remember or forget.", args.Action))
	}
}

func memoryAction(c tools.MemoryChange, verb, heading string) tools.Action {
	run := func(context.Context) tools.Result { return factsResult(heading, []string{c.Text}, c.Apply()) }
	return tools.Action{Effect: riskyIf(c.Why, tools.Read), Why: c.Why, Subject: verb + " " + c.Text, Run: run}
}

func factsResult(heading string, facts []string, err error) tools.Result {
	switch {
	case err != nil:
		return tools.Result{Output: err.Error(), Failed: true}
	case len(facts) == 0:
		return tools.Result{Output: "No fact in memory matches that.", Note: "no facts"}
	}
	return tools.Result{Output: heading + ":\n- " + strings.Join(facts, "\n- "), Note: plural(len(facts), "fact", "facts")}
}
